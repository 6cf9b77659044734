"""What the clusters mean: known classes, marker genes, annotations, survival and new samples."""
