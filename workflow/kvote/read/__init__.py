"""A file of any supported format becomes a `Dataset`, with its values untouched."""
