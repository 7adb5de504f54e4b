"""A right-censored time to an event, with competing risks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal, NamedTuple, Self, get_args

import numpy as np

from rocwise._data.arrays import Column, is_native_number
from rocwise._data.columns import read_column
from rocwise._data.design import Design
from rocwise._data.labels import encode_dense
from rocwise._data.options import check_choice, check_number
from rocwise._data.outcome import Outcome, OutcomeColumns
from rocwise._data.scores import read_numbers
from rocwise._data.support import Feature
from rocwise._errors import InputError, Parameter
from rocwise._results import OutcomeSummary, SampleSummary
from rocwise._types import Array, ColumnLike, DataSource, IndexArray, Labels

type Controls = Literal["event-free", "survivors"]

CENSORED, EVENT, COMPETING = range(3)


class SurvivalData(NamedTuple):
    """The validated rows of a `SurvivalOutcome`. It owns its arrays."""

    #: The unique times in ascending order, and each row's index into them.
    times: Array
    time_indices: IndexArray
    #: `CENSORED`, `EVENT` or `COMPETING`, as bytes.
    status: Array
    #: A tuple if the user passed a sequence.
    horizon: float | tuple[float, ...] | None
    controls: Controls

    def select_rows(self, rows: Array, /) -> Self:
        """Keep the rows of a mask or of an array of indices."""
        time_indices, kept_indices = encode_dense(self.time_indices[rows])
        return self._replace(
            times=self.times[kept_indices], time_indices=time_indices, status=self.status[rows]
        )

    def condition_on(self, markers: object, /) -> Self:
        """Censoring does not depend on the markers."""
        return self

    def summarize(self, design: Design, summary: SampleSummary, /) -> SampleSummary:
        """Count the subjects that are neither cases nor controls apart from the negatives."""
        if not isinstance(self.horizon, float):
            return summary._replace(outcome=OutcomeSummary("survival", 0))
        is_excluded = (
            self.status != EVENT if self.controls == "survivors" else self.status == CENSORED
        )
        count = design.relabel(is_excluded & (self.time_indices < self.horizon_index)).n_positive
        outcome = OutcomeSummary("survival", count, self.horizon, self.controls)
        return summary._replace(n_negative=summary.n_negative - count, outcome=outcome)

    @property
    def horizon_index(self) -> int:
        """The number of unique times up to a single horizon; all of them without one."""
        if not isinstance(self.horizon, float):
            return len(self.times)
        # Unlike `searchsorted`, a comparison rounds the horizon to a narrow float dtype.
        with np.errstate(over="ignore"):
            return int(np.count_nonzero(self.times <= self.horizon))

    def classify(self, design: Design) -> Design:
        """Return `design` with the events up to a single horizon, or all events, as positives."""
        return design.relabel((self.status == EVENT) & (self.time_indices < self.horizon_index))


@dataclass(frozen=True, eq=False, repr=False)
class SurvivalOutcome(Outcome):
    """A time to an event that may be censored; pass it as ``y_true``.

    At a horizon, the cases have had the event and the controls have not. Subjects censored earlier
    are allowed for by inverse probability of censoring weights, so censoring must be independent
    of the event time and of the marker.

    Parameters
    ----------
    time : column
        The time of each subject's event or censoring: finite and not negative. A name is looked up
        in the ``data`` of the call that receives this outcome.
    status : column
        0 or False if censored, 1 or True for the event, 2 for a competing event.
    horizon : float or sequence of floats, optional
        In the units of `time`; an event at the horizon is a case. A curve needs one horizon, and
        `auc` and `auc_table` also accept several, in ascending order.
    controls : {"event-free", "survivors"}
        Whether a subject with a competing event up to the horizon is a control or is left out.

    Examples
    --------
    >>> import rocwise as rw
    >>> outcome = rw.SurvivalOutcome([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 0], horizon=3)
    >>> round(rw.auc(outcome, [9, 5, 4, 6, 2, 1]), 4)
    0.8148
    """

    feature: ClassVar[Feature] = "survival"

    time: ColumnLike
    status: ColumnLike
    horizon: float | Sequence[float] | Array | None = None
    controls: Controls = "event-free"

    def __post_init__(self) -> None:
        read_horizon(self.horizon)
        check_choice("controls", self.controls, get_args(Controls.__value__))

    def __repr__(self) -> str:
        return f"SurvivalOutcome(horizon={self.horizon!r}, controls={self.controls!r})"

    def _read_columns(
        self, data: DataSource | None, pos_label: Labels | None, neg_label: Labels | None
    ) -> OutcomeColumns:
        if pos_label is not None or neg_label is not None:
            name = "neg_label" if pos_label is None else "pos_label"
            raise InputError(
                t"{Parameter(name)} does not apply to a survival outcome",
                parameter=name,
                hint=_STATUS_HINT,
            )
        columns = [read_column("time", self.time, data), read_column("status", self.status, data)]
        # `_bind` replaces these classes.
        placeholder = Column(columns[0].argument, np.zeros(len(columns[0].values), np.bool_))
        return OutcomeColumns(placeholder, columns, self._bind)

    def _bind(self, design: Design, columns: Sequence[Column]) -> tuple[Design, SurvivalData]:
        if len(design.positive) == 0:
            raise InputError(
                f"{columns[0].argument} has no complete rows of positive weight", parameter="time"
            )
        time, status = (
            column.values
            if column.categories is None and is_native_number(column.values)
            else read_numbers(column)
            for column in columns
        )
        time_indices, times = encode_dense(time)
        if times[0] < 0 or times[-1] == np.inf:
            invalid = (times[0] if times[0] < 0 else times[-1]).item()
            raise InputError(
                f"{columns[0].argument} must be finite and not negative, but has {invalid:g}",
                parameter="time",
                value=invalid,
                hint="for a subject without an event, pass the end of follow-up with status 0",
            )
        codes = _encode_status(status, columns[1].argument)
        rows = SurvivalData(times, time_indices, codes, read_horizon(self.horizon), self.controls)
        return rows.classify(design)._replace(pos_label=None), rows


_STATUS_HINT = "code status as 0 if censored, 1 for the event and 2 for any competing event"


def _encode_status(status: Array, argument: str) -> Array:
    with np.errstate(invalid="ignore"):
        codes = status.astype(np.uint8)
    if (is_invalid := (codes != status) | (codes > COMPETING)).any():
        invalid = status[is_invalid.argmax()].item()
        raise InputError(
            f"{argument} must be 0, 1 or 2, but has {invalid:g}",
            parameter="status",
            value=invalid,
            hint=_STATUS_HINT,
        )
    return codes


def read_horizon(
    horizon: float | Sequence[float] | Array | None,
) -> float | tuple[float, ...] | None:
    """Validate the horizon of a `SurvivalOutcome`."""
    if horizon is None:
        return None
    items = np.asarray(horizon, object)
    horizons = tuple(check_number("horizon", item, 0, closed=True) for item in items.flat)
    if items.ndim == 0:
        return horizons[0]
    if items.ndim > 1 or not horizons or any(a >= b for a, b in pairwise(horizons)):
        raise InputError(
            t"{Parameter('horizon')} must be a number or a non-empty sequence in strictly "
            t"ascending order, not {horizon!r}",
            parameter="horizon",
            value=horizon,
        )
    return horizons
