"""The options that write a report to files, for every subcommand that makes a report."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rocwise._errors import InputError
from rocwise._report import output
from rocwise._report.base import BaseReport
from rocwise.cli.options import add_json_option
from rocwise.cli.status import StatusLine


class OutputOption(NamedTuple):
    name: str
    output_format: output.OutputFormat
    help: str
    write: Callable[[BaseReport, Path, StatusLine], object]


def _write_html(report: BaseReport, path: Path, status: StatusLine) -> None:
    report.to_html(path, on_figure=lambda count: status.update(f"Drawing figures: {count} done"))


OUTPUT_OPTIONS = (
    OutputOption("html", output.HTML, "write one self-contained page with figures", _write_html),
    OutputOption(
        "docx",
        output.WORD,
        "write a Word document with methods, tables and figures",
        lambda report, path, _: report.to_docx(path),
    ),
    OutputOption(
        "xlsx",
        output.WORKBOOK,
        "write an Excel workbook with every table",
        lambda report, path, _: report.to_xlsx(path),
    ),
    OutputOption(
        "figure",
        output.FIGURE,
        f"write the main figure: {', '.join(output.FIGURE.suffixes)}",
        lambda report, path, _: report.save_figure(path),
    ),
)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    for option in OUTPUT_OPTIONS:
        add(f"--{option.name}", metavar="OUT", type=Path, help=option.help)
    add_json_option(add)


def write_report[R: BaseReport](
    args: argparse.Namespace, build_report: Callable[[StatusLine], R]
) -> R:
    """Check the output paths, build the report, and write it to them."""
    outputs = [(option, path) for option in OUTPUT_OPTIONS if (path := vars(args)[option.name])]
    names_by_path: dict[Path, str] = {}
    for option, path in outputs:
        if (first := names_by_path.setdefault(path.resolve(), option.name)) != option.name:
            raise InputError(
                f"--{first} and --{option.name} name the same file",
                value=path,
                hint="give each its own",
            )
    for option, path in outputs:
        output.check_output_path(path, option.output_format, args.file)
    with StatusLine("Reading and analysing") as status:
        report = build_report(status)
        for option, path in outputs:
            status.update(f"Writing --{option.name}")
            option.write(report, path, status)
    return report
