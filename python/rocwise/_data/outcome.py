"""Outcomes other than one complete column of labels, and other data that accompany the rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, NoReturn, Protocol, Self, runtime_checkable

from rocwise._data.arrays import Column
from rocwise._data.design import Design
from rocwise._data.support import Feature
from rocwise._errors import Function, InputError
from rocwise._results import SampleSummary
from rocwise._types import Array, DataSource, Labels


class RowData(Protocol):
    """Validated arrays with an entry for each row of a design."""

    def select_rows(self, rows: Array, /) -> Self:
        """Keep the rows of a mask or of an array of indices."""


@runtime_checkable
class ReweightedRows(RowData, Protocol):
    """The rows of an outcome whose class is unknown for some subjects."""

    def summarize(self, design: Design, summary: SampleSummary, /) -> SampleSummary:
        """Add the subjects of unknown class to the `summary` of `design`."""

    def condition_on(self, markers: tuple[Any, ...], /) -> Self:
        """Return the outcome for comparing these markers, on all of which its models depend."""


class OutcomeColumns(NamedTuple):
    """An outcome whose columns are read, but not yet validated together with the others."""

    #: The classes of the design, as booleans.
    positive: Column
    #: Further columns that must be complete.
    columns: Sequence[Column]
    #: From the validated design and the kept rows of `columns`, the final design and the outcome.
    bind: Callable[[Design, Sequence[Column]], tuple[Design, RowData]]


class Outcome(ABC):
    """A ``y_true`` that needs its own estimator."""

    feature: ClassVar[Feature]

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        """Reject the outcome in every function that reads it as a column of labels."""
        raise InputError(
            f"a {type(self).__name__} is not supported here",
            parameter="y_true",
            hint=t"pass it as y_true to {Function('roc')}, {Function('auc_table')}, "
            t"{Function('compare_paired')} or {Function('diagnostic_test')}",
        )

    @abstractmethod
    def _read_columns(
        self, data: DataSource | None, pos_label: Labels | None, neg_label: Labels | None
    ) -> OutcomeColumns: ...
