"""The curve of two kernel estimates."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Literal, get_args

import numpy as np

from rocwise._core import smooth
from rocwise._curves.empirical_fit import EmpiricalFit, compute_cutpoint_profile, needs_binning
from rocwise._curves.smooth import ByClass, ContinuousFit, SmoothCurve, check_numeric_scores
from rocwise._data import (
    InputOptions,
    RankedSample,
    Resampling,
    Support,
    check_choice,
    check_number,
    read_column,
    read_dataset,
)
from rocwise._errors import InputError, Parameter
from rocwise._frozen import set_read_only
from rocwise._inference.fit import (
    Evaluation,
    IntervalMethod,
    MethodTable,
    compute_bca_interval,
    compute_percentile_interval,
    fit_class,
)
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import (
    THRESHOLD,
    Auc,
    OptimalCutpoint,
    PartialAuc,
    RatesAt,
    Statistic,
)
from rocwise._results import result
from rocwise._types import ColumnLike, DataSource, Direction, FloatArray, Labels, NanPolicy

type Kernel = Literal["gaussian", "epanechnikov", "biweight", "triweight"]
type BandwidthRule = Literal["polansky-baker", "altman-leger", "normal-reference"]


def _compute_unsmoothed_interval(
    evaluation: Evaluation[KernelFit], confidence: Confidence
) -> Interval:
    """A bootstrap does not measure the bias of smoothing, which the empirical curve lacks."""
    empirical = Evaluation(evaluation.fit.empirical, evaluation.statistic, evaluation.resampling)
    interval = empirical.build_family()(confidence)
    return interval._replace(value=evaluation.values, method="").extend_to_value()


def _compute_cutpoint_interval(
    evaluation: Evaluation[KernelFit], confidence: Confidence
) -> Interval:
    """The empirical curve's limits; those of the threshold also span the bootstrap's."""
    replicates = evaluation.approximate_replicates
    percentile = replicates.compute_percentile_interval(evaluation.values, confidence)
    profile = compute_cutpoint_profile(evaluation.fit.empirical, evaluation.statistic, confidence)
    is_threshold = np.arange(len(evaluation.values)) == THRESHOLD
    low, high = np.where(is_threshold, [percentile.low, percentile.high], evaluation.values)
    interval = profile._replace(value=evaluation.values, se=percentile.se).extend(low, high)
    return interval.extend_to_value().add_note(percentile.note)


_METHODS: dict[str, IntervalMethod] = {
    "unsmoothed": _compute_unsmoothed_interval,
    "bootstrap": compute_percentile_interval,
}


@fit_class
class KernelFit(ContinuousFit):
    interval_methods: ClassVar[MethodTable] = {
        Auc: {**_METHODS, "bca": compute_bca_interval},
        PartialAuc: _METHODS,
        RatesAt: _METHODS,
        OptimalCutpoint: {
            "bootstrap-unsmoothed": _compute_cutpoint_interval,
            "bootstrap": compute_percentile_interval,
        },
    }

    kernel: str
    #: None if the user gave the bandwidths.
    rule: str | None
    bandwidths: ByClass

    @property
    def config(self) -> tuple[str, str | ByClass]:
        return self.kernel, self.rule or self.bandwidths

    @cached_property
    def empirical(self) -> EmpiricalFit:
        return EmpiricalFit(sample=self.sample)

    @cached_property
    def _auc(self) -> FloatArray:
        return set_read_only(self.model.evaluate(Auc()))

    def evaluate(self, statistic: Statistic) -> FloatArray:
        # The AUC is a double sum over the scores, and every test of it needs it many times.
        return self._auc if isinstance(statistic, Auc) else super().evaluate(statistic)

    def bootstrap_approximately(
        self, statistic: OptimalCutpoint, resampling: Resampling
    ) -> FloatArray | None:
        sample = self.sample
        if not needs_binning(sample):
            return None
        if np.flatnonzero(sample.negative)[-1] < np.flatnonzero(sample.positive)[0]:
            # Between separated classes there is one bin boundary, so the threshold could not vary.
            return self.empirical.bootstrap_approximately(statistic, resampling)
        config = self.kernel, self.bandwidths
        return smooth.bootstrap_binned_cutpoint(sample, config, statistic, resampling)

    def estimate_optimism(self, replicates: FloatArray) -> FloatArray | None:
        # A rule's smoothing offsets the selection bias, and a correction would only add variance.
        return super().estimate_optimism(replicates) if self.rule is None else np.zeros(2)

    def build_model(self) -> smooth.Model:
        return smooth.fit_kernel(self.sample, (self.kernel, self.bandwidths))[0]


@result
class KernelCurve(SmoothCurve):
    """The curve of two kernel estimates of distribution functions; made by `kernel_roc`."""

    method = "kernel"
    _support: ClassVar[Support] = Support.of_function("kernel_roc", "counts")

    _fit: KernelFit

    @classmethod
    def _from_sample(
        cls,
        sample: RankedSample,
        *,
        kernel: Kernel = "gaussian",
        bandwidth: str | ByClass = "polansky-baker",
    ) -> KernelCurve:
        check_numeric_scores(sample, cls._support)
        model, bandwidths = smooth.fit_kernel(sample, (kernel, bandwidth))
        rule = bandwidth if isinstance(bandwidth, str) else None
        fit = KernelFit(sample=sample, kernel=kernel, rule=rule, bandwidths=ByClass(*bandwidths))
        vars(fit)["model"] = model
        return cls(_fit=fit, context=sample.context)

    @property
    def bandwidths(self) -> ByClass:
        """The bandwidth of each class, in the marker's units."""
        return self._fit.bandwidths

    def _get_parameters(self) -> dict[str, object]:
        rule = self._fit.rule or "given"
        return {"kernel": self._fit.kernel, "bandwidths": self.bandwidths, "bandwidth_rule": rule}


