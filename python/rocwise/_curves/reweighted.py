"""The curves of outcomes whose class is unknown for some subjects."""

import numpy as np

from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._curves.reweighted_fit import ReweightedFit
from rocwise._data import Dataset, RankedSample
from rocwise._data.survival import SurvivalData
from rocwise._inference.outcome_weights import fit_class_weights
from rocwise._results import result
from rocwise._tables.options import TableOptions
from rocwise._tables.reweighted import estimate_cells
from rocwise._tables.table import DiagnosticTable, build_table_from_sums


@result
class ReweightedCurve(EmpiricalCurve):
    """Its fit is a plain `EmpiricalFit` if every subject's class is observed."""

    def _build_table(self, positive_indices: range, options: TableOptions) -> DiagnosticTable:
        fit, start, stop = self._fit, positive_indices.start, positive_indices.stop
        if not isinstance(fit, ReweightedFit):
            return super()._build_table(positive_indices, options)
        below, inside, above = fit.sum_between(np.array([start, stop]))
        is_inside = (fit.score_indices >= start) & (fit.score_indices < stop)
        totals = np.array([below + above, inside])
        cells = estimate_cells(fit.weights, is_inside, totals, options.confidence)
        return build_table_from_sums(cells, options, fit.sample.context)


@result
class TimeDependentCurve(ReweightedCurve):
    """The curve of a `SurvivalOutcome` at its horizon; made by `roc`.

    The cells of its tables are estimated totals, and its resamples refit the censoring curve.

    Attributes
    ----------
    horizon : float
    controls : {"event-free", "survivors"}
    """

    method = "time-dependent"

    horizon: float
    controls: str

    def _get_parameters(self) -> dict[str, object]:
        return {"horizon": self.horizon, "controls": self.controls}


@result
class VerificationCurve(ReweightedCurve):
    """The curve of a `PartlyVerifiedOutcome`; made by `roc`.

    The cells of its tables are estimated totals, and its resamples refit the models. The weights
    of ``"spe"`` can be negative: `auc` uses them as they are, and all else their isotonic fit.

    Attributes
    ----------
    estimator : str or None
        The outcome's ``method``; None if every subject is verified.
    min_verification_probability : float
        The smallest estimate among the subjects. Near 0, the results rest on few verified subjects
        or on extrapolation.
    """

    method = "verification-corrected"

    estimator: str | None
    min_verification_probability: float


def fit_reweighted_curve(
    dataset: Dataset, index: int = 0, *, keep_rows: bool = False, ranked: RankedSample | None = None
) -> ReweightedCurve:
    """`fit_curve` for a dataset with an outcome. `ranked` is the marker's sample with its rows."""
    rows = dataset.outcome
    weights, context = fit_class_weights(dataset, dataset.summarize(index), index)
    if weights is None:
        fit = EmpiricalFit(sample=dataset._replace(outcome=None).rank(index, keep_rows=keep_rows))
    else:
        fit = ReweightedFit.create(ranked or dataset.rank(index, keep_rows=True), weights, context)
    if isinstance(rows, SurvivalData):
        assert isinstance(rows.horizon, float)
        return TimeDependentCurve(
            _fit=fit, context=context, horizon=rows.horizon, controls=rows.controls
        )
    outcome = context.outcome
    return VerificationCurve(
        _fit=fit,
        context=context,
        estimator=None if outcome is None else outcome.method,
        min_verification_probability=(outcome and outcome.min_verification_probability) or 1.0,
    )
