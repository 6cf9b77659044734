"""Figures, pages and the workbook, all made from a run's tables."""