def _check_bandwidth(bandwidth: object) -> str | ByClass:
    if isinstance(bandwidth, str):
        return check_choice("bandwidth", bandwidth, get_args(BandwidthRule.__value__))
    values = np.asarray(bandwidth, dtype=object)
    if values.shape not in ((), (2,)):
        raise InputError(
            t"{Parameter('bandwidth')} must be a rule's name, a number or (h_negative, "
            t"h_positive), not {bandwidth!r}",
            parameter="bandwidth",
            value=bandwidth,
        )
    return ByClass(*(check_number("bandwidth", h, 0) for h in np.broadcast_to(values, 2)))


def kernel_roc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    kernel: Kernel = "gaussian",
    bandwidth: BandwidthRule | float | Sequence[float] = "polansky-baker",
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: None = None,
    cluster: None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> KernelCurve:
    """Smooth each class's distribution function with a kernel, and return their ROC curve.

    ``F(c) = mean(G((c - x) / h))``, with ``G`` the kernel's integral. The AUC and the cut-points
    are exact for that estimate: no grid is involved. Smoothing biases areas and rates, so their
    default intervals are the empirical curve's, widened to include the kernel estimate; a
    threshold's interval also spans the bootstrap's.

    Parameters
    ----------
    y_true, y_score, pos_label, neg_label, direction, counts, nan_policy, data
        As for `roc`. The scores must be finite numbers.
    kernel : {"gaussian", "epanechnikov", "biweight", "triweight"}
        The bandwidth is the Gaussian's standard deviation, and half the support of the others.
    bandwidth : {"polansky-baker", "altman-leger", "normal-reference"}, float or pair of floats
        A rule applied to each class, one bandwidth for both, or ``(h_negative, h_positive)``.
    sample_weight, cluster
        Not supported: the rules assume independent, equally weighted subjects.

    Returns
    -------
    KernelCurve

    Raises
    ------
    FitError
        If a class has fewer than two distinct scores.

    References
    ----------
    Polansky & Baker (2000), Journal of Statistical Computation and Simulation 65.
    Altman & Léger (1995), Journal of Statistical Planning and Inference 46.

    Examples
    --------
    >>> import rocwise as rw
    >>> curve = rw.kernel_roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
    >>> round(curve.auc, 4), round(curve.cutpoint().threshold, 2)
    (0.706, 63.54)
    """
    check_choice("kernel", kernel, get_args(Kernel.__value__))
    rule_or_values = _check_bandwidth(bandwidth)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    dataset = read_dataset(
        y_true, [read_column("y_score", y_score, data)], options, KernelCurve._support
    )
    return KernelCurve._from_sample(dataset.rank(), kernel=kernel, bandwidth=rule_or_values)
