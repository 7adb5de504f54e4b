"""The binormal curve of continuous scores."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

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
from rocwise._display import Summary, format_number
from rocwise._errors import FitError, Function, InputError, Parameter
from rocwise._inference.fit import (
    fit_class,
)
from rocwise._inference.parameters import ParameterEstimate
from rocwise._results import result
from rocwise._types import ColumnLike, DataSource, Direction, FloatArray, Labels, NanPolicy

#: Royston's approximation of the Shapiro-Wilk p-value is valid up to this sample size.
_MAX_SHAPIRO_SIZE = 5000

#: The means, the standard deviations and the transform.
type _Parameters = tuple[Sequence[float], Sequence[float], Sequence[float] | None]


class ShapiroWilk(NamedTuple):
    """W and its p-value; NaN for fewer than three subjects."""

    statistic: float
    pvalue: float


class Normality(NamedTuple):
    """The test of each class."""

    negative: ShapiroWilk
    positive: ShapiroWilk


@fit_class
class BinormalFit(ParametricFit):
    equal_variance: bool
    transform: str | None
    #: Of the oriented, transformed scores.
    means: ByClass
    sds: ByClass
    #: The transform's exponent, the score that it maps to 0, and the sign.
    power: tuple[float, ...] | None

    @classmethod
    def from_sample(
        cls,
        sample: RankedSample,
        observations: Observations | None = None,
        *,
        equal_variance: bool = False,
        transform: str | None = None,
    ) -> BinormalFit:
        observations = observations or Observations.from_sample(sample)
        family, covariance = (equal_variance, transform, sample.sign), None
        if observations.sides is None:
            means, sds, power = smooth.fit_binormal(observations.sample, family)
        else:
            _check_transform(transform, observations)
            locations, log_sds, covariance, power = fit_likelihood(observations, family)
            means, sds = locations.tolist(), np.exp(log_sds).tolist()
        return cls(
            sample=sample,
            observations=observations,
            likelihood_covariance=covariance,
            equal_variance=equal_variance,
            transform=transform,
            means=ByClass(*means),
            sds=ByClass(*sds),
            power=tuple(power) if power else None,
        )

    @property
    def family(self) -> tuple[bool, str | None, float]:
        return self.equal_variance, self.transform, self.sign

    @property
    def a(self) -> float:
        return (self.means.positive - self.means.negative) / self.sds.positive

    @property
    def b(self) -> float:
        return self.sds.negative / self.sds.positive

    @property
    def _exponent(self) -> float:
        return self.power[0] if self.power else 0.0

    def build_continuous_model(self) -> smooth.Model:
        return smooth.build_binormal(self.means, self.sds, self.power)

    @cached_property
    def _exponent_variance(self) -> float:
        return smooth.compute_exponent_variance(
            self.observations.sample, self.family, self._exponent
        )

    @cached_property
    def _refit_cache(self) -> dict[float, _Parameters]:
        """Each refit is a pass over the data, and every interval needs the same few."""
        return {0.0: (self.means, self.sds, self.power)}

    def _refit(self, offset: float) -> _Parameters:
        """The fit with `offset` added to the exponent; the offset is halved until there is one."""
        if offset not in self._refit_cache:
            try:
                parameters = smooth.fit_binormal(
                    self.observations.sample, self.family, self._exponent + offset
                )
                self._refit_cache[offset] = parameters
            except FitError:
                self._refit_cache[offset] = self._refit(offset / 2)
        return self._refit_cache[offset]

    def estimate_continuous_parameters(self) -> ParameterEstimate:
        """Offsets of the means (in SDs), of the log SDs and, last, of the Box-Cox exponent.

        The first two are measured from the best fit at each exponent, which makes all independent.
        """
        context = self.observations.sample.context
        sizes = np.array([context.n_negative, context.n_positive], dtype=np.float64)
        sd_dfs = [sizes.sum() - 2] if self.equal_variance else sizes - 1
        variances = [*(1 / sizes), *(0.5 / df for df in sd_dfs)]
        if self.transform == "boxcox":
            variances.append(self._exponent_variance)
        covariance = np.diag(variances)
        if self.likelihood_covariance is not None:
            order = [0, 2, 1, 3][: len(variances)]
            covariance = self.likelihood_covariance[np.ix_(order, order)]

        def build_model(offsets: FloatArray) -> smooth.Model:
            means, sds, power = self._refit(float(offsets[2 + len(sd_dfs) :].sum()))
            sd_factors = np.exp(offsets[2 : 2 + len(sd_dfs)])
            return smooth.build_binormal(
                list(means + offsets[:2] * sds), list(sd_factors * sds), power
            )

        return ParameterEstimate(
            np.zeros(len(variances)),
            covariance,
            build_model,
            contrast_count=len(sd_dfs),
            threshold_df=self.threshold_df,
            threshold_sign=self.sign if self.power else 0.0,
        )

    def test_normality(self, counts: FloatArray) -> ShapiroWilk:
        """For the class with these `counts` at the unique scores."""
        from scipy import special, stats

        cumulative_counts = np.cumsum(counts)
        size = int(cumulative_counts[-1])
        if size < 3 or self.observations.sides is not None:
            return ShapiroWilk(math.nan, math.nan)
        ranks = np.random.default_rng(0).choice(size, min(size, _MAX_SHAPIRO_SIZE), replace=False)
        values = self.observations.sample.values
        scores = self.sign * values[np.searchsorted(cumulative_counts, ranks, "right")]
        if self.power:
            scores[:] = special.boxcox(scores / self.power[1], self.power[0])
        if np.ptp(scores) == 0:
            return ShapiroWilk(math.nan, math.nan)
        test = stats.shapiro((scores - scores[0]) / np.ptp(scores))
        return ShapiroWilk(float(test.statistic), float(test.pvalue))


def _check_transform(transform: str | None, observations: Observations) -> None:
    if transform is not None and observations.pool_sizes is not None:
        raise InputError(
            t"{Parameter('transform', transform)} does not support {Parameter('pool_size')}: the "
            t"transform of a pool's mean is not the mean of its transformed specimens",
            parameter="transform",
            value=transform,
            hint=t"use {Function('bigamma_roc')} for skewed scores",
        )
    if transform == "boxcox":
        raise InputError(
            t"{Parameter('transform', 'boxcox')} does not support scores beyond a detection limit",
            parameter="transform",
            value=transform,
            hint=t"use {Parameter('transform', 'log')} or {Function('bigamma_roc')}",
        )


@result
class BinormalCurve(ParametricCurve):
    """The curve ``ROC(p) = Phi(a + b Phi^-1(p))``; made by `binormal_roc`."""

    method = "binormal"
    _support: ClassVar[Support] = Support.of_function("binormal_roc", "counts", "censored")

    _fit: BinormalFit

    @classmethod
    def _from_sample(
        cls, sample: RankedSample, *, equal_variance: bool = False, transform: str | None = None
    ) -> BinormalCurve:
        check_numeric_scores(sample, cls._support)
        fit = BinormalFit.from_sample(sample, equal_variance=equal_variance, transform=transform)
        return cls._from_fit(fit)

    @property
    def means(self) -> ByClass:
        """The mean of each class's normal distribution, so after any transform."""
        offset, factor = self._get_scale()
        return ByClass(*(offset + factor * self._fit.sign * mean for mean in self._fit.means))

    @property
    def sds(self) -> ByClass:
        """The standard deviation of each class's normal distribution."""
        return ByClass(*(self._get_scale()[1] * sd for sd in self._fit.sds))

    def _get_scale(self) -> tuple[float, float]:
        """The offset and the factor that undo the fit's division by a reference score."""
        if not self._fit.power:
            return 0.0, 1.0
        from scipy import special

        exponent, reference, _ = self._fit.power
        return float(special.boxcox(reference, exponent)), float(np.power(reference, exponent))

    @property
    def a(self) -> float:
        """The distance between the means, in standard deviations of the positive class."""
        return self._fit.a

    @property
    def b(self) -> float:
        """The standard deviation of the negative class over that of the positive."""
        return self._fit.b

    @property
    def boxcox_lambda(self) -> float | None:
        """The transform's exponent: 0 for the logarithm, and None without a transform."""
        return self._fit.power[0] if self._fit.power else None

    @cached_property
    def normality(self) -> Normality:
        """Shapiro-Wilk tests of the scores as modelled, so after any transform.

        A class of more than 5,000 is tested on a fixed random sample of that size. Censored and
        pooled scores are not tested, and give NaN.
        """
        sample = self._fit.observations.sample
        return Normality(*map(self._fit.test_normality, (sample.negative, sample.positive)))

    def _get_parameters(self) -> dict[str, object]:
        parameters: dict[str, object] = {
            "a": self.a,
            "b": self.b,
            "equal_variance": self._fit.equal_variance,
            **super()._get_parameters(),
        }
        if self._fit.transform is None:
            return parameters
        return parameters | {"transform": self._fit.transform, "boxcox_lambda": self.boxcox_lambda}

    def _get_public_values(self) -> dict[str, object]:
        return super()._get_public_values() | {"normality": self.normality}

    def _build_summary(self) -> Summary:
        summary = super()._build_summary()
        if self._fit.observations.sides is not None:
            return summary
        tests = [
            (
                f"Shapiro-Wilk, {name}",
                f"W = {format_number(test.statistic)}, p = {format_number(test.pvalue)}",
            )
            for name, test in self.normality._asdict().items()
        ]
        is_subsampled = max(self.n_negative or 0, self.n_positive or 0) > _MAX_SHAPIRO_SIZE
        notes = [
            f"Shapiro-Wilk tests use at most {_MAX_SHAPIRO_SIZE} subjects a class"
        ] * is_subsampled
        return summary._replace(rows=[*summary.rows, *tests], notes=notes)


