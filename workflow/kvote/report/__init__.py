"""Figures, pages and the workbook, all made from saved tables."""
