"""One identity for each gene, however a file spells it."""
