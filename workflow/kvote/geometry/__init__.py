"""Distances, ranked pairs, coordinates and the neighbour graph: computed once, then shared."""
