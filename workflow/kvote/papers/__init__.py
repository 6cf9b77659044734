"""The two papers: their table layouts and their claims, on top of the stages."""
