"""Limits on numbers of samples."""

SMALLEST_CLUSTER = 3  # setting fewer apart is no evidence of a group

# The first samples in canonical order are a fair subset.
MOST_TESTED = 600
MOST_RESAMPLED = 500
MOST_SHOWN = 200  # in a saved consensus matrix
