"""``rocwise table``."""

import argparse

from rocwise._tables.table import DiagnosticTable, diagnostic_table
from rocwise.cli import options

SUMMARY = "analyse the four counts of a 2x2 table"
_COUNTS = {
    "tp": "true positives",
    "fp": "false positives",
    "fn": "false negatives",
    "tn": "true negatives",
}
_UNVERIFIED = ("unverified_positive", "unverified_negative")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    for name, meaning in _COUNTS.items():
        add(f"--{name}", metavar="N", type=int, required=True, help=meaning)
    for name in _UNVERIFIED:
        meaning = f"subjects with a {name.partition('_')[2]} test whose true class is unknown"
        add(f"--{name.replace('_', '-')}", metavar="N", type=int, default=0, help=meaning)
    options.add_prevalence_option(add)
    options.add_confidence_level_option(add)
    add("--method", metavar="NAME", help="clopper-pearson (default), wilson, log or medcalc")
    options.add_json_option(add)


def run(args: argparse.Namespace) -> DiagnosticTable:
    names = (*_COUNTS, *_UNVERIFIED, "prevalence", "method", "confidence_level")
    return diagnostic_table(**{name: getattr(args, name) for name in names})
