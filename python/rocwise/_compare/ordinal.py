"""The joint binormal model of two ratings of the same subjects."""

import math
from typing import NamedTuple

import numpy as np

from rocwise._core import ordinal
from rocwise._curves.ordinal_fit import INFORMATION, Information
from rocwise._curves.smooth import ByClass
from rocwise._data import Dataset, Support, check_choice
from rocwise._display import Summary, format_number
from rocwise._errors import Parameter
from rocwise._frozen import set_read_only
from rocwise._inference.binormal import (
    compute_auc_gradient,
    compute_binormal_auc,
)
from rocwise._inference.interval import compute_link_interval, join_notes
from rocwise._inference.quantiles import Confidence
from rocwise._results import (
    Estimate,
    Result,
    result,
)
from rocwise._types import Array, FloatArray

ORDINAL_SUPPORT = Support(
    t"{Parameter('method', 'ordinal')}",
    frozenset({"censored", "counts"}),
    t"leave out {Parameter('method')} to compare the empirical curves",
)


@result
class PairedOrdinalFit(Result):
    """The bivariate binormal fit behind ``compare_paired(method="ordinal")``.

    Attributes
    ----------
    auc : tuple of two Estimates
        Each test's Az, with its probit interval.
    correlation : float
        Between the two estimated areas.
    a, b : tuple of two floats
    boundaries : tuple of two arrays
        The latent values between each test's occupied categories.
    latent_correlation : (negative, positive)
        Between the two latent values, within each class.
    covariance : array
        Of the parameters, in the order of `parameter_names`.
    log_likelihood : float
    information : {"expected", "observed"}
    note : str or None
        Says whether a latent correlation reached -1 or 1, and whether scores were pooled.
    """

    auc: tuple[Estimate, Estimate]
    correlation: float
    a: tuple[float, float]
    b: tuple[float, float]
    boundaries: tuple[FloatArray, FloatArray]
    latent_correlation: ByClass
    covariance: FloatArray
    log_likelihood: float
    information: str
    note: str | None

    @property
    def parameter_names(self) -> tuple[str, ...]:
        """The rows of `covariance`: t are the first test's boundaries, and u the second's."""
        by_test = zip("tu", self.boundaries, strict=True)
        boundaries = (f"{letter}{k + 1}" for letter, values in by_test for k in range(len(values)))
        return ("a1", "b1", "a2", "b2", "r_negative", "r_positive", *boundaries)

    def _build_summary(self) -> Summary:
        rows = [
            (
                "Az",
                *(f"{format_number(a.value)} (SE {format_number(a.se)})" for a in self.auc),
            ),
            ("a", *map(format_number, self.a)),
            ("b", *map(format_number, self.b)),
            ("categories", *(str(len(values) + 1) for values in self.boundaries)),
        ]
        negative, positive = map(format_number, self.latent_correlation)
        notes = [
            f"latent correlation {negative} in negatives and {positive} in positives",
            f"correlation of the areas {format_number(self.correlation)} "
            f"({self.information} information)",
            f"log likelihood {format_number(self.log_likelihood, 7)}",
            *filter(None, [self.note]),
        ]
        return Summary("Bivariate binormal fit", rows, ("", "first", "second"), notes)


class _Categories(NamedTuple):
    #: Each row's category.
    indices: Array
    size: int
    #: Whether distinct scores share a category.
    is_pooled: bool


def _assign_categories(dataset: Dataset, index: int) -> _Categories:
    sample = dataset.rank(index, keep_rows=True)
    assert sample.score_indices is not None
    upper_indices = ordinal.find_paired_categories(sample)
    indices = np.searchsorted(upper_indices, sample.score_indices)
    return _Categories(indices, len(upper_indices), len(upper_indices) < len(sample.values))


def fit_ordinal_pair(
    dataset: Dataset, information: Information, confidence: Confidence
) -> PairedOrdinalFit:
    """Fit two tests' ratings of the same rows jointly (Metz, Wang and Kronman 1984)."""
    check_choice("information", information, INFORMATION)
    design = dataset.design
    first, second = (_assign_categories(dataset, index) for index in (0, 1))
    shape = (first.size, second.size)
    cells = np.ravel_multi_index((design.positive != 0, first.indices, second.indices), (2, *shape))
    counts = np.bincount(cells, design.counts, 2 * math.prod(shape)).astype(np.float64)
    parameters, covariance, log_likelihood = ordinal.fit_paired(counts, shape, information)

    a1, b1, a2, b2, negative, positive, *boundaries = parameters
    jacobian = np.array(
        [[*compute_auc_gradient(a1, b1), 0, 0], [0, 0, *compute_auc_gradient(a2, b2)]]
    )
    auc_covariance = jacobian @ covariance[:4, :4] @ jacobian.T
    aucs = np.array([compute_binormal_auc(a1, b1), compute_binormal_auc(a2, b2)])
    errors = np.sqrt(np.diag(auc_covariance))
    intervals = compute_link_interval(aucs, errors, "probit", confidence)._replace(
        method="delta-probit"
    )
    first_auc, second_auc = (
        intervals.select(index).to_estimate("AUC", confidence, dataset.summarize(index))
        for index in (0, 1)
    )

    latent_correlation = ByClass(negative, positive)
    notes = [
        f"the latent correlation of the {name}s reached {r:g} and was held there"
        for name, r in latent_correlation._asdict().items()
        if abs(r) == 1
    ] + [
        f"the {name} test's scores were pooled into {categories.size} categories"
        for name, categories in (("first", first), ("second", second))
        if categories.is_pooled
    ]
    all_boundaries = set_read_only(np.array(boundaries))
    return PairedOrdinalFit(
        auc=(first_auc, second_auc),
        correlation=float(np.clip(auc_covariance[0, 1] / errors.prod(), -1, 1)),
        a=(a1, a2),
        b=(b1, b2),
        boundaries=(all_boundaries[: first.size - 1], all_boundaries[first.size - 1 :]),
        latent_correlation=latent_correlation,
        covariance=covariance,
        log_likelihood=log_likelihood,
        information=information,
        note=join_notes(*notes),
        context=design.summarize(tuple(marker.direction for marker in dataset.markers)),
    )
