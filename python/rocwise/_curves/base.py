"""The public interface of every ROC curve."""

import copy
from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from typing import ClassVar, Literal, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

import rocwise
from rocwise._curves.auc_test import AucTest, run_auc_test
from rocwise._curves.band import Band, compute_band
from rocwise._curves.cutpoints import build_cutpoint, build_cutpoint_estimate, describe_costs
from rocwise._curves.guarantee import apply_guarantee
from rocwise._curves.options import (
    AucMethod,
    CutpointMethod,
    PartialAucMethod,
    RateMethod,
    RateOptions,
)
from rocwise._curves.plot_options import Axes, RocPlotOptions
from rocwise._curves.precision import (
    PRECISION_CRITERIA,
    PrecisionCriterion,
    PrecisionCurve,
    resolve_precision_criterion,
)
from rocwise._data import (
    RankedSample,
    Resampling,
    check_choice,
    check_flag,
    check_number,
    check_rates,
)
from rocwise._display import Summary, format_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.fit import Evaluation, Fit
from rocwise._inference.hypothesis import Hypothesis
from rocwise._inference.interval import Interval, join_notes
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import (
    AUC,
    CRITERIA,
    Axis,
    Criterion,
    OptimalCutpoint,
    PartialAuc,
    RatesAt,
    Statistic,
)
from rocwise._results import Cutpoint, CutpointEstimate, Estimate, Estimates, Result, Table, result
from rocwise._tables.options import TableMethod, TableOptions
from rocwise._tables.score_intervals import (
    IntervalTable,
    Threshold,
    read_thresholds,
    tabulate_score_intervals,
)
from rocwise._tables.table import DiagnosticTable
from rocwise._tables.thresholds import build_range_table
from rocwise._types import Array, FloatArray, Progress, RandomState

type _Rates = Sequence[float] | Array


