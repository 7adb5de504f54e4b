"""Intervals for the measures of one 2x2 table, or of an array of tables."""

from collections.abc import Callable, Mapping
from typing import override

import numpy as np

from rocwise._inference.interval import Interval, add_intervals, add_margins, compute_wald_interval
from rocwise._inference.proportions import (
    SPARSE_COUNT,
    BinomialCounts,
    compute_clopper_pearson_interval,
    compute_modified_wilson_interval,
    compute_wilson_interval,
    divide_proportions,
)
from rocwise._inference.quantiles import Confidence
from rocwise._tables.effective_counts import EffectiveCounts
from rocwise._types import Numeric


class TableIntervals:
    """The default intervals. Callers suppress NumPy's warnings, since margins can be empty."""

    #: For a proportion that is reported, and for the two rates that MOVER combines.
    _compute_reported_interval = staticmethod(compute_clopper_pearson_interval)
    _compute_component_interval = staticmethod(compute_modified_wilson_interval)

    def __init__(
        self, values: Mapping[str, Numeric], effective: EffectiveCounts, confidence: Confidence
    ) -> None:
        self.values, self.confidence = values, confidence
        self.counts, self.correlation = effective
        self.positives, self.negatives = self.counts["sensitivity"], self.counts["specificity"]
        # Each rate has its own limits, since 1 minus a limit near 1 loses precision.
        self.tpr, self.fnr, self.tnr, self.fpr = (
            self._compute_component_interval(counts, confidence)
            for class_counts in (self.positives, self.negatives)
            for counts in (class_counts, class_counts.complement())
        )

    def compute_all(self, prevalence: float | None) -> dict[str, Interval]:
        """The interval of each measure."""
        intervals = {name: self.compute_proportion(name) for name in ("sensitivity", "specificity")}
        intervals |= self.compute_auc_and_youden() | self.compute_likelihood_ratios()
        intervals["odds_ratio"] = self.compute_odds_ratio()
        if prevalence is None:
            names = ("ppv", "npv", "accuracy", "prevalence")
            return intervals | {name: self.compute_proportion(name) for name in names}
        constant = self.values["prevalence"]
        return intervals | {
            **self.compute_predictive_values(intervals, prevalence),
            "accuracy": self.compute_weighted_mean(prevalence),
            "prevalence": Interval(constant, constant, constant, 0.0, "given"),
        }

    def compute_proportion(self, name: str) -> Interval:
        counts = self.counts[name]
        return self._compute_reported_interval(counts, self.confidence)._replace(se=counts.se)

    def compute_weighted_mean(self, weight: float) -> Interval:
        """The interval of ``weight * sensitivity + (1 - weight) * specificity``."""
        terms = self.tpr.scale(weight), self.tnr.scale(1 - weight)
        errors = weight * self.positives.se, (1 - weight) * self.negatives.se
        interval = add_intervals(*terms, self.correlation).clip(0.0, 1.0)
        return interval._replace(se=add_margins(*errors, self.correlation))

    def compute_auc_and_youden(self) -> dict[str, Interval]:
        auc = self.compute_weighted_mean(0.5)
        return {"auc": auc, "youden": auc.scale(2.0, -1.0)}

    def compute_likelihood_ratios(self) -> dict[str, Interval]:
        tp, tn = self.positives, self.negatives
        fn, fp = tp.complement(), tn.complement()
        return {
            "lr_positive": self.compute_ratio(self.tpr, self.fpr, self._compute_log_se(tp, fp)),
            "lr_negative": self.compute_ratio(self.fnr, self.tnr, self._compute_log_se(fn, tn)),
        }

    def _compute_log_se(self, numerator: BinomialCounts, denominator: BinomialCounts) -> Numeric:
        """The standard error of the logarithm of a likelihood ratio."""
        first, second = (
            np.sqrt(counts.failures / (counts.successes * counts.size))
            for counts in (numerator, denominator)
        )
        # log(numerator) and -log(denominator) correlate as sensitivity and specificity do.
        return add_margins(first, second, self.correlation)

    def compute_ratio(
        self, numerator: Interval, denominator: Interval, log_se: Numeric
    ) -> Interval:
        """The interval of a likelihood ratio, which excludes 1 where that of J excludes 0."""
        interval = divide_proportions(numerator, denominator, -self.correlation)
        return interval._replace(se=interval.value * log_se)

    def compute_odds_ratio(self) -> Interval:
        """The log interval, or in a sparse table MOVER on the log scale."""
        tp, fp = self.positives, self.negatives.complement()
        first, second = (np.sqrt(1 / successes + 1 / failures) for successes, failures in (tp, fp))
        log_se = add_margins(first, second, self.correlation)

        def compute_mover() -> Interval:
            first = _to_log_odds(tp, self.tpr, self.fnr)
            second = _to_log_odds(fp, self.fpr, self.tnr).scale(-1.0)
            logs = add_intervals(first, second, self.correlation)
            return logs._replace(low=np.exp(logs.low), high=np.exp(logs.high))

        return self._compute_log_interval(self.values["odds_ratio"], log_se, compute_mover)

    def _compute_log_interval(
        self, value: Numeric, log_se: Numeric, compute_fallback: Callable[[], Interval]
    ) -> Interval:
        """The Wald interval of the logarithm, except where the table `is_sparse`."""
        logs = compute_wald_interval(np.log(value), log_se, self.confidence)
        low, high, is_sparse = np.exp(logs.low), np.exp(logs.high), self.is_sparse(log_se)
        if is_sparse.any():
            fallback = compute_fallback()
            low = np.where(is_sparse, fallback.low, low)
            high = np.where(is_sparse, fallback.high, high)
        return Interval(value, low, high, value * log_se, "mover" if is_sparse.all() else "log")

    def is_sparse(self, log_se: Numeric) -> Numeric:
        """Where MOVER replaces a log interval."""
        min_count = np.minimum(np.minimum(*self.positives), np.minimum(*self.negatives))
        return (min_count < SPARSE_COUNT) | (log_se == 0)

    def compute_predictive_values(
        self, ratios: Mapping[str, Interval], prevalence: float
    ) -> dict[str, Interval]:
        """Bayes' rule on the likelihood ratios' limits; for log limits, Mercaldo's interval."""
        odds, intervals = prevalence / (1 - prevalence), {}
        for name, ratio in (("ppv", ratios["lr_positive"]), ("npv", ratios["lr_negative"])):
            if name == "ppv":
                low, high = (1 / (1 + 1 / (odds * limit)) for limit in (ratio.low, ratio.high))
            else:
                low, high = (1 / (1 + odds * limit) for limit in (ratio.high, ratio.low))
            value = self.values[name]
            se = value * (1 - value) * ratio.se / ratio.value
            method = "logit" if ratio.method == "log" else ratio.method
            intervals[name] = Interval(value, low, high, se, method)
        return intervals


