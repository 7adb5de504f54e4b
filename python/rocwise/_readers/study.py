"""A reader study's rows, validated and arranged as markers on its cases."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from rocwise._compare.pairs import MAX_MARKERS
from rocwise._data import (
    Column,
    Dataset,
    Design,
    InputOptions,
    Marker,
    Support,
    check_choice,
    check_direction,
    encode_groups,
    find_complete_rows,
    read_column,
    read_design,
    read_scores,
)
from rocwise._data.arrays import is_censored
from rocwise._data.censored import resolve_censored
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._types import Array, BoolArray, ColumnLike

_SUPPORT = Support.of_function(
    "compare_readers",
    "available",
    hint="it needs a row for each reading of independent, equally weighted cases",
)
#: The readers' modality in a study without a modality column.
DEFAULT_MODALITY = "readers"
_MAX_LISTED_READINGS = 3
#: The limit on markers times cases, unless at least a quarter of those readings exist.
_MAX_SPARSE_GRID_SIZE = 2**27
#: Bit flags of a reading's class.
_NEGATIVE, _POSITIVE = 1, 2
_AVAILABLE = Parameter("nan_policy", "available")


class ReaderStudy(NamedTuple):
    """Each marker is one reader's ratings in one modality. It owns its arrays."""

    dataset: Dataset
    #: A standalone model is the last modality.
    modalities: tuple[Hashable, ...]
    readers: tuple[Hashable, ...]
    #: The marker's index by (modality, reader), or -1 if there is none. A standalone model has the
    #: same index under every reader.
    marker_indices: Array
    has_standalone: bool
    dropped_reading_count: int

    @property
    def is_crossed(self) -> bool:
        """Whether every reader has ratings in every modality."""
        return bool((self.marker_indices >= 0).all())

    @property
    def reading_count(self) -> int:
        return sum(len(marker.scores) for marker in self.dataset.markers)

    def is_standalone(self, modality: int) -> bool:
        return self.has_standalone and modality == len(self.modalities) - 1

    def get_markers(self, modality: int) -> Array:
        """The indices of the markers of the modality at this index."""
        indices = self.marker_indices[modality]
        return np.unique(indices[indices >= 0])

    def list_marker_labels(self) -> list[tuple[Hashable, Hashable]]:
        """Each marker's modality and reader; the reader of a standalone model is None."""
        labels = {
            index: (self.modalities[row], None if self.is_standalone(row) else self.readers[column])
            for (row, column), index in np.ndenumerate(self.marker_indices)
            if index >= 0
        }
        return list(labels.values())


class _Factors(NamedTuple):
    """The complete rows by marker and case."""

    #: ``modality * len(readers) + reader``; the reader of a standalone model is 0.
    cells: Array
    cases: Array
    modalities: list[Any]
    readers: list[Any]
    case_labels: list[Any]
    #: The cell of a standalone model.
    standalone_cell: int | None

    def describe_cell(self, cell: int) -> str:
        modality, reader = divmod(cell, len(self.readers))
        if cell == self.standalone_cell:
            return f"the standalone model {self.modalities[modality]!r}"
        return f"reader {self.readers[reader]!r}, modality {self.modalities[modality]!r}"

    def describe_reading(self, index: int) -> str:
        cell, case = divmod(index, len(self.case_labels))
        return f"{self.describe_cell(cell)}, case {self.case_labels[case]!r}"


