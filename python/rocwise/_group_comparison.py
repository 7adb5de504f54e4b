"""The paired comparison of two markers within each group."""

import math
from typing import Literal, get_args

import numpy as np

from rocwise._compare.estimand import Estimand
from rocwise._compare.joint_fit import COMPARISON_SUPPORT, JointFit
from rocwise._compare.measures import MEASURES, MeasureName
from rocwise._compare.paired import compare_curves
from rocwise._data import Dataset, InputOptions, Resampling, check_choice, read_column
from rocwise._data.outcome import Outcome
from rocwise._errors import InputError, Parameter
from rocwise._grouped.groups import read_keys
from rocwise._grouped.matrix import UNDEFINED_NOTES
from rocwise._grouped.splitting import GroupSplitter
from rocwise._inference.hypothesis import Hypothesis, adjust_holm
from rocwise._results import Comparison, Table
from rocwise._types import (
    Alternative,
    Array,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Directions,
    Labels,
    NanPolicy,
)

type GroupMethod = Literal["adjusted-delong", "delong", "mover"]

_NUMBER_COLUMNS = ("first", "second", "difference", "low", "high", "se", "statistic", "pvalue")


def compare_by_group(
    y_true: ColumnLike | Outcome,
    a: ColumnLike,
    b: ColumnLike,
    by: ColumnLike | ColumnsLike,
    *,
    measure: MeasureName = "auc",
    method: GroupMethod = "adjusted-delong",
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Directions = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Table:
    """Compare two markers within each group. Each row equals `compare_paired` on that group.

    Parameters
    ----------
    y_true, a, b, measure, alternative, margin, confidence_level
        As for `compare_paired`.
    by : column or columns
        Each row's group, as for `auc_table`.
    method : {"adjusted-delong", "delong", "mover"}
        As for `compare_paired`.
    pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
        As for `roc`; `direction` may have one entry for each marker.

    Returns
    -------
    Table
        Columns ``group``, each marker's value as ``first`` and ``second``, ``difference``, ``low``,
        ``high``, ``se``, ``statistic``, ``pvalue``, ``pvalue_holm`` (adjusted for the groups that
        have a test), ``n_positive``, ``n_negative``, ``n_dropped`` and ``note``. A group that has
        no comparison has NaN, and the reason in ``note``. Several keys each add a column.

    Examples
    --------
    >>> import rocwise as rw
    >>> y, site = [0, 0, 1, 1] * 2, ["x"] * 4 + ["y"] * 4
    >>> rw.compare_by_group(y, [1, 2, 3, 4] * 2, [1, 3, 2, 4, 4, 3, 2, 1], by=site).difference
    array([0.25, 1.  ])
    """
    check_choice("method", method, get_args(GroupMethod.__value__))
    check_choice("measure", measure, ("auc", *MEASURES))
    check_choice("nan_policy", nan_policy, ("raise", "omit"))
    hypothesis = Hypothesis.create(alternative, margin, confidence_level)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    if not (keys := read_keys(by, data)):
        raise InputError(t"{Parameter('by')} must give each row's group", parameter="by")
    splitter = GroupSplitter(y_true, keys, options)
    dataset = splitter.read(
        [read_column("a", a, data), read_column("b", b, data)],
        direction,
        COMPARISON_SUPPORT if measure == "auc" else MEASURES[measure].support,
    )
    numbers, sizes, notes = [], [], []
    for subset in splitter.split(dataset):
        result = _try_compare(subset, measure, method, hypothesis)
        summary = subset.summarize()
        sizes.append((summary.n_positive, summary.n_negative, summary.n_dropped))
        notes.append(result if isinstance(result, str) else result.note)
        numbers.append(_list_numbers(result))

    results: dict[str, Array] = dict(zip(_NUMBER_COLUMNS, np.array(numbers, float).T, strict=True))
    results["pvalue_holm"] = results["pvalue"].copy()
    has_test = ~np.isnan(results["pvalue"])
    results["pvalue_holm"][has_test] = adjust_holm(results["pvalue"][has_test])
    results |= zip(("n_positive", "n_negative", "n_dropped"), np.array(sizes).T, strict=True)
    results["note"] = np.array(notes, object)
    groups, level = splitter.groups, hypothesis.confidence.level
    labels = {"group": groups.build_labels()} | groups.build_key_columns(1, {"group", *results})
    name = "AUC" if measure == "auc" else MEASURES[measure].name
    return Table(
        title=f"Differences in {name} with unadjusted {100 * level:g}% intervals ({method})",
        _data=labels | results,
        _method=method,
        _confidence_level=level,
        context=dataset._replace(markers=dataset.markers[:2]).summarize(),
    )


def _try_compare(
    dataset: Dataset, measure: MeasureName, method: str, hypothesis: Hypothesis
) -> Comparison | str:
    """The comparison, or the reason why this group has none."""
    design = dataset.design
    if not len(design.positive) or (
        dataset.outcome is None and 0 in (design.n_positive, design.n_negative)
    ):
        return str(UNDEFINED_NOTES[2 * (design.n_positive > 0) + (design.n_negative > 0)])
    joint = JointFit(dataset, Resampling(0, None, False))
    try:
        if measure == "auc":
            return compare_curves(joint, Estimand(), method, hypothesis)
        return MEASURES[measure].compare(joint, method, hypothesis)
    except InputError as error:
        return error.reason


def _list_numbers(result: Comparison | str) -> list[float | None]:
    if isinstance(result, str):
        return [math.nan] * len(_NUMBER_COLUMNS)
    first, second = getattr(result, "estimates", result.auc)
    difference = result.difference
    limits = [difference.value, difference.low, difference.high, difference.se]
    return [first.value, second.value, *limits, result.statistic, result.pvalue]
