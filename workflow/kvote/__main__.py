"""`python -m kvote`."""

from kvote.cli import script

script()