def read_reader_study(
    y_true: ColumnLike | Column,
    ratings: ColumnLike | Column,
    *,
    reader: ColumnLike | Column,
    modality: ColumnLike | Column | None,
    case: ColumnLike | Column,
    standalone: Hashable,
    options: InputOptions,
    describe_missing: Callable[[int], str] | None = None,
) -> ReaderStudy:
    """Validate the long layout, which has a row for each reading.

    `describe_missing` words the error for the index of a row with a missing value.
    """
    _SUPPORT.check(options.features)
    nan_policy = check_choice("nan_policy", options.nan_policy, ("raise", "omit", "available"))
    direction = check_direction(options.direction)
    arguments = {"y_true": y_true, "ratings": ratings, "reader": reader, "case": case}
    if modality is not None:
        arguments["modality"] = modality
    columns = {name: read_column(name, value, options.data) for name, value in arguments.items()}
    # This checks that the columns have equal lengths and indexes.
    find_complete_rows(list(columns.values()), "omit")
    is_standalone = None
    if standalone is not None:
        is_standalone = _find_standalone_rows(
            columns.get("modality", columns["reader"]), standalone
        )
        if (missing := columns["reader"].missing) is not None:
            missing = missing & ~is_standalone
            columns["reader"] = columns["reader"]._replace(
                missing=missing if missing.any() else None
            )

    keep = _find_used_rows(columns, nan_policy, describe_missing)
    used = {
        name: column.select_rows(keep)._replace(row_labels=None) for name, column in columns.items()
    }
    if is_standalone is not None and keep is not None:
        is_standalone = is_standalone[keep]
    readings, _ = read_design(
        used["y_true"], [], pos_label=options.pos_label, neg_label=options.neg_label
    )
    factors = _encode_factors(used, standalone, is_standalone)
    case_count = len(factors.case_labels)
    total_count = case_count if keep is None else len(_encode_present(columns["case"])[1])
    # Censored ratings are tied at each reader's own limits, below.
    values, categories = used["ratings"].values, None
    if not is_censored(values):
        values, categories = read_scores(used["ratings"])
    scores, classes = _arrange_readings(values, readings.positive, factors)
    is_observed = classes != 0
    if nan_policy != "available" and not is_observed.all():
        raise _build_incomplete_error(is_observed, factors)
    design = _build_case_design(readings, classes, factors)
    design = design._replace(n_dropped=total_count - case_count)

    cells, markers = np.flatnonzero(is_observed.any(axis=1)), []
    for cell in cells.tolist():
        mask = None if is_observed[cell].all() else is_observed[cell]
        if mask is not None:
            _check_class_sizes(design.positive[mask], factors.describe_cell(cell))
        row = scores[cell] if mask is None else scores[cell][mask]
        name = censored = None
        if is_censored(row):
            name = factors.describe_cell(cell)
            row, censored = resolve_censored(used["ratings"].argument, row)
        markers.append(Marker(row, direction, categories, row.dtype, name, mask, censored))
    marker_indices = np.full((len(factors.modalities), len(factors.readers)), -1)
    marker_indices.flat[cells] = np.arange(len(cells))
    if standalone is not None:
        marker_indices[-1] = len(cells) - 1
    return ReaderStudy(
        Dataset(design, tuple(markers)),
        tuple(factors.modalities),
        tuple(factors.readers),
        marker_indices,
        standalone is not None,
        len(columns["case"].values) - len(values),
    )


def _encode_present(column: Column) -> tuple[Array, list[Any]]:
    """Encode the rows that are not missing."""
    return encode_groups(column.select_rows(None if column.missing is None else ~column.missing))


def _find_standalone_rows(column: Column, standalone: Hashable) -> BoolArray:
    codes, labels = _encode_present(column)
    if standalone not in labels:
        raise InputError(
            t"{Parameter('standalone', standalone)} does not occur in {column.argument}, whose "
            t"labels are {format_values(labels)}",
            parameter="standalone",
            value=standalone,
            hint="use the same spelling and type as the data",
        )
    is_standalone = np.zeros(len(column.values), np.bool_)
    rows = slice(None) if column.missing is None else ~column.missing
    is_standalone[rows] = codes == labels.index(standalone)
    return is_standalone


def _find_used_rows(
    columns: dict[str, Column], nan_policy: str, describe_missing: Callable[[int], str] | None
) -> BoolArray | None:
    """The complete readings, or with "omit" the readings of complete cases; None for all."""
    try:
        is_complete = find_complete_rows(
            list(columns.values()), "raise" if nan_policy == "raise" else "omit"
        )
    except InputError as error:
        masks = (column.missing for column in columns.values() if column.missing is not None)
        row = min(int(mask.argmax()) for mask in masks)
        raise InputError(
            describe_missing(row) if describe_missing else error.reason,
            parameter=error.parameter,
            hint=t"if values are missing at random, pass {_AVAILABLE} to use all other readings, "
            t"or {Parameter('nan_policy', 'omit')} to drop those cases",
        ) from None
    if is_complete is not None and not is_complete.any():
        raise InputError("every reading has a missing value", parameter="ratings")
    if is_complete is None or nan_policy == "available":
        return is_complete
    case = columns["case"]
    is_incomplete = ~is_complete if case.missing is None else ~is_complete & ~case.missing
    keep: BoolArray = is_complete & ~np.isin(case.values, case.values[is_incomplete])
    if not keep.any():
        raise InputError(
            "every case has a missing value in some reading",
            parameter="nan_policy",
            hint=t"pass {_AVAILABLE} to use all complete readings",
        )
    return keep


