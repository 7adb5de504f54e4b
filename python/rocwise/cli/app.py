"""Dispatch to a subcommand, and print its result, warnings or error."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from rocwise._core import VERSION
from rocwise._errors import RocwiseError
from rocwise._plot.text import to_single_line
from rocwise._report.base import format_json
from rocwise.cli import readers, report, table
from rocwise.cli.parser import Parser
from rocwise.cli.terms import format_term

#: Each module has `SUMMARY`, `add_options(parser)` and `run(args) -> Result`.
COMMANDS = {"report": report, "readers": readers, "table": table}


def build_parser() -> Parser:
    parser = Parser(prog="rocwise", description="ROC curves and diagnostic accuracy.")
    parser.add_argument("--version", action="version", version=f"rocwise {VERSION}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.SUMMARY, description=command.SUMMARY)
        subparser.set_defaults(run=command.run)
        command.add_options(subparser)
    return parser


def _format_error(error: Exception) -> str:
    match error:
        case RocwiseError():
            return error.render(format_term)
        case OSError() if error.filename:
            return f"{error.filename}: {error.strerror}"
        case MemoryError():
            return "there is not enough memory"
        case _:
            return str(error)


def run_command(arguments: Sequence[str] | None) -> int:
    args = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(record=True) as caught:
            result = args.run(args)
            print(format_json(result) if args.json else result, flush=True)
    except BrokenPipeError:
        # A reader such as head closed the pipe. Python flushes stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print(f"rocwise: error: {to_single_line(_format_error(error))}", file=sys.stderr)
        return 1
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"rocwise: warning: {to_single_line(message)}", file=sys.stderr)
    return 0
