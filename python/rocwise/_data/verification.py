"""Classes that were verified for only some of the subjects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, NamedTuple, Self, get_args

import numpy as np

from rocwise._data.arrays import Column
from rocwise._data.columns import read_column
from rocwise._data.covariates import Covariates, encode_covariates, read_covariate_columns
from rocwise._data.dataset import Marker
from rocwise._data.design import Design
from rocwise._data.labels import find_positive_rows, pack_labels, read_labels
from rocwise._data.options import check_choice
from rocwise._data.outcome import Outcome, OutcomeColumns
from rocwise._data.support import Feature, Support
from rocwise._errors import InputError
from rocwise._results import OutcomeSummary, SampleSummary
from rocwise._types import Array, BoolArray, ColumnLike, ColumnsLike, DataSource, Labels

type VerificationMethod = Literal["begg-greenes", "spe", "msi", "fi", "ipw"]

_JOINT_SUPPORT = Support("a comparison with a partly verified outcome", frozenset())


class VerificationData(NamedTuple):
    """The rows of a `PartlyVerifiedOutcome`. Unverified rows are negative in `Design`."""

    is_verified: BoolArray
    covariates: Covariates | None = None
    method: VerificationMethod | None = None
    #: The markers in the models, if not only the one whose curve is estimated.
    markers: tuple[Marker, ...] = ()

    def select_rows(self, rows: Array, /) -> Self:
        """Keep the rows of a mask or of an array of indices."""
        return self._replace(
            is_verified=self.is_verified[rows],
            covariates=None if self.covariates is None else self.covariates.select_rows(rows),
            markers=tuple(marker.select_rows(rows) for marker in self.markers),
        )

    def condition_on(self, markers: tuple[Marker, ...], /) -> Self:
        """Let verification depend on all the `markers` that are compared."""
        _JOINT_SUPPORT.check("available" for marker in markers if marker.is_observed is not None)
        return self._replace(markers=markers)

    def summarize(self, design: Design, summary: SampleSummary, /) -> SampleSummary:
        """Count the unverified subjects apart from the negatives."""
        count = design.relabel(~self.is_verified).n_positive
        outcome = OutcomeSummary("unverified", count) if count else None
        return summary._replace(n_negative=summary.n_negative - count, outcome=outcome)


@dataclass(frozen=True, eq=False, repr=False)
class PartlyVerifiedOutcome(Outcome):
    """A true class that is missing where it was not verified; pass it as ``y_true``.

    The estimates are corrected for verification bias. Whether a subject was verified must depend
    only on the markers that are analysed and on `covariates`.

    Parameters
    ----------
    y : column
        The true class, and NaN or null for an unverified subject. A name is looked up in the
        ``data`` of the call that receives this outcome, whose ``pos_label`` also applies.
    covariates : data frame, dict of columns, 2-D array, or list of column names, optional
        What else determined verification or predicts the class.
    method : {"begg-greenes", "spe", "msi", "fi", "ipw"}, optional
        ``"begg-greenes"`` uses the observed proportions in each combination of scores and
        covariates. The others fit logistic models that are linear in those: ``"fi"`` (full
        imputation) and ``"msi"`` (mean score imputation) rely on the model of the class, ``"ipw"``
        on that of verification, and ``"spe"`` on either. The default is ``"begg-greenes"`` if there
        are no covariates and no marker has more than 11 distinct scores, and otherwise ``"spe"``.

    Examples
    --------
    >>> import rocwise as rw
    >>> outcome = rw.PartlyVerifiedOutcome([1, 0, None, 1, 0, None])
    >>> table = rw.diagnostic_test(outcome, [1, 1, 1, 0, 0, 0], counts=[40, 10, 0, 2, 18, 80])
    >>> round(table.sensitivity.value, 4)
    0.8
    """

    feature: ClassVar[Feature] = "unverified"

    y: ColumnLike
    covariates: ColumnsLike | None = None
    method: VerificationMethod | None = None

    def __post_init__(self) -> None:
        if self.method is not None:
            check_choice("method", self.method, get_args(VerificationMethod.__value__))

    def __repr__(self) -> str:
        return f"PartlyVerifiedOutcome(method={self.method!r})"

    def _read_columns(
        self, data: DataSource | None, pos_label: Labels | None, neg_label: Labels | None
    ) -> OutcomeColumns:
        truth = read_column("y_true", self.y, data)
        positive = np.zeros(len(truth.values), np.bool_)
        is_verified = ~positive if truth.missing is None else ~truth.missing
        if not is_verified.any():
            raise InputError(
                f"{truth.argument} has no verified subject",
                parameter="y_true",
                hint="verified subjects of both classes are needed",
            )
        positive[is_verified], pos_label = find_positive_rows(
            truth.select_rows(is_verified), pos_label, neg_label=neg_label
        )
        columns = [Column(truth.argument, is_verified)]
        if self.covariates is not None:
            columns += read_covariate_columns("covariates", self.covariates, data)
        return OutcomeColumns(
            Column(truth.argument, positive, row_labels=truth.row_labels),
            columns,
            partial(self._bind, pos_label, neg_label),
        )

    def _bind(
        self, pos_label: Labels, neg_label: Labels | None, design: Design, columns: Sequence[Column]
    ) -> tuple[Design, VerificationData]:
        covariates = encode_covariates(columns[1:], None) if len(columns) > 1 else None
        return (
            design._replace(
                pos_label=pos_label, neg_label=pack_labels(read_labels("neg_label", neg_label))
            ),
            VerificationData(columns[0].values, covariates, self.method),
        )
