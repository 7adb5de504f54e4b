"""The number by which two curves are compared: an AUC, a partial AUC or an operating point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise._compare.results import PartialComparison
from rocwise._data import Resampling, check_flag, check_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.fit import Evaluation, Fit
from rocwise._inference.hypothesis import IntervalFamily
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import AUC, Auc, Axis, PartialAuc, RatesAt
from rocwise._results import Comparison, Estimate


class Estimand(NamedTuple):
    statistic: Auc | PartialAuc | RatesAt = AUC
    #: The name of each curve's estimate.
    name: str = "AUC"
    #: What the comparison's title adds to `name`.
    qualifier: str = ""
    is_standardized: bool = False

    @classmethod
    def create(
        cls,
        *,
        fpr: tuple[float, float] | None,
        tpr: tuple[float, float] | None,
        standardize: bool,
        specificity: float | None,
        sensitivity: float | None,
    ) -> Estimand:
        """Validate the user's arguments."""
        arguments = {"fpr": fpr, "tpr": tpr, "specificity": specificity, "sensitivity": sensitivity}
        names = [name for name, value in arguments.items() if value is not None]
        if len(names) > 1:
            raise InputError(
                t"{Parameter(names[0])} and {Parameter(names[1])} select different measures",
                parameter=names[1],
                hint="give at most one of them",
            )
        is_partial = fpr is not None or tpr is not None
        if check_flag("standardize", standardize) and not is_partial:
            raise InputError(
                t"{Parameter('standardize')} applies to a partial AUC",
                parameter="standardize",
                hint=t"give {Parameter('fpr')} or {Parameter('tpr')} as well",
            )
        if not names:
            return cls()
        if is_partial:
            statistic = PartialAuc.create(fpr, tpr)
            low, high = np.asarray(arguments[names[0]]).tolist()
            name = "standardised partial AUC" if standardize else "partial AUC"
            return cls(statistic, name, f", {names[0]} {low:g} to {high:g}", bool(standardize))
        axis: Axis = "sensitivity" if specificity is None else "specificity"
        rate = check_number(axis, arguments[axis], 0, 1, closed=True)
        rates = RatesAt(axis, (rate,))
        return cls(rates, f"{rates.other_axis} at {axis} {rate:g}")

    @property
    def is_auc(self) -> bool:
        return isinstance(self.statistic, Auc)

    @property
    def width(self) -> float:
        """The width of the statistic's range, which starts at 0."""
        return self.statistic.width if isinstance(self.statistic, PartialAuc) else 1.0

    @property
    def scale(self) -> float:
        """The factor between differences of the statistic and of the estimand."""
        if self.is_standardized and isinstance(self.statistic, PartialAuc):
            return self.statistic.mcclish_factor
        return 1.0

    @property
    def max_difference(self) -> float:
        return self.scale * self.width

    @property
    def class_fractions(self) -> tuple[float, float]:
        """The fractions of the negatives and of the positives whose ranks affect the statistic."""
        if not isinstance(self.statistic, PartialAuc):
            return 1.0, 1.0
        fraction = 1 - self.statistic.low
        return (fraction, 1.0) if self.statistic.axis == "specificity" else (1.0, fraction)

    def check_method(self, method: str, methods: Sequence[str]) -> None:
        """Raise unless `method` is among the `methods` that can compare this estimand."""
        if method not in methods:
            raise InputError(
                t"{Parameter('method', method)} cannot compare the {self.name}",
                parameter="method",
                value=method,
                hint=t"pass {Parameter('method', methods[0])}",
            )

    def build_family(self, fit: Fit, resampling: Resampling) -> IntervalFamily:
        """The default interval of one curve's value."""
        statistic = self.statistic
        evaluation = Evaluation(fit, statistic, resampling._replace(progress=False))

        def compute_exact_interval(_: Confidence) -> Interval:
            value = evaluation.values[0]
            return Interval(value, value, value, 0.0, "exact")

        family = compute_exact_interval if fit.is_exact else evaluation.build_scalar_family()
        if self.is_standardized and isinstance(statistic, PartialAuc):
            return lambda confidence: statistic.standardize_interval(family(confidence))
        return family

    def add_estimates(self, comparison: Comparison, estimates: Sequence[Estimate]) -> Comparison:
        """Add each curve's own value to a comparison of anything but whole AUCs."""
        if self.is_auc:
            return comparison
        return PartialComparison(
            **vars(comparison),
            measure=self.name + self.qualifier,
            estimates=(estimates[0], estimates[1]),
        )
