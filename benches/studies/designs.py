"""Simulated samples from a population whose true curve is known.

Every score is a monotone map of a standard normal latent value, so weights, clusters and further
markers (a Gaussian copula) leave the distribution of each class, and the true curve, unchanged.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from benches.studies.harness import create_rng
from benches.studies.populations import SHAPES, Population, get_population

#: "weights" are independent of the scores. "informative weights" correct a sampling that favoured
#: overlapping scores. "clusters" hold one class each and "mixed clusters" both; with either, the
#: class sizes count clusters of 1 to 7 rows.
SAMPLINGS = ("simple", "weights", "informative weights", "clusters", "mixed clusters")

_CLUSTER_CORRELATION = 0.5
_SAMPLING_BIAS = 0.4
#: The standard deviation between sites of each marker's effect, on the latent scale.
_SITE_EFFECT_SD = 0.3
#: The quantile of the negatives above which a two-phase design samples every subject.
_SCREENING_QUANTILE = 0.8


class Sample(NamedTuple):
    """One data set: ``rw.roc(sample.y, sample.x, **sample.options)``."""

    y: np.ndarray
    x: np.ndarray
    options: dict[str, np.ndarray]
    #: The scores of the further markers on the same rows.
    others: list[np.ndarray]


@dataclass(frozen=True)
class Design:
    """A population, the class sizes and the sampling scheme.

    Beside `SAMPLINGS`, `sampling` may be "sites" or "unequal sites" (`site_count` clusters of
    equal or log-normal size, each with both classes), or "two-phase" (every subject with a high
    score, and `sampling_fraction` of the others, weighted by the inverse sampling probability).
    """

    #: One of the families of `populations`, or of its `SHAPES`, whose `auc` is None.
    family: str
    auc: float | None
    n_negative: int
    n_positive: int
    #: The binormal b: the standard deviation of the negatives over that of the positives.
    slope: float = 1.0
    sampling: str = "simple"
    site_count: int = 0
    sampling_fraction: float = 1.0

    def __str__(self) -> str:
        parts = [self.family]
        if self.auc is not None:
            parts += [f"AUC {self.auc:.4g}", f"b {self.slope:g}"]
        parts.append(f"{self.n_negative} + {self.n_positive}")
        if self.site_count:
            parts.append(f"{self.site_count} {self.sampling}")
        elif self.sampling == "two-phase":
            parts.append(f"two-phase {self.sampling_fraction:.0%}")
        elif self.sampling != "simple":
            parts.append(self.sampling)
        return ", ".join(parts)

    @property
    def truth(self) -> Population:
        return get_population(self.family, self.auc, self.slope)

    def create_rng(self) -> np.random.Generator:
        return create_rng(str(self))

    def draw_sample(
        self, rng: np.random.Generator, others: Sequence[Population] = (), correlation: float = 0.5
    ) -> Sample:
        """Draw one marker from `truth` and one from each of `others`.

        `correlation` is that of the latent values of any two markers within a class.
        """
        y, clusters = self._draw_rows(rng)
        options = {} if clusters is None else {"cluster": clusters}
        marker_count = 1 + len(others)

        def draw_correlated(count: int) -> np.ndarray:
            normal = rng.standard_normal((marker_count + 1, count))
            return correlation**0.5 * normal[0] + (1 - correlation) ** 0.5 * normal[1:]

        latent = draw_correlated(len(y))
        if self.site_count:
            effects = rng.normal(0, _SITE_EFFECT_SD, (marker_count, self.site_count))
            latent = np.where(
                y, (1 - _SITE_EFFECT_SD**2) ** 0.5 * latent + effects[:, clusters], latent
            )
        elif clusters is not None:
            effects = draw_correlated(clusters.max() + 1)[:, clusters]
            latent = (
                _CLUSTER_CORRELATION**0.5 * effects + (1 - _CLUSTER_CORRELATION) ** 0.5 * latent
            )
        elif self.sampling == "weights":
            options["sample_weight"] = rng.lognormal(0, 0.6, len(y))
        elif self.sampling == "informative weights":
            bias = np.where(y, -_SAMPLING_BIAS, _SAMPLING_BIAS)
            latent[0] += bias
            latent[1:] += correlation * bias
            options["sample_weight"] = np.exp(-bias * latent[0])

        populations = (self.truth, *others)
        scores = np.array(
            [p.compute_scores(y, z) for p, z in zip(populations, latent, strict=True)]
        )
        if self.sampling == "two-phase":
            threshold = self.truth.distributions[0].ppf(_SCREENING_QUANTILE)
            probabilities = np.where(scores[0] > threshold, 1, self.sampling_fraction)
            is_sampled = rng.random(len(y)) < probabilities
            y, scores = y[is_sampled], scores[:, is_sampled]
            options["sample_weight"] = 1 / probabilities[is_sampled]
        return Sample(y, scores[0], options, list(scores[1:]))

    def _draw_rows(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the class and the cluster of each row."""
        class_sizes = (self.n_negative, self.n_positive)
        y = np.repeat([False, True], class_sizes)
        if self.site_count:
            sizes = rng.lognormal(0, float(self.sampling == "unequal sites"), self.site_count)
            positions = np.concatenate([(np.arange(size) + 0.5) / size for size in class_sizes])
            return y, np.searchsorted(sizes.cumsum() / sizes.sum(), positions)
        if "clusters" not in self.sampling:
            return y, None
        clusters = np.arange(len(y))
        if self.sampling == "mixed clusters":
            clusters[y] -= self.n_negative
        row_counts = rng.integers(1, 8, len(y))
        return y.repeat(row_counts), clusters.repeat(row_counts)


def build_grid(
    families: Iterable[str],
    aucs: Iterable[float],
    sizes: Iterable[tuple[int, int]],
    slopes: Iterable[float] = (1.0, 0.5),
    samplings: Iterable[str] = ("simple",),
) -> Iterator[Design]:
    """Yield every combination; `sizes` are (negative, positive)."""
    for family, auc, size, slope, sampling in product(families, aucs, sizes, slopes, samplings):
        yield Design(family, auc, *size, slope, sampling)


def build_shape_grid(
    sizes: Iterable[tuple[int, int]], shapes: Iterable[str] = SHAPES
) -> Iterator[Design]:
    """Yield each of `shapes` at each of `sizes`."""
    for shape, size in product(shapes, sizes):
        yield Design(shape, None, *size)


def build_site_designs(auc: float) -> Iterator[Design]:
    """Yield studies at 5, 6 and 10 sites of 100 rows, and at 20 sites of log-normal size."""
    for count in (5, 6, 10):
        yield Design("normal", auc, 70 * count, 30 * count, sampling="sites", site_count=count)
    yield Design("normal", auc, 700, 300, sampling="unequal sites", site_count=20)


def build_two_phase_designs(aucs: Iterable[float]) -> Iterator[Design]:
    """Yield cohorts of 900 + 100, of whose low scores 3% or 10% are sampled."""
    for auc, fraction in product(aucs, (0.03, 0.1)):
        yield Design("normal", auc, 900, 100, sampling="two-phase", sampling_fraction=fraction)
