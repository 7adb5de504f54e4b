"""The class weights that a dataset's outcome needs, and their totals by score."""

from typing import NamedTuple

from rocwise._core import reweighted
from rocwise._data import Dataset, Support
from rocwise._data.survival import SurvivalData
from rocwise._data.verification import VerificationData
from rocwise._errors import FitError, Parameter
from rocwise._inference.censoring_weights import fit_censoring_weights
from rocwise._inference.reweighted import ClassWeights
from rocwise._inference.verification_weights import fit_verification_weights
from rocwise._results import SampleSummary
from rocwise._types import FloatArray, IndexArray

_SUPPORT = Support(
    "a survival or partly verified outcome",
    frozenset(),
    t"pass {Parameter('by')} to auc_table for the AUC within strata",
)


def fit_class_weights(
    dataset: Dataset, summary: SampleSummary, index: int = 0
) -> tuple[ClassWeights | None, SampleSummary]:
    """The weights for the marker at `index`, or None if every subject's class is observed.

    Also return the dataset's `summary` with what the fit adds to it.
    """
    _SUPPORT.check([] if dataset.covariates is None else ["covariates"])
    weights: ClassWeights | None
    if isinstance(rows := dataset.outcome, SurvivalData):
        weights = fit_censoring_weights(dataset.design, rows, summary)
    else:
        assert isinstance(rows, VerificationData)
        weights = fit_verification_weights(dataset.design, rows, dataset.markers[index], summary)
    return weights, summary if weights is None else weights.describe(summary)


class ReweightedCounts(NamedTuple):
    """The totals of the negative and the positive class at each score that has any weight."""

    totals: list[FloatArray]
    #: `totals` without negative values, so that the curve never falls.
    monotone_totals: list[FloatArray]
    #: The former index of each of these scores, and each row's index among them.
    kept_indices: IndexArray
    score_indices: IndexArray


def count_reweighted(
    weights: ClassWeights, score_indices: IndexArray, score_count: int
) -> ReweightedCounts:
    totals, indices = weights.model.count_by_score(weights.design, score_indices, score_count)
    if not all(class_totals.sum() > 0 for class_totals in totals):
        raise FitError(
            "the estimated size of a class is not positive, because some verification "
            "probabilities are too small",
            parameter="y_true",
            hint='pass method="msi" to PartlyVerifiedOutcome, which uses the model of the class',
        )
    monotone_totals = [
        reweighted.remove_negative_weights(class_totals) if class_totals.min() < 0 else class_totals
        for class_totals in totals
    ]
    return ReweightedCounts(totals, monotone_totals, *indices)
