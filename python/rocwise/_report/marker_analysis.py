"""The analysis of one marker on one set of rows."""

import copy
import math
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

from rocwise._curves.base import Curve
from rocwise._curves.binormal import BinormalCurve
from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.guarantee import apply_guarantee
from rocwise._curves.ordinal import OrdinalCurve
from rocwise._display import format_number
from rocwise._errors import FitError, InputError, Parameter
from rocwise._inference.hypothesis import Hypothesis, invert_interval
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._inference.statistics import OptimalCutpoint
from rocwise._plot.cutpoints import format_rule
from rocwise._report.config import MarkerConfig, ReportConfig
from rocwise._report.curve_kinds import fit_curve, format_note
from rocwise._report.details import analyze_indeterminate, analyze_zones, compute_class_quartiles
from rocwise._report.formatting import join_items
from rocwise._report.results import MarkerReport
from rocwise._report.rules import Rule
from rocwise._report.study import Study
from rocwise._results import CutpointEstimate, Estimate
from rocwise._tables.score_intervals import Threshold
from rocwise._tables.table import DiagnosticTable
from rocwise._types import Progress

#: A model whose test of fit has a smaller p-value gets a note.
_FIT_SIGNIFICANCE_LEVEL = 0.05
_MAX_LISTED_TIES = 5


def analyze_marker(
    study: Study,
    marker: MarkerConfig,
    empirical: EmpiricalCurve,
    config: ReportConfig,
    progress: Progress,
) -> MarkerReport:
    curve = fit_curve(marker.kind, empirical, study.get_input_options(marker.direction).features)
    threshold, cutpoint, notes = marker.threshold, None, list(marker.notes)
    ties: tuple[Hashable, ...] = ()
    if threshold is None:
        at_least, guarantee_note = _apply_guarantee(curve, config)
        optimum = curve.cutpoint(config.criterion, at_least=at_least)
        threshold, ties = Threshold(optimum.threshold), optimum.ties
        notes += filter(None, [guarantee_note])
        if (sample := empirical._fit.sample).is_inside_censored_block(optimum.threshold):
            threshold, ties = Threshold(sample.clip_threshold(optimum.threshold)), ()
            notes.append(
                f"the model's best cut-point, {format_number(optimum.threshold)}, lies beyond a "
                "detection limit, so the reported rule and its table are at that limit"
            )
        try:
            cutpoint = _estimate_cutpoint(curve, at_least, config, progress)
        except FitError as error:
            notes.append(f"the cut-point has no interval: {format_note(error)}")
    table = config.tabulate(empirical, threshold)
    auc, pvalue = _test_auc(marker, curve, table, config)
    notes += _diagnose_marker(marker, empirical, curve, table)
    if len(ties) > 1:
        notes.append(_describe_ties(curve, [tie for tie in ties if tie != threshold.value]))
    sample = empirical._fit.sample
    return MarkerReport(
        name=marker.name,
        kind=marker.kind,
        curve=curve,
        auc=auc,
        pvalue=None if marker.is_in_sample else pvalue,
        threshold=threshold.value,
        inclusive=threshold.inclusive,
        ties=ties,
        threshold_source=marker.threshold_source,
        call=_format_call(marker, curve, threshold),
        cutpoint=cutpoint,
        table=table,
        quartiles=None if marker.kind == "binary" else compute_class_quartiles(sample),
        zones=marker.zones and analyze_zones(empirical, marker.zones, config),
        indeterminate=analyze_indeterminate(study, marker, threshold, config),
        notes=tuple(notes),
        _empirical=empirical,
        _is_in_sample=marker.is_in_sample,
        context=curve.context,
    )


def _apply_guarantee(curve: Curve, config: ReportConfig) -> tuple[float | None, str | None]:
    """Return the observed rate that the cut-point must reach, and what that guarantees."""
    if config.guarantee is None:
        return config.at_least, None
    statistic = OptimalCutpoint.create(config.criterion, at_least=config.at_least)
    try:
        statistic, note = apply_guarantee(curve._fit, statistic, config.guarantee)
    except InputError as error:
        level = Parameter("confidence_level")
        error.replace_terms(lambda term: Parameter("guarantee") if term == level else term)
        raise
    return statistic.parameter, note


def _format_call(marker: MarkerConfig, curve: Curve, threshold: Threshold) -> str:
    if marker.kind == "binary":
        return f"= {marker.positive_result}"
    if marker.threshold_source == "given":
        return Rule.from_threshold(threshold, marker.direction).format()
    call, inherited = format_rule(curve, threshold.value), marker.call
    # An inherited threshold may need more digits to classify these rows as it does.
    needs_digits = inherited is None or (call[0] == inherited[0] and len(call) > len(inherited))
    return call if needs_digits or inherited is None else inherited


