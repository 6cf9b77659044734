"""How many samples the replicated steps take. The first in canonical order are a fair subset."""

MOST_TESTED = 600
MOST_RESAMPLED = 500
MOST_SHOWN = 200  # in a saved consensus matrix