def _encode_factors(
    columns: dict[str, Column], standalone: Hashable, is_standalone: BoolArray | None
) -> _Factors:
    is_reader = None if is_standalone is None else ~is_standalone
    if is_standalone is not None and (is_standalone.all() or not is_standalone.any()):
        raise InputError(
            t"{Parameter('standalone', standalone)} has "
            t"{'all' if is_standalone.any() else 'none'} of the complete readings",
            parameter="standalone",
            value=standalone,
            hint="both the model and the readers need ratings",
        )
    cells, readers = encode_groups(columns["reader"].select_rows(is_reader))
    modality_codes, modalities = None, [DEFAULT_MODALITY]
    if "modality" in columns:
        modality_codes, modalities = encode_groups(columns["modality"].select_rows(is_reader))
    cell_count = len(modalities) * len(readers)
    if cell_count > MAX_MARKERS:
        raise InputError(
            t"modalities times readers must be at most {MAX_MARKERS}, but "
            t"{Parameter('modality')} has {len(modalities)} values and {Parameter('reader')} has "
            t"{len(readers)}",
            parameter="modality",
        )
    if modality_codes is not None:
        modality_codes *= np.uint32(len(readers))
        cells += modality_codes
    cases, case_labels = encode_groups(columns["case"])
    if is_reader is None:
        return _Factors(cells, cases, modalities, readers, case_labels, None)
    all_cells = np.full(len(cases), cell_count, np.uint32)
    all_cells[is_reader] = cells
    return _Factors(all_cells, cases, [*modalities, standalone], readers, case_labels, cell_count)


def _build_case_design(readings: Design, classes: Array, factors: _Factors) -> Design:
    """From the design of the readings, that of the cases."""
    case_classes = np.bitwise_or.reduce(classes, axis=0)
    positive = case_classes == _POSITIVE
    for case in np.flatnonzero(case_classes == _POSITIVE | _NEGATIVE)[:1]:
        label = factors.case_labels[case]
        raise InputError(
            t"{Parameter('y_true')} differs between the readings of case {label!r}",
            parameter="y_true",
            hint="each case has one truth, so give positive and negative cases distinct ids",
        )
    _check_class_sizes(positive, "the study")
    n_positive = int(np.count_nonzero(positive))
    return readings._replace(
        positive=positive, n_positive=n_positive, n_negative=len(positive) - n_positive
    )


def _check_class_sizes(positive: BoolArray, subject: str) -> None:
    n_positive = int(np.count_nonzero(positive))
    if min(n_positive, n_negative := len(positive) - n_positive) < 2:
        raise InputError(
            f"{subject} has {n_positive} positive and {n_negative} negative cases with complete "
            "readings, but at least two of each are needed",
            parameter="y_true",
        )


def _arrange_readings(values: Array, positive: BoolArray, factors: _Factors) -> tuple[Array, Array]:
    """The scores and the class flags by cell and case. An absent reading has no flag."""
    model_cell, case_count = factors.standalone_cell, len(factors.case_labels)
    reader_cell_count = len(factors.modalities) * len(factors.readers)
    shape = (reader_cell_count if model_cell is None else model_cell + 1, case_count)
    size = shape[0] * case_count
    indices = np.multiply(factors.cells, case_count, dtype=np.intp)
    indices += factors.cases
    if size > max(_MAX_SPARSE_GRID_SIZE, 4 * len(indices)):
        raise InputError(
            f"{shape[0]} combinations of reader and modality times {case_count:,} cases exceed "
            f"the limit of {_MAX_SPARSE_GRID_SIZE:,} for a design with few readings of each case",
            parameter="case",
            hint="give all readings of a case the same id",
        )
    scores, classes = np.empty(size, values.dtype), np.zeros(size, np.uint8)
    flags = np.add(positive != 0, _NEGATIVE, dtype=np.uint8)
    scores[indices], classes[indices] = values, flags
    if np.count_nonzero(classes) < len(indices):
        is_repeated = np.bincount(indices)[indices] > 1
        if model_cell is not None:
            # A model's score may be copied beside each reader's.
            differs = (scores[indices] != values) | (classes[indices] != flags)
            is_repeated &= (factors.cells != model_cell) | differs
        if is_repeated.any():
            reading = factors.describe_reading(int(indices[is_repeated].min()))
            raise InputError(
                f"there is more than one rating for {reading}",
                parameter="ratings",
                hint="keep one row for each reader, modality and case",
            )
    return scores.reshape(shape), classes.reshape(shape)


def _build_incomplete_error(is_observed: BoolArray, factors: _Factors) -> InputError:
    absent = np.flatnonzero(~is_observed)
    listed = "; ".join(map(factors.describe_reading, absent[:_MAX_LISTED_READINGS].tolist()))
    if len(absent) > _MAX_LISTED_READINGS:
        listed += f"; and {len(absent) - _MAX_LISTED_READINGS} more"
    hint = t"if readings are absent by design or at random, pass {_AVAILABLE}"
    if factors.standalone_cell is None and len(factors.modalities) > 1:
        reader_counts = is_observed.any(axis=1).reshape(len(factors.modalities), -1).sum(axis=1)
        for index in np.flatnonzero(reader_counts == 1)[:1]:
            option = Parameter("standalone", factors.modalities[index])
            hint = t"if one modality is a model without readers, pass {option}; {hint}"
    return InputError(
        f"the design is incomplete: there is no rating for {listed}",
        parameter="ratings",
        hint=hint,
    )
