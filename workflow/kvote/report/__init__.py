"""Figures, pages and the workbook, all made from saved tables."""

# Lies beside index.html only if a successful run wrote that page. The page left by a failed run
# has none, so the next run replaces it even if no other result changes.
INDEX_FINISHED = ".index-finished"
