"""The precision along a curve, and the thresholds that are chosen by it."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._data import check_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.average_precision import compute_prevalence
from rocwise._inference.fit import Fit
from rocwise._inference.statistics import OptimalCutpoint
from rocwise._results import SampleSummary, Table
from rocwise._types import Numeric

type PrecisionCriterion = Literal["f-score", "min-precision"]
PRECISION_CRITERIA: tuple[PrecisionCriterion, ...] = get_args(PrecisionCriterion.__value__)

#: Relative. A precision that equals its target in exact arithmetic must reach it.
_TOLERANCE = 1e-13
_BISECTION_STEPS = 30


class PrecisionCurve(NamedTuple):
    """A fit in a population with this `prevalence`."""

    fit: Fit
    prevalence: float

    @classmethod
    def create(cls, fit: Fit, prevalence: float | None) -> PrecisionCurve:
        """Validate the user's `prevalence`; None stands for the sample's."""
        if prevalence is not None:
            return cls(fit, check_number("prevalence", prevalence, 0, 1))
        if fit.sample is None or fit.sample.is_pooled:
            raise InputError(
                t"the precision depends on {Parameter('prevalence')}, which this curve does not "
                t"estimate",
                parameter="prevalence",
                hint=t"pass that of the population, such as {Parameter('prevalence', 0.1)}",
            )
        return cls(fit, compute_prevalence(fit.sample))

    @np.errstate(invalid="ignore")
    def compute_precision(self, fpr: Numeric, tpr: Numeric) -> Numeric:
        """NaN where no subject tests positive."""
        tp = self.prevalence * tpr
        return np.divide(tp, tp + (1 - self.prevalence) * fpr)

    def tabulate(self, context: SampleSummary | None) -> Table:
        fit = self.fit
        rows = slice(int(np.argmax((fit.fpr > 0) | (fit.tpr > 0))), None)
        columns = {
            "threshold": fit.thresholds[rows],
            "precision": self.compute_precision(fit.fpr[rows], fit.tpr[rows]),
            "recall": fit.tpr[rows],
        }
        notes = (f"at a prevalence of {self.prevalence:.4g}",)
        return Table(title="Precision and recall", _data=columns, notes=notes, context=context)

    def maximize_f_score(self, beta: float) -> tuple[OptimalCutpoint, str]:
        """The equivalent weighted Youden criterion, and a note that gives the score.

        F >= f holds where ``(1 + beta² - f) TP - f FP`` reaches a constant, so each step maximizes
        that for the best f so far (Dinkelbach 1967).
        """
        p, square = self.prevalence, beta * beta

        def compute_f_score(fpr: float, tpr: float) -> float:
            return (1 + square) * p * tpr / (square * p + p * tpr + (1 - p) * fpr)

        best = compute_f_score(1, 1)
        while True:
            gain = (1 + square - best) * p
            statistic = OptimalCutpoint("youden", gain / (gain + best * (1 - p)))
            _, sensitivity, specificity = self.fit.evaluate(statistic).tolist()
            score = compute_f_score(1 - specificity, sensitivity)
            if not score > best * (1 + _TOLERANCE):
                return statistic, f"F{beta:g} is {best:.4g} at a prevalence of {p:.4g}"
            best = score

    def constrain_precision(self, target: float) -> tuple[OptimalCutpoint, str]:
        """The criterion of the most sensitive point whose precision reaches `target`."""
        fit, precisions = self.fit, self.compute_precision(self.fit.fpr, self.fit.tpr)
        indices = np.flatnonzero((precisions >= target * (1 - _TOLERANCE)) & (fit.tpr > 0))
        if not len(indices):
            raise InputError(
                f"no threshold has a precision of {target:g} at a prevalence of "
                f"{self.prevalence:.4g}; the maximum is {np.nanmax(precisions):.4g}",
                parameter="at_least",
                value=target,
                hint=t"lower {Parameter('at_least')}",
            )
        sensitivity, *following = fit.tpr[indices[-1] :][:2].tolist()
        if following and not isinstance(fit, EmpiricalFit):
            sensitivity = self._refine_sensitivity(sensitivity, following[0], target)
        note = f"the precision is at least {target:g} at a prevalence of {self.prevalence:.4g}"
        return OptimalCutpoint("min-sensitivity", sensitivity), note

    def _refine_sensitivity(self, low: float, high: float, target: float) -> float:
        """Bisect between two points of a fitted curve, keeping the precision at `low`."""
        for _ in range(_BISECTION_STEPS):
            middle = (low + high) / 2
            _, tpr, specificity = self.fit.evaluate(OptimalCutpoint("min-sensitivity", middle))
            is_feasible = self.compute_precision(1 - specificity, tpr) >= target
            low, high = (middle, high) if is_feasible else (low, middle)
        return low


def resolve_precision_criterion(
    curve: PrecisionCurve, criterion: PrecisionCriterion, beta: float, at_least: float | None
) -> tuple[OptimalCutpoint, str]:
    """Validate the user's arguments; return an equivalent criterion and a note."""
    if criterion == "f-score" and at_least is None:
        return curve.maximize_f_score(check_number("beta", beta, 1e-6, 1e6, closed=True))
    if criterion == "f-score" or at_least is None:
        raise InputError(
            t"{Parameter('criterion', criterion)} {'needs' if at_least is None else 'has no'} "
            t"{Parameter('at_least')}",
            parameter="at_least",
            value=at_least,
        )
    return curve.constrain_precision(check_number("at_least", at_least, 0, 1, closed=True))
