"""Votes, stability and the test against "no clusters" give k."""