class WilsonIntervals(TableIntervals):
    """Wilson's interval, unmodified, for every proportion."""

    _compute_reported_interval = staticmethod(compute_wilson_interval)
    _compute_component_interval = staticmethod(compute_wilson_interval)


class LogIntervals(TableIntervals):
    """The textbook intervals: the log interval wherever it exists, and Newcombe's MOVER."""

    _compute_component_interval = staticmethod(compute_wilson_interval)

    @override
    def compute_ratio(
        self, numerator: Interval, denominator: Interval, log_se: Numeric
    ) -> Interval:
        value = np.divide(numerator.value, denominator.value)
        return self._compute_log_interval(
            value, log_se, lambda: divide_proportions(numerator, denominator, -self.correlation)
        )

    @override
    def is_sparse(self, log_se: Numeric) -> Numeric:
        return ~np.isfinite(log_se) | (log_se == 0)


def _to_log_odds(counts: BinomialCounts, rate: Interval, complement: Interval) -> Interval:
    low, high = np.log(rate.low / complement.high), np.log(rate.high / complement.low)
    # MOVER needs a finite center, so a count of 0 becomes 0.5.
    pseudocount = np.minimum(0.5, counts.size / 2)
    successes, failures = (np.where(count > 0, count, pseudocount) for count in counts)
    center = np.minimum(np.maximum(np.log(successes / failures), low), high)
    return Interval(center, low, high)