def _test_auc(
    marker: MarkerConfig, curve: Curve, table: DiagnosticTable, config: ReportConfig
) -> tuple[Estimate, float]:
    """Return the AUC, and the p-value against 0.5 that agrees with its interval."""
    if marker.kind != "binary" or config.intervals == "published":
        test = curve.test_auc(
            method=config.get_auc_method(marker.kind),
            confidence_level=config.confidence_level,
            n_resamples=config.n_resamples,
            rng=config.seed,
        )
        return test.auc, test.pvalue
    sample = curve._require_sample()
    positive_indices = range(sample.find_point(table.threshold), len(sample.values))

    def compute_interval(confidence: Confidence) -> Interval:
        options = config.table_options._replace(confidence=confidence)
        auc = curve._build_table(positive_indices, options).auc
        return Interval(auc.value, auc.low, auc.high)

    hypothesis = Hypothesis.create_one_sample("two-sided", 0.5, config.confidence_level)
    return table.auc, float(invert_interval(compute_interval, hypothesis).pvalue)


def _estimate_cutpoint(
    curve: Curve, at_least: float | None, config: ReportConfig, progress: Progress
) -> CutpointEstimate:
    """Return the intervals, with the accuracy in new subjects that only a bootstrap gives."""
    estimate = partial(
        curve.cutpoint_ci,
        config.criterion,
        at_least=at_least,
        confidence_level=config.confidence_level,
        n_resamples=config.n_resamples,
        rng=config.seed,
        progress=progress,
    )
    cutpoint = estimate(method=config.resampling_method)
    if cutpoint.out_of_bag is not None or not cutpoint.method.startswith("delta"):
        return cutpoint
    try:
        resampled = estimate(method="bootstrap")
    except FitError:
        return cutpoint
    return copy.replace(
        cutpoint, expected_accuracy=resampled.expected_accuracy, out_of_bag=resampled.out_of_bag
    )


def _describe_ties(curve: Curve, alternatives: Sequence[Hashable]) -> str:
    rules = [format_rule(curve, threshold) for threshold in alternatives[:_MAX_LISTED_TIES]]
    if len(alternatives) > _MAX_LISTED_TIES:
        rules.append(f"{len(alternatives) - _MAX_LISTED_TIES:,} more")
    subject = "the cut-point {} is" if len(rules) == 1 else "the cut-points {} are"
    return f"{subject.format(join_items(rules))} equally good"


def _diagnose_marker(
    marker: MarkerConfig, empirical: EmpiricalCurve, curve: Curve, table: DiagnosticTable
) -> Iterator[str]:
    """Yield a note for each sign of a wrong model, direction or threshold."""
    if (pvalue := _compute_fit_pvalue(curve)) < _FIT_SIGNIFICANCE_LEVEL:
        yield (
            f"the data reject the {marker.kind} model (p = {format_number(pvalue, 2)}), so its "
            "estimates and intervals may be wrong; try another curve, such as the empirical one"
        )
    yield from (item._replace(marker=None).describe() for item in curve.censoring)
    if marker.is_in_sample:
        yield (
            "its coefficients were fitted to these rows, so its curve and its accuracy at the "
            "cut-point are optimistic, and their intervals do not allow for that fit"
        )
    if empirical.auc < 0.5:
        opposite = "lower" if marker.direction == "higher" else "higher"
        yield (
            f"the AUC is below 0.5: in these rows {opposite} values go with the condition; check "
            "the direction and the positive label"
        )
    if not (table.tp + table.fp and table.tn + table.fn):
        subjects = "everyone" if table.tp + table.fp else "no one"
        is_user_threshold = marker.threshold_source == "given" and marker.kind != "binary"
        hint = "; check its units" if is_user_threshold else ""
        yield f"the threshold calls {subjects} positive{hint}"


def _compute_fit_pvalue(curve: Curve) -> float:
    """Test the fit to ratings, or both classes' normality with Bonferroni's correction."""
    pvalues: list[float | None]
    try:
        match curve:
            case BinormalCurve():
                pvalues = [test.pvalue for test in curve.normality]
            case OrdinalCurve():
                pvalues = [curve.goodness_of_fit.pvalue]
            case _:
                return 1.0
    except FitError:
        # The test refits pooled categories, which may have no fit.
        return 1.0
    defined = (pvalue for pvalue in pvalues if pvalue is not None and not math.isnan(pvalue))
    return len(pvalues) * min(defined, default=1.0)
