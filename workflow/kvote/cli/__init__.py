"""The `kvote` command. Each command is a module, loaded only when it is asked for."""

import gc
import io
import os
import sys
from argparse import REMAINDER, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module

from kvote import __version__
from kvote.errors import InputError

COMMANDS = {
    "inspect": "Show how a file will be read.",
    "run": "Cluster a matrix and write its report.",
    "reproduce": "Rebuild both papers.",
    "classify": "Assign new samples; print a TSV.",
    "project": "Score a model's gene programs in new samples; print a TSV.",
    "score-sets": "Score gene sets in each sample; print a TSV.",
    "validate": "Test a model's clusters in another cohort; print a TSV.",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id may hold what the terminal cannot show
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = ArgumentParser(
        prog="kvote",
        description="Find the groups of samples in an expression matrix.",
        epilog="commands:\n" + "".join(f"  {name:12}{text}\n" for name, text in COMMANDS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"kvote {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those below")
    parser.add_argument("rest", nargs=REMAINDER, metavar="...", help="see kvote COMMAND --help")
    chosen = parser.parse_args(argv)
    command = import_module(f"kvote.cli.{chosen.command.replace('-', '_')}")
    parser = ArgumentParser(
        prog=f"kvote {chosen.command}", description=COMMANDS[chosen.command], allow_abbrev=False
    )
    command.add_arguments(parser)
    try:
        command.main(parser.parse_args(chosen.rest))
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


def script() -> None:
    """The entry point. Unloading the libraries would take a tenth of a short command's time."""
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    status = main()
    gc.freeze()
    sys.exit(status)
