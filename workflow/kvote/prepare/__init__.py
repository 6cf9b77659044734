"""Scale, missing values, normalisation, gene selection, outliers and batch."""
