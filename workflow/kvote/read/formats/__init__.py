"""One module a format; `kvote.read.registry` lists them."""
