"""The AUC of each marker in each group, for data that need a curve fitted to each."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple, cast

import numpy as np

from rocwise._curves.base import Curve
from rocwise._curves.options import AucMethod
from rocwise._curves.reweighted import fit_reweighted_curve
from rocwise._curves.roc import CURVE_SUPPORT, fit_curve
from rocwise._data import (
    Column,
    Dataset,
    InputOptions,
    check_choice,
    read_columns,
    read_directions,
)
from rocwise._data.outcome import Outcome
from rocwise._data.survival import SurvivalData, SurvivalOutcome, read_horizon
from rocwise._errors import InputError, Parameter
from rocwise._grouped.markers import build_label_array
from rocwise._grouped.matrix import UNDEFINED_NOTES, check_table_size
from rocwise._grouped.splitting import GroupSplitter
from rocwise._inference.auc_intervals import AUC_METHODS
from rocwise._inference.statistics import AUC
from rocwise._results import SampleSummary
from rocwise._types import Array, ColumnLike, ColumnsLike, FloatArray


class Cell(NamedTuple):
    """One marker in one group at one horizon."""

    summary: SampleSummary
    #: It raises `InputError` if these rows have no curve.
    fit: Callable[[], Curve]


class CurveGrid:
    """The cells in order of marker, then group, then horizon."""

    def __init__(
        self,
        y_true: ColumnLike | Outcome,
        parameter: str,
        scores: ColumnLike | ColumnsLike,
        keys: list[Column],
        options: InputOptions,
    ) -> None:
        check_choice("nan_policy", options.nan_policy, ("raise", "omit"))
        self._options = options
        horizon = read_horizon(y_true.horizon) if isinstance(y_true, SurvivalOutcome) else None
        #: Empty unless the outcome has a sequence of horizons.
        self.horizons = horizon if isinstance(horizon, tuple) else ()
        names, self._markers = self._read_markers(parameter, scores)
        self.names = build_label_array(names)
        self.directions = read_directions(options.direction, len(names), names)
        self._splitter = GroupSplitter(y_true, keys, options)
        self.groups = self._splitter.groups
        check_table_size(parameter, len(names) * max(len(self.horizons), 1), self.groups.size)

    def _read_markers(
        self, parameter: str, scores: ColumnLike | ColumnsLike
    ) -> tuple[list[object], list[list[Column]]]:
        """The names, and each marker's one column or its column for each horizon."""
        data = self._options.data
        if not (self.horizons and isinstance(scores, Mapping)):
            columns = read_columns(parameter, scores, data)
            names = [0 if column.name is None else column.name for column in columns]
            return names, [[column] for column in columns]
        markers = []
        for name, value in scores.items():
            markers.append(read_columns(f"{parameter} (column {name!r})", value, data))
            if len(markers[-1]) not in (1, len(self.horizons)):
                raise InputError(
                    t"{Parameter(parameter)} has {len(markers[-1])} columns for {name!r}, but "
                    t"there are {len(self.horizons)} horizons",
                    parameter=parameter,
                    hint="pass one column, or one for each horizon in order",
                )
        if not markers:
            raise InputError(t"{Parameter(parameter)} has no columns", parameter=parameter)
        return list(scores), markers

    def __iter__(self) -> Iterator[Cell]:
        shared, start = self._shared, 0
        group_markers = shared.markers[-1:] if self._splitter.has_keys else ()
        for columns, direction in zip(self._markers, self.directions, strict=True):
            if _are_complete(columns):
                markers = shared.markers[start : start + len(columns)]
                dataset = shared._replace(markers=markers + group_markers)
                start += len(columns)
            else:
                dataset = self._splitter.read(columns, direction, CURVE_SUPPORT)
            for subset in self._splitter.split(dataset):
                yield from self._build_cells(subset)

    @cached_property
    def _shared(self) -> Dataset:
        """The markers without missing scores, which share one reading of the other columns."""
        columns, directions = [], []
        for marker_columns, direction in zip(self._markers, self.directions, strict=True):
            if _are_complete(marker_columns):
                columns += marker_columns
                directions += [direction] * len(marker_columns)
        return self._splitter.read(columns, directions, CURVE_SUPPORT)

    def summarize(self) -> SampleSummary:
        """Describe the rows before any is dropped for a missing score."""
        directions = self.directions[0] if len(set(self.directions)) == 1 else (*self.directions,)
        return self._shared._replace(markers=()).summarize()._replace(direction=directions)

    def _build_cells(self, dataset: Dataset) -> Iterator[Cell]:
        if not self.horizons:
            yield Cell(dataset.summarize(0), partial(fit_curve, dataset))
            return
        rows = dataset.outcome
        assert isinstance(rows, SurvivalData)
        has_one_column = len(dataset.markers) == 1
        ranked = dataset.rank(keep_rows=True) if has_one_column and len(rows.status) else None
        for index, horizon in enumerate(self.horizons):
            rows = rows._replace(horizon=horizon)
            subset = dataset._replace(design=rows.classify(dataset.design), outcome=rows)
            subset = subset.select_marker(0 if has_one_column else index)
            yield Cell(subset.summarize(0), partial(fit_reweighted_curve, subset, ranked=ranked))

    def compute_aucs(self) -> FloatArray:
        """A row for each marker; with several horizons, a column for each."""
        aucs = np.array([cell.fit().auc for cell in self])
        return aucs.reshape(-1, len(self.horizons)) if self.horizons else aucs

    def estimate_aucs(self, method: str | None, level: float) -> tuple[dict[str, Array], str]:
        """The result columns of `auc_table`, and the name of the interval method."""
        limits: list[list[float | None]] = []
        summaries, notes, method_name = [], [], method
        for cell in self:
            curve, note = self._try_fit(cell)
            summaries.append(cell.summary if curve is None else curve.context or cell.summary)
            if curve is None:
                limits.append([np.nan] * 4)
            else:
                method_name = curve._fit.choose_method(AUC, method)
                auc = curve.auc_ci(method=cast("AucMethod", method_name), confidence_level=level)
                limits.append([auc.value, auc.low, auc.high, auc.se])
                note = auc.note
            notes.append(note)
        columns = dict(zip(("auc", "low", "high", "se"), np.array(limits, float).T, strict=True))
        columns |= _tabulate_summaries(summaries)
        return columns | {"note": np.array(notes, object)}, method_name or AUC_METHODS[0]

    def _try_fit(self, cell: Cell) -> tuple[Curve | None, str | None]:
        """The curve, or the reason why one of several groups has none."""
        summary = cell.summary
        if summary.outcome is None and 0 in (summary.n_positive, summary.n_negative):
            return None, UNDEFINED_NOTES[2 * (summary.n_positive > 0) + (summary.n_negative > 0)]
        try:
            return cell.fit(), None
        except InputError as error:
            if not self._splitter.has_keys:
                raise
            return None, error.reason


def _are_complete(columns: list[Column]) -> bool:
    return all(column.missing is None for column in columns)


def _tabulate_summaries(summaries: list[SampleSummary]) -> dict[str, Array]:
    names = ("n_positive", "n_negative", "n_dropped")
    columns = {name: np.array([getattr(item, name) for item in summaries]) for name in names}
    outcomes = [summary.outcome for summary in summaries]
    kinds = {outcome.kind for outcome in outcomes if outcome}
    if kinds:
        columns["n_unclassified"] = np.array(
            [item.n_unclassified if item else 0 for item in outcomes]
        )
    if "unverified" in kinds:
        probabilities = [item.min_verification_probability if item else 1 for item in outcomes]
        columns["min_verification_probability"] = np.array(probabilities, float)
    return columns
