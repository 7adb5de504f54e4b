"""``rocwise readers``."""

import argparse
from collections.abc import Hashable
from typing import Any

from rocwise._errors import InputError, Parameter
from rocwise._readers.estimates import MEASURES, ReaderThreshold
from rocwise._report.readers import ReaderReport, report_readers
from rocwise.cli import options
from rocwise.cli.options import REPEATABLE
from rocwise.cli.outputs import add_output_options, write_report

SUMMARY = "analyse a multi-reader, multi-case study in a file"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = options.add_data_options(parser)
    add(
        "--rating",
        metavar="COL",
        action="extend",
        nargs="+",
        required=True,
        help="the column of ratings; without --reader, a column for each reader",
    )
    add("--reader", metavar="COL", help="the column that names the reader")
    add("--modality", metavar="COL", help="the column that names the modality, if any")
    add("--case", metavar="COL", help="the column that names the case")
    add("--standalone", metavar="LABEL", help="the modality, reader or column that is a model")
    add("--lower", action="store_true", help="low ratings mean the condition")
    add("--levels", metavar="A,B", help="the labels of text ratings, ascending")
    add("--available-cases", action="store_true", help="accept missing readings and split plots")

    add = parser.add_argument_group("methods").add_argument
    add("--measure", metavar="NAME", default="auc", help=f"one of {', '.join(MEASURES)}")
    add(
        "--threshold",
        metavar="[MODALITY=]VALUE",
        **REPEATABLE,
        help="the last negative rating; adds sensitivity and specificity",
    )
    add("--alternative", metavar="NAME", default="two-sided", help="greater, less or equivalence")
    add("--margin", metavar="X", type=float, default=0.0, help="of non-inferiority or equivalence")
    add("--null-value", metavar="X", type=float, help="of one modality's mean (default: 0.5)")
    add("--fixed-readers", action="store_true", help="conclude about these readers alone")
    add("--fixed-cases", action="store_true", help="conclude about these cases alone")
    add("--covariance", metavar="NAME", default="jackknife", help="jackknife (default) or delong")
    add("--mean-interval", metavar="NAME", default="adjusted", help="or wald or logit")
    options.add_confidence_level_option(add)
    add_output_options(parser)


def run(args: argparse.Namespace) -> ReaderReport:
    keywords: dict[str, Any] = {**options.get_data_keywords(args)}
    if args.available_cases:
        if args.drop_missing:
            raise InputError(
                "--available-cases keeps the cases that --drop-missing drops",
                parameter="nan_policy",
                hint="omit one of them",
            )
        keywords["nan_policy"] = "available"
    threshold = _read_threshold(args.threshold)
    return write_report(
        args,
        lambda _: report_readers(
            args.file,
            **keywords,
            rating=args.rating,
            reader=args.reader,
            modality=args.modality,
            case=args.case,
            standalone=args.standalone,
            measure=args.measure,
            threshold=threshold,
            readers="fixed" if args.fixed_readers else "random",
            cases="fixed" if args.fixed_cases else "random",
            covariance=args.covariance,
            mean_interval=args.mean_interval,
            alternative=args.alternative,
            margin=args.margin,
            null_value=args.null_value,
            confidence_level=args.confidence_level,
            direction="lower" if args.lower else "higher",
            levels=args.levels and [label.strip() for label in args.levels.split(",")],
        ),
    )


def _read_threshold(texts: list[str]) -> ReaderThreshold:
    """Combine the values VALUE, which is the default, and MODALITY=VALUE."""
    values: dict[Hashable, Hashable] = {}
    for text in texts:
        label, _, value = (part.strip() for part in text.rpartition("="))
        if (label or None) in values:
            raise InputError(
                t"{Parameter('threshold')} is given twice for {label or 'all modalities'}",
                parameter="threshold",
                hint="give it once, or as MODALITY=VALUE for each modality",
            )
        values[label or None] = value
    return values if any(values) else values.get(None)
