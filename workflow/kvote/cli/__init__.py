"""The `kvote` command."""

import os
import sys
from collections.abc import Sequence

from kvote.cli.arguments import build_parser
from kvote.errors import InputError
from kvote.lazy import function_at


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        function_at(arguments.command)(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"kvote: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as in `kvote classify ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        print(f"kvote: {error.filename or 'output'}: {error.strerror}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