@result
class Curve(Result):
    """A ROC curve. Each statistic is cheap to compute, and its ``_ci`` form adds an interval.

    Resampling is stratified by class, and draws whole clusters if there are any.
    """

    #: The kind of curve.
    method: ClassVar[str]

    _fit: Fit

    @property
    def _ranked(self) -> RankedSample | None:
        return self._fit.sample

    @property
    def _marker_name(self) -> object:
        return None if self._ranked is None else self._ranked.name

    @property
    def fpr(self) -> FloatArray:
        """False-positive rates, ascending from 0 to 1."""
        return self._fit.fpr

    @property
    def tpr(self) -> FloatArray:
        """The sensitivity at each of `fpr`."""
        return self._fit.tpr

    @property
    def thresholds(self) -> Array:
        """The threshold at each of `fpr`, in the marker's units."""
        return self._fit.thresholds

    @cached_property
    def auc(self) -> float:
        """The area under the curve."""
        return float(self._fit.evaluate(AUC)[0])

    def _compute_interval(
        self,
        statistic: Statistic,
        method: str | None,
        confidence: Confidence,
        resampling: Resampling,
    ) -> Interval:
        return Evaluation(self._fit, statistic, resampling).build_family(method)(confidence)

    def auc_ci(
        self,
        *,
        method: AucMethod | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: RandomState = None,
        progress: Progress = False,
    ) -> Estimate:
        """Return the area under the curve with its interval.

        Parameters
        ----------
        method : str, optional
            For an empirical curve ``"adjusted-score"`` (default), ``"newcombe"``, ``"delong"``,
            ``"delong-logit"`` or ``"hanley-mcneil"``. For a parametric model ``"delta-probit"``
            (default), ``"delta-logit"`` or ``"delta"``, and for a proper fit also
            ``"profile-likelihood"``. For a kernel curve ``"unsmoothed"`` (default). For any curve
            ``"bootstrap"`` (percentile) or ``"bca"``.
        confidence_level : float
            Between 0 and 1.
        n_resamples : int
            The number of resamples, for a method that draws any.
        rng : int or numpy.random.Generator, optional
            The seed of the resamples.
        progress : bool or callable
            ``True`` prints progress to standard error. A function is called with the number of
            resamples done and their total.
        """
        confidence = Confidence.from_level(confidence_level)
        resampling = Resampling.create(n_resamples, rng, progress)
        interval = self._compute_interval(AUC, method, confidence, resampling).select(0)
        return interval.to_estimate("AUC", confidence, self.context)

    def test_auc(
        self,
        null_value: float = 0.5,
        alternative: Literal["two-sided", "greater", "less"] = "two-sided",
        method: AucMethod | Literal["mann-whitney"] | None = None,
        *,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: RandomState = None,
        progress: Progress = False,
    ) -> AucTest:
        """Test whether the area under the curve equals `null_value`.

        The test inverts `auc_ci`: the two-sided p-value is below ``1 - confidence_level`` exactly
        when that interval excludes `null_value`.

        Parameters
        ----------
        null_value : float
            The AUC under the null hypothesis, strictly between 0 and 1.
        alternative : {"two-sided", "greater", "less"}
            ``"greater"`` means that the true AUC exceeds `null_value`.
        method : str, optional
            A method of `auc_ci`, or ``"mann-whitney"``: the rank-sum test that both classes have
            one distribution, on the observed scores.
        confidence_level, n_resamples, rng, progress
            As for `auc_ci`.

        Examples
        --------
        >>> import rocwise as rw
        >>> curve = rw.roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])
        >>> round(curve.test_auc(method="mann-whitney").pvalue, 4)
        0.0571
        """
        null_value = check_number("null_value", null_value, 0, 1)
        evaluation = Evaluation(self._fit, AUC, Resampling.create(n_resamples, rng, progress))
        hypothesis = Hypothesis.create_one_sample(alternative, null_value, confidence_level)
        return run_auc_test(evaluation, method, hypothesis, self.context)

    def partial_auc(
        self,
        *,
        fpr: ArrayLike | None = None,
        tpr: ArrayLike | None = None,
        standardize: bool = False,
    ) -> float:
        """Return the area over a range of false-positive rates, or of sensitivities.

        Parameters
        ----------
        fpr, tpr : (low, high)
            Give one. Over `tpr`, the area is the integral of the specificity.
        standardize : bool
            Rescale so that the diagonal gives 0.5 and a perfect marker 1 (McClish 1989).
        """
        statistic = PartialAuc.create(fpr, tpr)
        area = float(self._fit.evaluate(statistic)[0])
        return statistic.standardize(area) if check_flag("standardize", standardize) else area

    def partial_auc_ci(
        self,
        *,
        fpr: ArrayLike | None = None,
        tpr: ArrayLike | None = None,
        standardize: bool = False,
        method: PartialAucMethod | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: RandomState = None,
        progress: Progress = False,
    ) -> Estimate:
        """Return `partial_auc` with its interval.

        Parameters
        ----------
        fpr, tpr, standardize
            As for `partial_auc`.
        method : str, optional
            For an empirical curve ``"adjusted-profile"`` (default). For other curves the methods
            of `auc_ci` except ``"bca"``; a proper fit defaults to ``"profile-likelihood"``, and
            another rating fit with fewer than 50 subjects in a class to ``"delta-adjusted"``. For
            any curve ``"bootstrap"`` (percentile).
        confidence_level, n_resamples, rng, progress
            As for `auc_ci`.
        """
        statistic, confidence = PartialAuc.create(fpr, tpr), Confidence.from_level(confidence_level)
        resampling = Resampling.create(n_resamples, rng, progress)
        standardize = check_flag("standardize", standardize)
        interval = self._compute_interval(statistic, method, confidence, resampling).select(0)
        if standardize:
            interval = statistic.standardize_interval(interval)
        name = "standardised partial AUC" if standardize else "partial AUC"
        return interval.to_estimate(name, confidence, self.context)

    @overload
    def sensitivity_at(self, specificity: float) -> float: ...
    @overload
    def sensitivity_at(self, specificity: _Rates) -> FloatArray: ...
    def sensitivity_at(self, specificity: float | _Rates) -> float | FloatArray:
        """Return the sensitivity at one specificity, or an array for an array.

        An empirical curve is interpolated along its segments; on a vertical one the top counts.

        Parameters
        ----------
        specificity : float or array
            Between 0 and 1.
        """
        return self._evaluate_rates("specificity", specificity)

    @overload
    def specificity_at(self, sensitivity: float) -> float: ...
    @overload
    def specificity_at(self, sensitivity: _Rates) -> FloatArray: ...
    def specificity_at(self, sensitivity: float | _Rates) -> float | FloatArray:
        """Return the specificity at one sensitivity or several; see `sensitivity_at`.

        Parameters
        ----------
        sensitivity : float or array
            Between 0 and 1.
        """
        return self._evaluate_rates("sensitivity", sensitivity)

    def _evaluate_rates(self, axis: Axis, values: float | _Rates) -> float | FloatArray:
        targets = check_rates(axis, values)
        rates = self._fit.evaluate(RatesAt.from_array(axis, targets)).reshape(targets.shape)
        return rates if targets.ndim else float(rates)

    @overload
    def sensitivity_at_ci(self, specificity: float, **options: Unpack[RateOptions]) -> Estimate: ...
    @overload
    def sensitivity_at_ci(
        self, specificity: _Rates, **options: Unpack[RateOptions]
    ) -> Estimates: ...
    def sensitivity_at_ci(
        self,
        specificity: float | _Rates,
        *,
        method: RateMethod | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: RandomState = None,
        progress: Progress = False,
    ) -> Estimate | Estimates:
        """Return `sensitivity_at` with its interval: an `Estimate`, or `Estimates` for an array.

        The interval allows for the error in estimating the threshold as well.

        Parameters
        ----------
        specificity : float or array
            Between 0 and 1.
        method : str, optional
            For an empirical curve ``"profile"`` (default; it has no ``se``). For other curves the
            methods of `partial_auc_ci`. For any curve ``"bootstrap"`` (percentile).
        confidence_level, n_resamples, rng, progress
            As for `auc_ci`.
        """
        resampling = Resampling.create(n_resamples, rng, progress)
        return self._estimate_rates(
            "specificity", specificity, method, confidence_level, resampling
        )

    @overload
    def specificity_at_ci(self, sensitivity: float, **options: Unpack[RateOptions]) -> Estimate: ...
    @overload
    def specificity_at_ci(
        self, sensitivity: _Rates, **options: Unpack[RateOptions]
    ) -> Estimates: ...
    def specificity_at_ci(
        self,
        sensitivity: float | _Rates,
        *,
        method: RateMethod | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: RandomState = None,
        progress: Progress = False,
    ) -> Estimate | Estimates:
        """Return `specificity_at` with its interval.

        Parameters
        ----------
        sensitivity : float or array
            Between 0 and 1.
        method, confidence_level, n_resamples, rng, progress
            As for `sensitivity_at_ci`.
        """
        resampling = Resampling.create(n_resamples, rng, progress)
        return self._estimate_rates(
            "sensitivity", sensitivity, method, confidence_level, resampling
        )

    def _estimate_rates(
        self,
        axis: Axis,
        values: float | _Rates,
        method: str | None,
        confidence_level: float,
        resampling: Resampling,
    ) -> Estimate | Estimates:
        targets, confidence = check_rates(axis, values), Confidence.from_level(confidence_level)
        if targets.size == 0:
            raise InputError(
                t"{Parameter(axis)} is empty", parameter=axis, hint="give at least one rate"
            )
        statistic = RatesAt.from_array(axis, targets)
        interval = self._compute_interval(statistic, method, confidence, resampling)
        value, low, high = (np.reshape(array, targets.shape).copy() for array in interval[:3])
        estimates = Estimates(
            at=targets,
            value=value,
            low=low,
            high=high,
            se=None if np.isnan(interval.se).all() else np.reshape(interval.se, targets.shape),
            confidence_level=confidence.level,
            method=interval.method,
            note=interval.note,
            _name=statistic.other_axis,
            _at_name=axis,
            context=self.context,
        )
        return estimates if targets.ndim else estimates[0]

    def tabulate_precision_recall(self, *, prevalence: float | None = None) -> Table:
        """Return the precision-recall curve: ``threshold``, ``precision`` and ``recall``.

        Parameters
        ----------
        prevalence : float, optional
            The proportion of the population with the condition; by default the sample's.
        """
        return PrecisionCurve.create(self._fit, prevalence).tabulate(self.context)

    def cutpoint(
        self,
        criterion: Criterion | PrecisionCriterion = "youden",
        *,
        cost_fn: float = 1,
        cost_fp: float = 1,
        prevalence: float | None = None,
        at_least: float | None = None,
        beta: float = 1,
        confidence_level: float | None = None,
    ) -> Cutpoint:
        """Return the best threshold.

        Of equally good empirical thresholds, those with the greatest Youden index count, and of
        these the middle one, or the more sensitive of the middle two. ``ties`` lists them all.

        Parameters
        ----------
        criterion : str
            ``"youden"``: the greatest Se + Sp - 1 or, with costs, the least expected cost.
            ``"closest"``: nearest to the corner (0, 1). ``"symmetry"``: the least ``|Se - Sp|``.
            ``"maximin"``: the greatest min(Se, Sp). ``"product"``: the greatest Se Sp.
            ``"min-sensitivity"``: the greatest Sp with Se >= `at_least`, and
            ``"min-specificity"`` the reverse. ``"f-score"``: the greatest F-score.
            ``"min-precision"``: the greatest Se with a precision >= `at_least`.
        cost_fn, cost_fp, prevalence : float
            For ``"youden"``: the cost of a false negative and of a false positive, and the
            proportion of the population with the condition. Unequal costs require `prevalence`.
            The F-score and the precision use `prevalence` too, or else the sample's.
        at_least : float
            For the ``"min-"`` criteria. By itself it holds in this sample, and fails in the
            population about half of the time.
        beta : float
            For ``"f-score"``: how many times as important as the precision the sensitivity is.
        confidence_level : float, optional
            Make `at_least` hold in the population with this probability, whatever the
            distribution. The subjects must be independent, unweighted, and not those on which the
            score was trained.
        """
        check_choice("criterion", criterion, (*CRITERIA, *PRECISION_CRITERIA))
        is_by_precision = criterion in PRECISION_CRITERIA
        unused = {
            "beta": beta != 1 and criterion != "f-score",
            "cost_fn": is_by_precision and cost_fn != 1,
            "cost_fp": is_by_precision and cost_fp != 1,
            "confidence_level": is_by_precision and confidence_level is not None,
        }
        for name in filter(unused.get, unused):
            raise InputError(
                t"{Parameter(name)} does not apply to {Parameter('criterion', criterion)}",
                parameter=name,
            )
        if criterion == "f-score" or criterion == "min-precision":
            curve = PrecisionCurve.create(self._fit, prevalence)
            statistic, note = resolve_precision_criterion(curve, criterion, beta, at_least)
            cutpoint = build_cutpoint(self._fit, statistic, self.method, "", self.context)
            return copy.replace(cutpoint, criterion=criterion, note=join_notes(note, cutpoint.note))
        statistic = OptimalCutpoint.create(criterion, cost_fn, cost_fp, prevalence, at_least)
        costs = describe_costs(cost_fn, cost_fp, prevalence)
        if confidence_level is None:
            return build_cutpoint(self._fit, statistic, self.method, costs, self.context)
        statistic, note = apply_guarantee(self._fit, statistic, confidence_level)
        cutpoint = build_cutpoint(self._fit, statistic, self.method, costs, self.context)
        return copy.replace(cutpoint, note=join_notes(note, cutpoint.note))

    def cutpoint_ci(
        self,
        criterion: Criterion = "youden",
        *,
        cost_fn: float = 1,
        cost_fp: float = 1,
        prevalence: float | None = None,
        at_least: float | None = None,
        method: CutpointMethod | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: RandomState = None,
        progress: Progress = False,
    ) -> CutpointEstimate:
        """Return `cutpoint` with intervals for the threshold and for its accuracy.

        A bootstrap selects the threshold again in each resample. It gives ``expected_accuracy``,
        the rates to expect at the reported threshold in new subjects, and ``out_of_bag``.

        Parameters
        ----------
        criterion, cost_fn, cost_fp, prevalence, at_least
            As for `cutpoint`, without ``"f-score"`` and ``"min-precision"``.
        method : str, optional
            For an empirical curve ``"profile"`` (default), which tests each threshold for being
            the best; it resamples only for ``se`` and those two. For a binormal or bigamma
            model ``"delta-logit"`` (default), ``"delta-probit"`` or ``"delta"``. For a kernel curve
            ``"bootstrap-unsmoothed"`` and for ratings ``"bootstrap-score"`` (defaults). For any
            curve ``"bootstrap"`` (percentile).
        confidence_level, n_resamples, rng, progress
            As for `auc_ci`.
        """
        statistic = OptimalCutpoint.create(criterion, cost_fn, cost_fp, prevalence, at_least)
        evaluation = Evaluation(self._fit, statistic, Resampling.create(n_resamples, rng, progress))
        confidence = Confidence.from_level(confidence_level)
        interval = evaluation.build_family(method)(confidence)
        cutpoint = self.cutpoint(
            criterion, cost_fn=cost_fn, cost_fp=cost_fp, prevalence=prevalence, at_least=at_least
        )
        return build_cutpoint_estimate(
            self._fit, cutpoint, interval, confidence, evaluation.out_of_bag, evaluation.optimism
        )

    def _require_sample(self) -> RankedSample:
        if self._ranked is None:
            raise InputError(
                f"this {self.method} curve has no observed scores to count at a threshold",
                parameter="threshold",
                hint="for the curve's own sensitivity and specificity, call rates(threshold)",
            )
        return self._ranked

    def _prepare_threshold(self, threshold: Threshold) -> Threshold:
        """The threshold at which the sample's counts are known."""
        return threshold

    def _build_table(self, positive_indices: range, options: TableOptions) -> DiagnosticTable:
        """The table of the test that is positive for the unique scores at `positive_indices`."""
        return build_range_table(self._require_sample(), positive_indices, options)

    def at(
        self,
        threshold: object,
        inclusive: bool = False,
        *,
        prevalence: float | None = None,
        method: TableMethod | None = None,
        confidence_level: float = 0.95,
    ) -> DiagnosticTable:
        """Return the 2x2 table at a threshold. A fitted curve also counts its observed rows.

        Parameters
        ----------
        threshold : number, category or Estimate
            In the marker's units.
        inclusive : bool
            Whether a score equal to `threshold` is positive, as in the rule "11 or more".
        prevalence, method, confidence_level
            As for `diagnostic_table`.

        Examples
        --------
        >>> import rocwise as rw
        >>> curve = rw.roc([0, 0, 1, 1], [9, 10, 11, 12])
        >>> curve.at(11).tp, curve.at(11, inclusive=True).tp
        (1, 2)
        """
        sample = self._require_sample()
        options = TableOptions.create(prevalence, method, confidence_level)
        value = threshold.value if isinstance(threshold, Estimate) else threshold
        rule = self._prepare_threshold(Threshold(value, check_flag("inclusive", inclusive)))
        point = sample.find_point(rule.value, inclusive=rule.inclusive)
        table = self._build_table(range(point, len(sample.values)), options)
        return copy.replace(table, threshold=rule.value, inclusive=rule.inclusive)

    def tabulate_intervals(
        self,
        thresholds: Sequence[Hashable] | Array,
        inclusive: bool | Sequence[bool] = False,
        *,
        method: TableMethod | None = None,
        confidence_level: float = 0.95,
    ) -> IntervalTable:
        """Return the likelihood ratio of each interval of scores, such as a grey zone.

        Parameters
        ----------
        thresholds : list of numbers or categories
            Up to 1,000 boundaries, ascending, in the marker's units.
        inclusive : bool, or one for each threshold
            As for `at`: whether a score equal to a threshold joins the interval on its positive
            side.
        method, confidence_level
            As for `diagnostic_table`.

        Returns
        -------
        Table
            ``interval``, ``n_positive``, ``n_negative``, ``likelihood_ratio``, ``low``, ``high``
            and ``method``, from the lowest scores to the highest.

        Examples
        --------
        >>> import rocwise as rw
        >>> curve = rw.roc([0, 0, 0, 1, 1, 1], [1, 5, 9] * 2, counts=[50, 30, 20, 10, 30, 60])
        >>> curve.tabulate_intervals([3, 8]).likelihood_ratio.round(2).tolist()
        [0.2, 1.0, 3.0]
        """
        options = TableOptions.create(None, method, confidence_level)
        rules = list(map(self._prepare_threshold, read_thresholds(thresholds, inclusive)))
        build_table = partial(self._build_table, options=options)
        return tabulate_score_intervals(self._require_sample(), rules, build_table)

    def band(
        self,
        *,
        simultaneous: bool = False,
        fpr: ArrayLike | None = None,
        method: RateMethod | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: RandomState = None,
        progress: Progress = False,
    ) -> Band:
        """Return a confidence band for the sensitivity, with ``fpr``, ``low`` and ``high``.

        Parameters
        ----------
        simultaneous : bool
            Cover the whole curve at once, not each point by itself.
        fpr : array, optional
            The false-positive rates; by default 0, 0.01, ..., 1.
        method, confidence_level, n_resamples, rng, progress
            As for `sensitivity_at_ci`.

        Examples
        --------
        >>> import rocwise as rw
        >>> curve = rw.roc("nodes", "acid_phosphatase", data=rw.datasets.prostate())
        >>> band = curve.band(simultaneous=True)
        >>> bool((band.low <= band.tpr).all() and (band.tpr <= band.high).all())
        True
        """
        return compute_band(
            self._fit,
            fpr,
            method,
            Confidence.from_level(confidence_level),
            Resampling.create(n_resamples, rng, progress),
            self.context,
            simultaneous=check_flag("simultaneous", simultaneous),
        )

    def plot(self, ax: Axes | None = None, **options: Unpack[RocPlotOptions]) -> Axes:
        """Draw the curve on matplotlib axes and return them; see `rocwise.plot_roc`."""
        # Plots are a higher layer, so they are reached through the lazy public namespace.
        return rocwise.plot_roc(self, ax=ax, **options)

    def _get_parameters(self) -> dict[str, object]:
        """What a kind of curve adds to its summary and its dictionary."""
        return {}

    def _get_public_values(self) -> dict[str, object]:
        points = {"fpr": self.fpr, "tpr": self.tpr, "thresholds": self.thresholds}
        return {"method": self.method, "auc": self.auc, **self._get_parameters(), **points}

    def _build_summary(self) -> Summary:
        def format_parameter(value: object) -> str:
            if isinstance(value, tuple | list | np.ndarray):
                return ", ".join(map(format_number, value))
            return format_number(value)

        name = self._marker_name
        title = f"{self.method.capitalize()} ROC curve" + ("" if name is None else f" of {name}")
        rows = [(key, format_parameter(value)) for key, value in self._get_parameters().items()]
        return Summary(title, [("AUC", format_number(self.auc)), *rows])
