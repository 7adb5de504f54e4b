"""The empirical ROC curve."""

from functools import cached_property
from typing import Self

from rocwise._core import precision
from rocwise._curves.base import Curve
from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._data import RankedSample, check_choice
from rocwise._errors import Function, InputError
from rocwise._inference.average_precision import (
    PRECISION_METHODS,
    PrecisionMethod,
    compute_precision_interval,
    describe_prevalence,
    estimate_average_precision,
)
from rocwise._inference.quantiles import Confidence
from rocwise._results import Estimate, Table, result
from rocwise._tables.options import TableMethod
from rocwise._tables.thresholds import tabulate_thresholds


@result
class EmpiricalCurve(Curve):
    """The curve through the observed rates at every threshold; made by `roc`.

    Its `thresholds` lie midway between neighbouring scores where a number does.
    """

    method = "empirical"

    _fit: EmpiricalFit

    @classmethod
    def _from_sample(cls, sample: RankedSample) -> Self:
        return cls(_fit=EmpiricalFit(sample=sample), context=sample.context)

    @cached_property
    def average_precision(self) -> float:
        """The mean over the positives of the precision at their score, at the sample's prevalence.

        Tied scores enter together, and nothing is interpolated.
        """
        return precision.compute_average_precision(self._fit.sample)

    def average_precision_ci(
        self, *, method: PrecisionMethod | None = None, confidence_level: float = 0.95
    ) -> Estimate:
        """Return `average_precision` with its interval. Its note gives the prevalence.

        Parameters
        ----------
        method : {"jackknife-score", "jackknife-logit", "logit"}, optional
            The default is the first. ``"logit"`` is that of Boyd, Eng and Page (2013).
        confidence_level : float
            Between 0 and 1.

        Examples
        --------
        >>> import rocwise as rw
        >>> round(rw.roc([0, 0, 1, 1], [1, 3, 2, 4]).average_precision_ci().value, 4)
        0.8333
        """
        confidence, sample = Confidence.from_level(confidence_level), self._fit.sample
        method = PRECISION_METHODS[0] if method is None else method
        check_choice("method", method, PRECISION_METHODS)
        if type(self._fit) is not EmpiricalFit:
            raise InputError(
                t"an interval of the average precision needs the curve of {Function('roc')} on "
                t"rows whose classes are all observed",
                parameter="y_true",
            )
        interval = compute_precision_interval(
            estimate_average_precision(sample), confidence, method
        ).add_note(describe_prevalence(sample))
        return interval.to_estimate("average precision", confidence, self.context)

    def table(
        self,
        *,
        prevalence: float | None = None,
        intervals: bool = False,
        method: TableMethod | None = None,
        confidence_level: float = 0.95,
    ) -> Table:
        """Return the counts and the accuracy at every threshold.

        Parameters
        ----------
        intervals : bool
            Add each measure's pointwise limits.
        prevalence, method, confidence_level
            As for `diagnostic_table`.
        """
        return tabulate_thresholds(
            self._fit.sample,
            prevalence=prevalence,
            intervals=intervals,
            method=method,
            confidence_level=confidence_level,
        )
