"""Paired comparisons by a measure that is not a statistic of the ROC curve."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from rocwise._compare.estimand import Estimand
from rocwise._compare.joint_fit import JointEstimates, JointFit
from rocwise._compare.results import PartialComparison, build_comparison
from rocwise._data import Dataset, Support
from rocwise._data.support import DESIGN_FEATURES
from rocwise._errors import InputError, Parameter
from rocwise._inference.adjusted_delong import ADJUSTED_DELONG
from rocwise._inference.average_precision import linearize_average_precision
from rocwise._inference.differences import run_paired_test
from rocwise._inference.hypothesis import Hypothesis, run_wald_test
from rocwise._inference.linear import LinearEstimate
from rocwise._measures import concordance

type MeasureName = Literal["auc", "average-precision", "concordance", "uno-concordance"]


class Measure(NamedTuple):
    name: str
    support: Support
    #: For a dataset of one complete marker.
    estimate: Callable[[Dataset], LinearEstimate]
    #: Whether the same data also define an AUC.
    has_auc: bool = True

    def check_options(self, method: str, estimand: Estimand) -> None:
        if not estimand.is_auc:
            raise InputError(
                t"{Parameter('measure')} selects the {self.name}, but other arguments select the "
                t"{estimand.name}",
                parameter="measure",
                hint="give only one of them",
            )
        Estimand(name=self.name).check_method(method, (ADJUSTED_DELONG, "delong", "mover"))

    def compare(self, joint: JointFit, method: str, hypothesis: Hypothesis) -> PartialComparison:
        linear = [self.estimate(subset) for subset in joint.subsets]
        families = [estimate.family for estimate in linear]
        test, correlation = run_paired_test(joint.combine(linear), families, method, hypothesis)
        df = min(item.df for item in linear)
        if method == ADJUSTED_DELONG and df < test.df and math.isfinite(test.interval.se):
            value, _, _, se, _, note = test.interval
            test = run_wald_test(value, se, hypothesis, df).add_note(note)
        measured = JointEstimates(self.name, families, [item.summarize() for item in joint.subsets])
        first, second = measured.to_estimates(hypothesis.confidence)
        aucs = [first, second]
        if self.has_auc:
            aucs = joint.estimate(Estimand()).to_estimates(hypothesis.confidence)
        context, test = joint.dataset.summarize(), test.add_note(first.note)
        comparison = build_comparison(method, test, hypothesis, aucs, correlation, context)
        return PartialComparison(**vars(comparison), measure=self.name, estimates=(first, second))


def _build_concordance_measure(method: concordance.ConcordanceMethod) -> Measure:
    support = concordance.SUPPORT._replace(features=concordance.SUPPORT.features | {"available"})
    estimate = partial(concordance.compute_concordance, method=method)
    return Measure(concordance.NAMES[method], support, estimate, has_auc=False)


MEASURES: dict[str, Measure] = {
    "average-precision": Measure(
        "average precision",
        Support(
            t"{Parameter('measure', 'average-precision')}",
            DESIGN_FEATURES | {"censored"},
            "it needs an observed binary outcome, and both markers on the same rows",
        ),
        lambda dataset: linearize_average_precision(dataset.rank(keep_rows=True)),
    ),
    "concordance": _build_concordance_measure("harrell"),
    "uno-concordance": _build_concordance_measure("uno"),
}
