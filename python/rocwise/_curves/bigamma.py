"""The curve of two gamma distributions."""

from typing import ClassVar, Literal

import numpy as np

from rocwise._core import smooth
from rocwise._curves.observations import Observations, read_observations
from rocwise._curves.parametric import ParametricCurve, ParametricFit, fit_likelihood
from rocwise._curves.smooth import ByClass, check_numeric_scores
from rocwise._data import (
    InputOptions,
    RankedSample,
    Support,
    check_choice,
    check_flag,
)
from rocwise._inference.fit import fit_class
from rocwise._inference.parameters import ParameterEstimate
from rocwise._results import result
from rocwise._types import ColumnLike, DataSource, Direction, FloatArray, Labels, NanPolicy

#: How each model's free parameters change the two log shapes and the two log means.
_DESIGN_MATRICES = {
    None: np.eye(4),
    "shape": np.array([[1.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    "scale": np.array([[1.0, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1]]),
}
#: From this shape on, the exact information loses its digits to cancellation.
_MIN_ASYMPTOTIC_SHAPE = 1e5


@fit_class
class BigammaFit(ParametricFit):
    common: str | None
    shapes: ByClass
    means: ByClass

    @classmethod
    def from_sample(
        cls, sample: RankedSample, observations: Observations, common: str | None
    ) -> BigammaFit:
        family, covariance = (common, sample.sign), None
        if observations.sides is None:
            shapes, means = smooth.fit_bigamma(observations.sample, family)
        else:
            log_means, log_shapes, covariance, _ = fit_likelihood(observations, family)
            shapes, means = np.exp([log_shapes, log_means]).tolist()
        return cls(
            sample=sample,
            observations=observations,
            likelihood_covariance=covariance,
            common=common,
            shapes=ByClass(*shapes),
            means=ByClass(*means),
        )

    @property
    def family(self) -> tuple[str | None, float]:
        return self.common, self.sign

    def build_continuous_model(self) -> smooth.Model:
        return smooth.build_bigamma(self.shapes, self.means, self.sign)

    def _compute_covariance(self, matrix: FloatArray) -> FloatArray:
        """For plain scores, log shapes and log means are orthogonal."""
        if self.likelihood_covariance is not None:
            order, inverse = [1, 3, 0, 2], np.linalg.pinv(matrix)
            return np.asarray(
                inverse @ self.likelihood_covariance[np.ix_(order, order)] @ inverse.T
            )
        from scipy.special import polygamma

        k = np.array(self.shapes)
        shape_information = np.where(
            k < _MIN_ASYMPTOTIC_SHAPE, k * (k * polygamma(1, k) - 1), 0.5 + 1 / (6 * k)
        )
        context = self.observations.sample.context
        sizes = np.array([context.n_negative, context.n_positive] * 2, dtype=np.float64)
        information = matrix.T * (sizes * np.concatenate([shape_information, k])) @ matrix
        return np.asarray(np.linalg.inv(information), dtype=np.float64)

    def estimate_continuous_parameters(self) -> ParameterEstimate:
        matrix = _DESIGN_MATRICES[self.common]

        def build_model(offsets: FloatArray) -> smooth.Model:
            parameters = np.concatenate([self.shapes, self.means]) * np.exp(matrix @ offsets)
            return smooth.build_bigamma(parameters[:2].tolist(), parameters[2:].tolist(), self.sign)

        return ParameterEstimate(
            np.zeros(matrix.shape[1]),
            self._compute_covariance(matrix),
            build_model,
            contrast_count=matrix.shape[1] - 2,
            threshold_df=self.threshold_df,
            threshold_sign=self.sign,
        )


@result
class BigammaCurve(ParametricCurve):
    """The curve of two gamma distributions; made by `bigamma_roc`."""

    method = "bigamma"
    _support: ClassVar[Support] = Support.of_function("bigamma_roc", "counts", "censored")

    _fit: BigammaFit

    @classmethod
    def _from_sample(
        cls, sample: RankedSample, *, common: Literal["shape", "scale"] | None = None
    ) -> BigammaCurve:
        check_numeric_scores(sample, cls._support)
        return cls._from_fit(
            BigammaFit.from_sample(sample, Observations.from_sample(sample), common)
        )

    @property
    def shapes(self) -> ByClass:
        """The shape of each class's distribution."""
        return self._fit.shapes

    @property
    def means(self) -> ByClass:
        """The mean of each class's distribution."""
        return self._fit.means

    @property
    def scales(self) -> ByClass:
        """Each class's mean over its shape."""
        return ByClass(*np.divide(self.means, self.shapes).tolist())

    def _get_parameters(self) -> dict[str, object]:
        common = {"common": self._fit.common} if self._fit.common else {}
        return {"shapes": self.shapes, "scales": self.scales, **common, **super()._get_parameters()}


def bigamma_roc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    common: Literal["shape", "scale"] | None = None,
    zero_inflated: bool = False,
    pool_size: ColumnLike | None = None,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: None = None,
    cluster: None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> BigammaCurve:
    """Fit a gamma distribution to each class by maximum likelihood, and return their ROC curve.

    A free shape ``k`` solves ``log(k) - digamma(k) = log(mean(x)) - mean(log(x))``, and the scale
    is ``mean(x) / k``. Intervals are by the delta method by default.

    Parameters
    ----------
    y_true, y_score, pos_label, neg_label, direction, counts, nan_policy, data
        As for `roc`. The scores must be finite and positive, in either direction.
        `CensoredScores` are fitted by censored maximum likelihood.
    common : {None, "shape", "scale"}
        The parameter that both classes share.
    zero_inflated : bool
        Give each class a probability of exactly 0, and fit the distributions to the other scores.
    pool_size : int or column, optional
        The number of specimens of one class whose mean each score is. The curve is that of single
        specimens, if the assay's own error is negligible.
    sample_weight, cluster
        Not supported: the model assumes independent, equally weighted subjects.

    Returns
    -------
    BigammaCurve

    Raises
    ------
    FitError
        If a class has fewer than two distinct scores that are neither censored nor modeled as 0.

    References
    ----------
    Schisterman & Perkins (2007), Communications in Statistics - Simulation and Computation 36.

    Examples
    --------
    >>> import rocwise as rw
    >>> curve = rw.bigamma_roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> round(curve.auc, 2)
    0.68
    """
    check_choice("common", common, _DESIGN_MATRICES)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    sample, observations = read_observations(
        y_true,
        y_score,
        options,
        BigammaCurve._support,
        zero_inflated=check_flag("zero_inflated", zero_inflated),
        pool_size=pool_size,
    )
    return BigammaCurve._from_fit(BigammaFit.from_sample(sample, observations, common))
