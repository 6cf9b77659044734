"""`python -m kvote`."""

from kvote.cli import main

raise SystemExit(main())
