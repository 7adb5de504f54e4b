"""The AUC and the curve of a stream, in bounded memory."""

import os
from collections.abc import Callable
from threading import RLock
from typing import Any, Self

import rocwise
from rocwise._data import InputOptions, Support, check_choice, check_count, check_direction
from rocwise._data.labels import pack_labels, read_labels
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._results import SampleSummary
from rocwise._streaming.batches import read_batch
from rocwise._streaming.state import StreamState
from rocwise._streaming.storage import decode_state, encode_state
from rocwise._types import ColumnLike, DataSource, Direction, Labels, NanPolicy

_MAX_BINS = 2**28
_SUPPORT = Support.of_function(
    "RocAccumulator",
    "counts",
    "sample_weight",
    hint=t"it keeps no rows. The AUC does not depend on clusters, but its intervals do: for "
    t"those, pass all rows to {Function('roc')}",
)


class RocAccumulator:
    """The AUC and ROC curve of rows that arrive in batches, in bounded memory.

    It is exact while there are at most `max_bins` unique scores. Beyond that, adjacent scores share
    a bin, and `auc_bounds` still contains the exact AUC. The result does not depend on how the rows
    were ordered, batched or merged (with `sample_weight`, up to rounding).

    Threads may share an accumulator: each call is atomic. A pickle holds plain data and a format
    version.

    Parameters
    ----------
    pos_label, neg_label : label or list of labels, optional
        The labels of each class, as for `roc`.
    direction : {"higher", "lower"}
        Which scores indicate the condition.
    nan_policy : {"raise", "omit"}
        Whether a row with a missing value is an error or is dropped.
    max_bins : int
        A bin takes 32 bytes. Twice the bins give bounds about half as wide.

    Examples
    --------
    >>> import rocwise as rw
    >>> first = rw.RocAccumulator().update([0, 0], [1, 3])
    >>> second = rw.RocAccumulator().update([1, 1], [2, 4])
    >>> first.merge(second).auc_bounds
    (0.75, 0.75)
    """

    # Pickles refer to the class by this module, so that its definition can move.
    __module__ = "rocwise"

    def __init__(
        self,
        *,
        pos_label: Labels | None = None,
        neg_label: Labels | None = None,
        direction: Direction = "higher",
        nan_policy: NanPolicy = "raise",
        max_bins: int = 2**19,
    ) -> None:
        self._pos_label = pack_labels(read_labels("pos_label", pos_label))
        self._neg_label = pack_labels(read_labels("neg_label", neg_label))
        self._direction = check_direction(direction)
        self._nan_policy = check_choice("nan_policy", nan_policy, ("raise", "omit"))
        self._state = StreamState(check_count("max_bins", max_bins, 2, _MAX_BINS))
        self._lock_by_process: dict[int, RLock] = {}

    def update(
        self,
        y_true: ColumnLike,
        y_score: ColumnLike,
        *,
        counts: ColumnLike | None = None,
        sample_weight: ColumnLike | None = None,
        cluster: ColumnLike | None = None,
        data: DataSource | None = None,
    ) -> Self:
        """Add a batch, which may be empty or of one class.

        An invalid batch changes nothing. After Ctrl-C or `MemoryError`, either all of its rows or
        none have been added.

        Parameters
        ----------
        y_true, y_score : column
            The true class and the score of each row.
        counts : column, optional
            The number of subjects that each row represents.
        sample_weight : column, optional
            Each row's sampling weight. Pass it for every batch or for none.
        cluster : None
            Not supported; any other value raises `InputError`.
        data : data frame or dict, optional
            Where column names are looked up.

        Returns
        -------
        RocAccumulator
            This accumulator.
        """
        options = InputOptions(
            pos_label=self._pos_label,
            neg_label=self._neg_label,
            counts=counts,
            sample_weight=sample_weight,
            cluster=cluster,
            nan_policy=self._nan_policy,
            data=data,
        )
        _SUPPORT.check(options.features)
        batch, metadata = read_batch(y_true, y_score, options)
        self._replace_state(lambda state: state.add_batch(batch, metadata))
        return self

    def merge(self, other: RocAccumulator) -> Self:
        """Add the rows of another accumulator, which stays unchanged.

        Parameters
        ----------
        other : RocAccumulator
            It must have the same `pos_label`, `neg_label`, `direction` and `max_bins`.

        Returns
        -------
        RocAccumulator
            This accumulator.
        """
        if not isinstance(other, RocAccumulator):
            raise InputTypeError(
                t"{Parameter('other')} must be a RocAccumulator, not {type(other).__name__}",
                parameter="other",
            )
        settings, other_settings = self._get_settings(), other._get_settings()
        for name in ("pos_label", "neg_label", "direction", "max_bins"):
            first, second = settings.get(name), other_settings.get(name)
            # The order of a list of labels has no meaning.
            if set(read_labels(name, first)) != set(read_labels(name, second)):
                raise InputError(
                    t"accumulators must have the same {Parameter(name)} to merge, not {first!r} "
                    t"and {second!r}",
                    parameter="other",
                )
        # A state is immutable, so the lock of `other` is not needed and merges cannot deadlock.
        other_state = other._state
        self._replace_state(lambda state: state.merge(other_state))
        return self

    @property
    def auc(self) -> float:
        """The AUC, with the scores of one bin taken as tied: the midpoint of `auc_bounds`."""
        return self._replace_state(StreamState.count_pending).compute_auc(self._direction)[0]

    @property
    def auc_bounds(self) -> tuple[float, float]:
        """Limits that always contain the exact AUC of the rows; not a confidence interval."""
        auc, max_error = self._replace_state(StreamState.count_pending).compute_auc(self._direction)
        return max(auc - max_error, 0.0), min(auc + max_error, 1.0)

    @property
    def is_exact(self) -> bool:
        """Whether every unique score still has its own bin."""
        return self._replace_state(StreamState.count_pending).grid_level == 0

    @property
    def n_positive(self) -> int:
        """Subjects with the condition."""
        return self._state.metadata.n_positive

    @property
    def n_negative(self) -> int:
        """Subjects without the condition."""
        return self._state.metadata.n_negative

    @property
    def n_dropped(self) -> int:
        """Rows left out by ``nan_policy="omit"``."""
        return self._state.metadata.n_dropped

    def roc(self) -> rocwise.EmpiricalCurve:
        """Return the curve of the rows so far.

        Returns
        -------
        EmpiricalCurve
            Each of its points is an exact point of the full curve.
        """
        # Workers that only accumulate do not pay for importing the curves.
        from rocwise._streaming.curves import build_curve

        state = self._replace_state(StreamState.flush)
        # This rejects rows that define no AUC.
        state.compute_auc(self._direction)
        return build_curve(state, self._direction, self._summarize(state))

    def _replace_state(self, transition: Callable[[StreamState], StreamState]) -> StreamState:
        """Apply `transition` atomically, and return the new state.

        A forked child takes a new lock, since a thread that it lacks may hold the parent's. The
        lock is reentrant so that a signal handler can read or pickle the accumulator.
        """
        with self._lock_by_process.setdefault(os.getpid(), RLock()):
            while True:
                previous = self._state
                state = transition(previous)
                # Only a signal handler on this thread can have replaced the state meanwhile.
                if self._state.metadata is previous.metadata:
                    self._state = state
                    return state

    def _get_settings(self) -> dict[str, Any]:
        settings = {
            "pos_label": self._pos_label,
            "direction": self._direction,
            "nan_policy": self._nan_policy,
            "max_bins": self._state.max_bins,
        }
        # Without this key, every reader of format version 1 can open the pickle.
        return settings if self._neg_label is None else settings | {"neg_label": self._neg_label}

    def _summarize(self, state: StreamState) -> SampleSummary:
        return state.metadata.summarize(self._pos_label, self._neg_label, self._direction)

    def __getstate__(self) -> dict[str, Any]:
        return encode_state(self._replace_state(StreamState.flush), self._get_settings())

    def __setstate__(self, stored: dict[str, Any]) -> None:
        state, settings = decode_state(stored)
        RocAccumulator.__init__(self, **settings)
        self._state = state

    def __repr__(self) -> str:
        state = self._replace_state(StreamState.count_pending)
        description = self._summarize(state).describe()
        if not (state.metadata.n_positive and state.metadata.n_negative):
            return f"RocAccumulator: {description}"
        auc, max_error = state.compute_auc(self._direction)
        precision = f"within {max_error:.1e}" if max_error else "exact"
        return f"RocAccumulator: AUC {auc:.6f} ({precision}); {description}"
