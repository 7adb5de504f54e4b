"""The options that several subcommands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypedDict

from rocwise._types import JointNanPolicy

#: The `add_argument` method of a parser or of one of its groups.
type AddArgument = Callable[..., object]

REPEATABLE: dict[str, Any] = {"action": "append", "default": []}


class DataKeywords(TypedDict):
    """The keywords that select the rows and classes of a file."""

    truth: str
    pos_label: list[str] | None
    neg_label: list[str] | None
    where: list[str]
    nan_policy: JointNanPolicy
    encoding: str | None
    sheet: str | None
    decimal: Literal[".", ","] | None


def add_data_options(parser: argparse.ArgumentParser) -> AddArgument:
    """Add the options of `DataKeywords`; return the group for the subcommand's own columns."""
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="a text file, workbook or data file"
    )
    add = parser.add_argument_group("what to analyse").add_argument
    add("--truth", metavar="COL", required=True, help="the column with the true class")
    for option, meaning in (("--positive", "the condition"), ("--negative", "its absence")):
        add(option, metavar="LABELS", **REPEATABLE, help=f"what means {meaning}; a,b for several")
    add("--where", metavar="EXPR", **REPEATABLE, help="keep rows such as 'age > 21 and sex = male'")
    add("--drop-missing", action="store_true", help="leave out rows with a missing cell")

    add_format = parser.add_argument_group("reading the file").add_argument
    add_format("--encoding", metavar="NAME", help="of a text file, such as cp1254")
    add_format("--sheet", metavar="NAME", help="if several sheets have the columns")
    add_format("--decimal", metavar="MARK", choices=(".", ","), help="if the numbers are ambiguous")
    return add


def get_data_keywords(args: argparse.Namespace) -> DataKeywords:
    return DataKeywords(
        truth=args.truth,
        pos_label=args.positive or None,
        neg_label=args.negative or None,
        where=args.where,
        nan_policy="omit" if args.drop_missing else "raise",
        encoding=args.encoding,
        sheet=args.sheet,
        decimal=args.decimal,
    )


def add_confidence_level_option(add: AddArgument) -> None:
    add("--confidence-level", metavar="P", type=float, default=0.95, help="default: 0.95")


def add_prevalence_option(add: AddArgument) -> None:
    add("--prevalence", metavar="P", type=float, help="for predictive values, such as 0.04")


def add_json_option(add: AddArgument) -> None:
    add("--json", action="store_true", help="print JSON instead of the summary")


def parse_assignment(text: str) -> tuple[str, str]:
    column, _, value = text.rpartition("=")
    if not column or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form COL=VALUE")
    return column.strip(), value.strip()
