"""Inverse probability of censoring weights at one horizon."""

from dataclasses import dataclass
from functools import cached_property

from rocwise._core import reweighted
from rocwise._data import Design
from rocwise._data.survival import SurvivalData
from rocwise._errors import Function, InputError, Parameter
from rocwise._inference.reweighted import ClassWeights
from rocwise._results import SampleSummary


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CensoringWeights(ClassWeights):
    uses_bessel_factor = True

    rows: SurvivalData

    @cached_property
    def model(self) -> reweighted.WeightModel:
        rows = self.rows
        includes_competing = rows.controls == "event-free"
        return reweighted.fit_censoring_weights(
            self.design, rows.time_indices, rows.status, rows.horizon_index, includes_competing
        )


def fit_censoring_weights(
    design: Design, rows: SurvivalData, summary: SampleSummary
) -> CensoringWeights | None:
    """None if every subject is a case or a control. `summary` has the numbers of each."""
    if not isinstance(rows.horizon, float):
        raise InputError(
            t"this analysis needs one {Parameter('horizon')} in the SurvivalOutcome, not "
            t"{rows.horizon!r}",
            parameter="horizon",
            value=rows.horizon,
            hint=t"pass one time; {Function('auc_table')} also accepts several",
        )
    assert summary.outcome is not None
    horizon, is_complete = Parameter("horizon", rows.horizon), not summary.outcome.n_unclassified
    if summary.n_positive == 0:
        raise InputError(
            t"there are no cases: no event (status 1) occurs up to {horizon}",
            parameter="horizon",
            value=rows.horizon,
            hint="choose a later horizon, in the units of time",
        )
    if summary.n_negative == 0 or (rows.horizon_index == len(rows.times) and not is_complete):
        raise InputError(
            t"the controls are not observed: no subject is followed beyond {horizon}",
            parameter="horizon",
            value=rows.horizon,
            hint=f"choose a horizon below the last time, {rows.times[-1]:g}",
        )
    return None if is_complete else CensoringWeights(design=design.copy(), rows=rows)
