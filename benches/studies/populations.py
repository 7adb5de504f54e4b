"""Pairs of score distributions with their true ROC curve, computed by SciPy alone."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special, stats

#: Families with a member for each AUC and binormal slope.
FAMILIES = ("normal", "gamma", "heavy", "ratings")
#: Families that had no part in choosing the constants of any default.
HELD_OUT_FAMILIES = ("bounded", "mixture", "rounded")

_LATENT_GRID = np.linspace(-7, 7, 5601)
_CATEGORY_COUNTS = {"ratings": 5, "rounded": 16}


class TrueCutpoint(NamedTuple):
    """Every threshold from `min_threshold` to `max_threshold` gives these rates."""

    min_threshold: float
    max_threshold: float
    sensitivity: float
    specificity: float
    youden: float


class Population:
    """The ROC curve of two distributions as a fine polygon, or that of categories cut from them."""

    def __init__(self, negative: Any, positive: Any, *, category_count: int = 0) -> None:
        self.distributions = (negative, positive)
        self._quantiles = [item.ppf(special.ndtr(_LATENT_GRID)) for item in self.distributions]
        thresholds = np.unique(self._quantiles)
        #: Category boundaries: evenly spaced quantiles of the equal mixture of the classes.
        self.boundaries = None
        if category_count:
            mixture_cdf = (negative.cdf(thresholds) + positive.cdf(thresholds)) / 2
            probabilities = np.arange(1, category_count) / category_count
            thresholds = self.boundaries = np.interp(probabilities, mixture_cdf, thresholds)
        self._thresholds = np.concatenate([[-np.inf], thresholds, [np.inf]])
        self._specificity = negative.cdf(self._thresholds)
        self._sensitivity = positive.sf(self._thresholds)
        heights = (self._sensitivity[1:] + self._sensitivity[:-1]) / 2
        self.auc = float(np.diff(self._specificity) @ heights)

    def compute_scores(self, y: np.ndarray, latent: np.ndarray) -> np.ndarray:
        """Map standard normal `latent` values monotonically to the scores of the classes `y`."""
        negative, positive = (np.interp(latent, _LATENT_GRID, q) for q in self._quantiles)
        scores = np.where(y, positive, negative)
        return scores if self.boundaries is None else np.searchsorted(self.boundaries, scores) + 1.0

    def sensitivity_at(self, specificity: Any) -> Any:
        return np.interp(specificity, self._specificity, self._sensitivity)

    def specificity_at(self, sensitivity: Any) -> Any:
        return np.interp(sensitivity, self._sensitivity[::-1], self._specificity[::-1])

    def partial_auc(self, *, fpr: Any = None, tpr: Any = None) -> float:
        low, high = tpr if fpr is None else fpr
        rates = low + (high - low) * (np.arange(20_000) + 0.5) / 20_000
        heights = self.specificity_at(rates) if fpr is None else self.sensitivity_at(1 - rates)
        return float(heights.mean() * (high - low))

    def cutpoint(
        self, criterion: str = "youden", *, cost_fn: float = 1, at_least: float = 0
    ) -> TrueCutpoint:
        se, sp = self._sensitivity, self._specificity
        objective = {
            "youden": cost_fn * se + sp,
            "closest": -np.hypot(1 - se, 1 - sp),
            "symmetry": -abs(se - sp),
            "maximin": np.minimum(se, sp),
            "product": se * sp,
            "min-sensitivity": np.where(se >= at_least, sp + 1e-9 * se, -1),
            "min-specificity": np.where(sp >= at_least, se + 1e-9 * sp, -1),
        }[criterion]
        index = int(objective.argmax())
        low = high = float(self._thresholds[index])
        if self.boundaries is not None:
            low, high = (index or -np.inf), (index + 1 if index <= len(self.boundaries) else np.inf)
        return TrueCutpoint(low, high, se[index], sp[index], se[index] + sp[index] - 1)


class _Mixture:
    """A mixture of two continuous distributions; `second` has the probability `proportion`."""

    def __init__(self, first: Any, second: Any, proportion: float) -> None:
        self._components, self._proportion = (first, second), proportion

    def cdf(self, x: np.ndarray) -> np.ndarray:
        first, second = (component.cdf(x) for component in self._components)
        return first + self._proportion * (second - first)

    def sf(self, x: np.ndarray) -> np.ndarray:
        return 1 - self.cdf(x)

    def ppf(self, probability: np.ndarray) -> np.ndarray:
        knots = np.unique([item.ppf(special.ndtr(_LATENT_GRID)) for item in self._components])
        return np.interp(probability, self.cdf(knots), knots)


class _LeftCensored:
    """A distribution with a point mass at `limit`.

    It holds the values below `limit`, and a further `proportion` of all subjects.
    """

    def __init__(self, distribution: Any, limit: float, proportion: float = 0.0) -> None:
        self._distribution, self._limit, self._proportion = distribution, limit, proportion

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return 1 - self.sf(x)

    def sf(self, x: np.ndarray) -> np.ndarray:
        return np.where(x < self._limit, 1, (1 - self._proportion) * self._distribution.sf(x))

    def ppf(self, probability: np.ndarray) -> np.ndarray:
        conditional = np.maximum(probability - self._proportion, 0) / (1 - self._proportion)
        return np.maximum(self._distribution.ppf(conditional), self._limit)


def _create_lognormal(mean: float, sd: float) -> Any:
    return stats.lognorm(sd, scale=np.exp(mean))


#: Fixed (negative, positive) distributions.
SHAPES = {
    "bimodal": (stats.norm(), _Mixture(stats.norm(3.5), stats.norm(0.3), 0.3)),
    "hook": (stats.norm(), _Mixture(stats.norm(3), stats.norm(-3), 0.1)),
    "zero-inflated": (
        _LeftCensored(_create_lognormal(0, 1), 0, 0.6),
        _LeftCensored(_create_lognormal(1.5, 1), 0, 0.2),
    ),
    "detection limit": (
        _LeftCensored(_create_lognormal(0, 1), 1.3),
        _LeftCensored(_create_lognormal(1.5, 1.3), 1.3),
    ),
    "beta-ML": (stats.beta(0.4, 6), stats.beta(1.2, 0.8)),
    "ML-errors": (
        _Mixture(stats.beta(0.5, 12), stats.beta(5, 1), 0.02),
        _Mixture(stats.beta(6, 0.7), stats.beta(0.5, 6), 0.07),
    ),
    "near-1": (stats.norm(), stats.norm(3.64)),
    "near-1+3%": (stats.norm(), _Mixture(stats.norm(5), stats.norm(), 0.03)),
}


def _create_family_member(family: str, shift: float, slope: float) -> Population:
    if family == "gamma":
        # The shapes differ by the factor `slope`.
        return Population(stats.gamma(1.5), stats.gamma(1.5 * slope, scale=np.exp(shift)))
    if family == "bounded":
        return Population(stats.beta(1, 3), stats.beta(np.exp(shift) * slope, 3 * slope))
    if family == "mixture":
        positive = _Mixture(stats.norm(shift / slope, 1 / slope), stats.norm(), 0.1)
        return Population(stats.norm(), positive)
    distribution, shapes = (stats.t, (3,)) if family == "heavy" else (stats.norm, ())
    positive = distribution(*shapes, loc=shift / slope, scale=1 / slope)
    category_count = _CATEGORY_COUNTS.get(family, 0)
    return Population(distribution(*shapes), positive, category_count=category_count)


@cache
def get_population(family: str, auc: float | None = None, slope: float = 1.0) -> Population:
    """One of `SHAPES`, or the member of a family with this AUC (for ratings, the trapezoid's)."""
    if family in SHAPES:
        return Population(*SHAPES[family])
    shift = optimize.brentq(
        lambda shift: _create_family_member(family, shift, slope).auc - auc, -3, 12, xtol=1e-7
    )
    return _create_family_member(family, shift, slope)
