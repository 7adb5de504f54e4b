"""``rocwise report``."""

import argparse
import re
from typing import Any

from rocwise._errors import InputError, Parameter
from rocwise._files.labels import normalize_text
from rocwise._inference.statistics import CRITERIA
from rocwise._report import Report, report
from rocwise._report.config import match_marker_keys
from rocwise._report.curve_kinds import CURVE_KINDS
from rocwise._report.rules import OPERATOR_PATTERN, Rule
from rocwise.cli import options
from rocwise.cli.options import REPEATABLE, parse_assignment
from rocwise.cli.outputs import add_output_options, write_report

SUMMARY = "analyse the markers in a file"


def add_options(parser: argparse.ArgumentParser) -> None:
    assignments = {**REPEATABLE, "type": parse_assignment}
    add = options.add_data_options(parser)
    add(
        "--marker",
        metavar="COL",
        **REPEATABLE,
        required=True,
        help="a score or a yes/no test; repeatable",
    )
    add("--lower", metavar="COL", **REPEATABLE, help="a marker whose low values mean the condition")
    add("--levels", metavar="COL=A,B", **assignments, help="a marker's labels, ascending")
    add("--by", metavar="COL", help="also analyse each group of this column")
    add("--refit-groups", action="store_true", help="choose each group's own cut-points")
    add("--train", metavar="EXPR", help="fit on rows such as 'cohort = A'; validate on the others")
    add("--available-cases", action="store_true", help="each marker uses every row that has it")
    add(
        "--indeterminate", metavar="LABEL", **REPEATABLE, help="a marker's cell for no clear result"
    )
    add("--covariate", metavar="COL", **REPEATABLE, help="also adjust the curves for this column")
    add("--combine", action="store_true", help="add the markers' logistic score")
    add("--counts", metavar="COL", help="the number of subjects that each row stands for")
    add("--weights", metavar="COL", help="sampling weights")
    add("--cluster", metavar="COL", help="an id shared by correlated rows")

    add = parser.add_argument_group("methods").add_argument
    rules = {"metavar": "RULE", **REPEATABLE, "type": _split_rule}
    add("--threshold", **rules, help="set in advance: 'COL>=11', or COL=VALUE for a strict one")
    add("--rule-out", **rules, help="the zone on one side of a grey zone, such as 'COL<3'")
    add("--rule-in", **rules, help="the zone on its other side, such as 'COL>=8'")
    add("--curve", metavar="[COL=]KIND", **REPEATABLE, help=f"one of {', '.join(CURVE_KINDS)}")
    add("--criterion", metavar="NAME", default="youden", help=f"one of {', '.join(CRITERIA)}")
    add("--at-least", metavar="RATE", type=float, help="the bound of a min- criterion")
    add("--guarantee", metavar="P", type=float, help="the confidence that this bound holds")
    add(
        "--intervals",
        choices=("default", "published"),
        default="default",
        help="published: only methods that can be cited, such as DeLong's",
    )
    add("--resamples", metavar="N", type=int, default=2000, help="of the bootstrap (default: 2000)")
    add("--seed", metavar="N", type=int, default=0, help="of the bootstrap (default: 0)")
    options.add_prevalence_option(add)
    options.add_confidence_level_option(add)
    add_output_options(parser)


def run(args: argparse.Namespace) -> Report:
    if args.seed < 0:
        raise InputError(
            t"{Parameter('rng')} must be 0 or more, not {args.seed}",
            parameter="rng",
            value=args.seed,
        )
    keywords = options.get_data_keywords(args)
    if args.available_cases and args.drop_missing:
        raise InputError(
            "--available-cases and --drop-missing exclude each other",
            parameter="nan_policy",
            hint="give one of them",
        )
    if args.available_cases:
        keywords["nan_policy"] = "available"
    levels = match_marker_keys("levels", args.levels, args.marker)
    return write_report(
        args,
        lambda status: report(
            args.file,
            **keywords,
            markers=args.marker,
            direction=dict.fromkeys(args.lower, "lower"),
            thresholds=_read_rules("thresholds", args.threshold, args.marker),
            rule_out=_read_rules("rule_out", args.rule_out, args.marker),
            rule_in=_read_rules("rule_in", args.rule_in, args.marker),
            indeterminate=args.indeterminate or None,
            curve=_read_curve_kinds(args.curve, args.marker),
            levels={name: list(map(str.strip, text.split(","))) for name, text in levels.items()},
            criterion=args.criterion,
            at_least=args.at_least,
            guarantee=args.guarantee,
            train=args.train,
            combine=args.combine,
            covariates=args.covariate,
            by=args.by,
            refit_groups=args.refit_groups,
            intervals=args.intervals,
            prevalence=args.prevalence,
            counts=args.counts,
            sample_weight=args.weights,
            cluster=args.cluster,
            confidence_level=args.confidence_level,
            n_resamples=args.resamples,
            rng=args.seed,
            progress=status.show_resampling,
        ),
    )


def _split_rule(text: str) -> list[tuple[str, Rule]]:
    """Return each way to read `text` as a column and a rule, since both may hold an operator."""
    splits = [
        (column, Rule(None if match[0] == "=" else match[0], value))
        for match in re.finditer(f"{OPERATOR_PATTERN}|=", text)
        if (column := text[: match.start()].strip()) and (value := text[match.end() :].strip())
    ]
    if not splits:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form COL=VALUE or COL>=VALUE")
    return splits


def _read_rules(
    parameter: str, arguments: list[list[tuple[str, Rule]]], markers: list[str]
) -> dict[str, Any]:
    """Choose for each argument the split with the longest name of a marker."""
    keys = set(map(normalize_text, markers))
    items = [
        max(splits[::-1], key=lambda split: normalize_text(split[0]) in keys)
        for splits in arguments
    ]
    return match_marker_keys(parameter, items, markers)


def _read_curve_kinds(texts: list[str], markers: list[str]) -> dict[str, Any]:
    """Combine the values KIND, which is the default, and COL=KIND."""
    assignments = [[part.strip() for part in text.rpartition("=")[::2]] for text in texts]
    defaults = [kind for column, kind in assignments if not column]
    if len(defaults) > 1:
        raise InputError(
            t"{Parameter('curve')} is given twice for all markers",
            parameter="curve",
            hint="give it once, or as COL=KIND for each marker",
        )
    items = [(column, kind) for column, kind in assignments if column]
    default_kinds = dict.fromkeys(markers, defaults[0]) if defaults else {}
    return default_kinds | match_marker_keys("curve", items, markers)