def binormal_roc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    equal_variance: bool = False,
    transform: Literal["log", "boxcox"] | None = None,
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
) -> BinormalCurve:
    """Fit a normal distribution to each class, and return their ROC curve.

    With the class means and standard deviations, ``a = (m1 - m0) / s1``, ``b = s0 / s1`` and
    ``AUC = Phi(a / sqrt(1 + b^2))``. Intervals are by the delta method by default.

    Parameters
    ----------
    y_true, y_score, pos_label, neg_label, direction, counts, nan_policy, data
        As for `roc`. The scores must be finite numbers. `CensoredScores` are fitted by
        censored maximum likelihood, without a transform or with ``"log"``.
    equal_variance : bool
        Pool the two variances, so that ``b = 1``.
    transform : {None, "log", "boxcox"}
        Model the logarithm of positive scores, or the power of them that is most nearly normal in
        both classes. Thresholds stay in the marker's units, and intervals allow for the
        estimated power.
    zero_inflated : bool
        Give each class a probability of exactly 0, and fit the distributions to the other scores.
    pool_size : int or column, optional
        The number of specimens of one class whose mean each score is. The curve is that of single
        specimens, if the assay's own error is negligible.
    sample_weight, cluster
        Not supported: the model assumes independent, equally weighted subjects.

    Returns
    -------
    BinormalCurve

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
    >>> curve = rw.binormal_roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> round(curve.auc, 4), round(curve.cutpoint().threshold, 2)
    (0.6428, 63.72)
    """
    equal_variance = check_flag("equal_variance", equal_variance)
    check_choice("transform", transform, (None, "log", "boxcox"))
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    sample, observations = read_observations(
        y_true,
        y_score,
        options,
        BinormalCurve._support,
        zero_inflated=check_flag("zero_inflated", zero_inflated),
        pool_size=pool_size,
    )
    fit = BinormalFit.from_sample(
        sample, observations, equal_variance=equal_variance, transform=transform
    )
    return BinormalCurve._from_fit(fit)
