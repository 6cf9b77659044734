"""The readers of each format; `registry` lists them."""
