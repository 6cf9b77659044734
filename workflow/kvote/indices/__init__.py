"""One partition gets its scores."""
