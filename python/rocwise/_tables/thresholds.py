"""The 2x2 tables along an empirical curve."""

import numpy as np

from rocwise._data import RankedSample, Support, check_flag
from rocwise._errors import InputError, Parameter
from rocwise._inference.effective_size import UnsampledWeights
from rocwise._results import Table
from rocwise._tables.cell_sums import CellSums, compute_row_weights
from rocwise._tables.effective_counts import EffectiveCounts
from rocwise._tables.measures import MEASURES, ConfusionMatrix, compute_measures
from rocwise._tables.options import DEFAULT_METHOD, TableMethod, TableOptions
from rocwise._tables.table import DiagnosticTable, build_table_from_sums
from rocwise._types import Array, FloatArray

#: The prevalence is the same in every row, and the AUC only rescales J.
_COLUMNS = tuple(name for name in MEASURES if name not in ("auc", "prevalence"))
#: Rows per iteration: temporary arrays stay in cache, and signals are handled in between.
_CHUNK_SIZE = 1 << 13


def build_range_table(
    sample: RankedSample, positive_indices: range, options: TableOptions
) -> DiagnosticTable:
    """The table of the test that is positive for the unique scores at `positive_indices`."""
    start, stop = positive_indices.start, positive_indices.stop
    if sample.design is None or sample.score_indices is None:
        classes = (sample.positive, sample.negative)
        inside = [totals[start:stop].sum() for totals in classes]
        outside = [totals[:start].sum() + totals[stop:].sum() for totals in classes]
        sums = CellSums(inside + outside)
    else:
        is_inside = sample.score_indices >= start
        if stop < len(sample.values):
            is_inside &= sample.score_indices < stop
        sums = CellSums.from_predictions(sample.design, is_inside)
    return build_table_from_sums(sums, options, sample.context)


def tabulate_thresholds(
    sample: RankedSample,
    *,
    prevalence: float | None = None,
    intervals: bool = False,
    method: TableMethod | None = DEFAULT_METHOD,
    confidence_level: float = 0.95,
) -> Table:
    """A row for each point of the curve; with `intervals`, also each measure's limits."""
    options = TableOptions.create(prevalence, method, confidence_level)
    if check_flag("intervals", intervals):
        _check_interval_support(sample, options)
    totals = _accumulate_cells(sample.positive, sample.negative)
    squares = _accumulate_squared_weights(sample) if intervals else None
    unsampled = UnsampledWeights()
    if squares and sample.design is not None:
        # At the last point, tp and fp hold the two classes.
        by_class = (np.array([cells[0][-1], cells[1][-1]]) for cells in (totals, squares))
        unsampled = UnsampledWeights.from_design(sample.design, *by_class)
    suffixes = ("", "_low", "_high") if intervals else ("",)
    row_count = len(totals[0])
    measures = {name + suffix: np.empty(row_count) for name in _COLUMNS for suffix in suffixes}
    for start in range(0, row_count, _CHUNK_SIZE):
        rows = slice(start, start + _CHUNK_SIZE)
        matrix = ConfusionMatrix(*(cell[rows] for cell in totals))
        values = compute_measures(matrix, options.prevalence)
        for name in _COLUMNS:
            measures[name][rows] = values[name]
        if intervals:
            sums = CellSums(matrix, squares and [cell[rows] for cell in squares], None, unsampled)
            effective = EffectiveCounts.from_sums(sums, options.confidence)
            limits = options.compute_intervals(values, effective)
            for name in _COLUMNS:
                measures[f"{name}_low"][rows] = limits[name].low
                measures[f"{name}_high"][rows] = limits[name].high

    columns: dict[str, Array] = {"threshold": sample.compute_thresholds()}
    for name, cell in zip(ConfusionMatrix._fields, totals, strict=True):
        columns[name] = (
            cell if sample.context.weighted or sample.context.outcome else cell.astype(np.int64)
        )
    source = "that of the sample" if prevalence is None else f"{options.prevalence:g}"
    notes = [
        f"predictive values and accuracy take the prevalence to be {source}",
        "a measure is undefined where it is 0 / 0, as when no subject tests positive",
    ]
    if intervals:
        notes.append(f"pointwise {100 * options.confidence.level:g}% intervals ({options.method})")
    return Table(
        title="Accuracy by threshold",
        _data=columns | measures,
        notes=tuple(notes),
        _method=options.method if intervals else None,
        _confidence_level=options.confidence.level if intervals else None,
        context=sample.context,
    )


def _check_interval_support(sample: RankedSample, options: TableOptions) -> None:
    """Raise for the intervals that are computed for one table at a time."""
    hint = "call at(threshold) for each threshold of interest"
    if outcome := sample.context.outcome:
        Support("table(intervals=True)", frozenset(), hint).check([outcome.kind])
    if options.method == "medcalc":
        unsupported = Parameter("method", options.method)
    elif sample.context.clustered:
        unsupported = Parameter("cluster")
    else:
        return
    raise InputError(
        t"table(intervals=True) does not support {unsupported}",
        parameter=unsupported.name,
        hint=hint,
    )


def _accumulate_cells(positive: FloatArray, negative: FloatArray) -> list[FloatArray]:
    """The four cells at each point, from each class's total at each unique score.

    Each side is summed from its own end, since a difference of sums would lose small weights.
    """
    tp, fp, fn, tn = cells = [np.zeros(len(positive) + 1) for _ in ConfusionMatrix._fields]
    for totals, above, below in ((positive, tp, fn), (negative, fp, tn)):
        np.cumsum(totals[::-1], out=above[1:])
        np.cumsum(totals, out=below[-2::-1])
    return cells


def _accumulate_squared_weights(sample: RankedSample) -> list[FloatArray] | None:
    design = sample.design
    if design is None or sample.score_indices is None or design.is_exchangeable:
        return None
    indices = 2 * sample.score_indices.astype(np.intp) + design.positive
    squares = np.bincount(indices, compute_row_weights(design)[1], 2 * len(sample.values))
    negative, positive = squares.astype(np.float64).reshape(-1, 2).T
    return _accumulate_cells(positive, negative)
