"""`compare_readers`: the tests and intervals of a reader study."""

import copy
import math
from collections.abc import Hashable
from itertools import combinations

import numpy as np

from rocwise._compare.pairs import build_pair_table, replace_test
from rocwise._data import InputOptions, check_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.differences import run_fallback_test
from rocwise._inference.hypothesis import (
    Hypothesis,
    IntervalFamily,
    TestResult,
    invert_interval,
    run_wald_test,
)
from rocwise._inference.interval import Interval, compute_link_interval, join_notes
from rocwise._inference.quantiles import Confidence
from rocwise._readers.anova import (
    AnalysisOptions,
    CovarianceMethod,
    Effect,
    ErrorModel,
    MeanInterval,
    Variance,
    compute_components,
)
from rocwise._readers.estimates import Endpoint, ReaderMeasure, ReaderThreshold, estimate_readers
from rocwise._readers.results import ReaderComparison, ReaderDesign
from rocwise._readers.study import ReaderStudy, read_reader_study
from rocwise._readers.tables import tabulate_reader_differences, tabulate_readers
from rocwise._results import Estimate, Table
from rocwise._types import Alternative, ColumnLike, DataSource, Direction, JointNanPolicy, Labels

_METHOD = "obuchowski-rockette"


def compare_readers(
    y_true: ColumnLike,
    ratings: ColumnLike,
    *,
    reader: ColumnLike,
    modality: ColumnLike | None = None,
    case: ColumnLike,
    standalone: Hashable = None,
    measure: ReaderMeasure = "auc",
    threshold: ReaderThreshold = None,
    readers: Effect = "random",
    cases: Effect = "random",
    covariance: CovarianceMethod = "jackknife",
    mean_interval: MeanInterval = "adjusted",
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
    null_value: float | None = None,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: JointNanPolicy = "raise",
    data: DataSource | None = None,
) -> ReaderComparison:
    """Compare modalities, or readers with a model, in a multi-reader, multi-case study.

    With r readers, ``F = MS(modality) / (MS(modality x reader) + r max(Cov2 - Cov3, 0))`` on the
    readers' empirical estimates, with Hillis' denominator degrees of freedom.

    Parameters
    ----------
    y_true, ratings, reader, case : column
        A row for each reading.
    modality : column, optional
        Differences follow the sorted labels, or the order of an ordered categorical. Without it,
        the study has one modality, ``"readers"``.
    standalone : label, optional
        The modality, or without `modality` the reader, that is a model with one score for each
        case. The differences are readers minus standalone.
    measure : {"auc", "sensitivity", "specificity"}
        The endpoint.
    threshold : number or category, or a dict of them by modality
        For a sensitivity or specificity. A rating beyond it is positive; one equal to it is not.
    readers, cases : {"random", "fixed"}
        Whether the conclusion is about a population of them, or about those of the study alone.
    covariance : {"jackknife", "delong"}
        How the covariances over cases are estimated.
    mean_interval : {"adjusted", "wald", "logit"}
        The scale of a modality's interval, and of the test of one modality. The default is the
        published ``"wald"`` up to a mean of 0.95, and ``"logit"`` from 0.96.
    alternative : {"two-sided", "greater", "less", "equivalence"}
        About the first modality minus the second. Intervals are always two-sided.
    margin : float
        For non-inferiority: ``"greater"`` shows that the difference is above ``-margin``, and
        ``"less"`` that it is below ``margin``.
    null_value : float, optional
        With one modality, the mean under the null hypothesis; by default 0.5.
    confidence_level : float
        Of all intervals.
    pos_label, neg_label, direction, data
        As for `roc`.
    counts, sample_weight, cluster
        Not supported: the method needs independent cases of equal weight.
    nan_policy : {"raise", "omit", "available"}
        ``"omit"`` drops a case with a missing value from all its readings. ``"available"`` uses
        every complete reading, and accepts split-plot and nested designs.

    Returns
    -------
    ReaderComparison

    Raises
    ------
    InputError
        If a reading is repeated, or absent without ``"available"``, or a case has two truths.

    References
    ----------
    Obuchowski & Rockette (1995), Communications in Statistics - Simulation and Computation 24,
    285-308.
    Hillis (2007), Statistics in Medicine 26, 596-619.

    Examples
    --------
    >>> import numpy as np, rocwise as rw
    >>> modality, reader, case = np.indices((2, 4, 60)).reshape(3, -1)
    >>> ratings = (case % 2) * (1 + modality) + np.random.default_rng(0).normal(size=480)
    >>> test = rw.compare_readers(case % 2, ratings, reader=reader, modality=modality, case=case)
    >>> test.df[0], test.pvalue < 0.05
    (1, True)
    """
    analysis = AnalysisOptions(readers, cases, covariance, mean_interval).check()
    hypothesis = Hypothesis.create(alternative, margin, confidence_level)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    study = read_reader_study(
        y_true,
        ratings,
        reader=reader,
        modality=modality,
        case=case,
        standalone=standalone,
        options=options,
    )
    endpoint = Endpoint.create(measure, threshold, study)
    return analyze_study(study, endpoint, hypothesis, null_value, analysis)


def analyze_study(
    study: ReaderStudy,
    endpoint: Endpoint,
    hypothesis: Hypothesis,
    null_value: float | None,
    options: AnalysisOptions,
) -> ReaderComparison:
    readers, cases, covariance, _ = options
    null_value = _check_null_value(null_value, hypothesis, study)
    if readers == "random":
        _check_reader_counts(study)

    def build_model(endpoint: Endpoint) -> ErrorModel:
        estimates = estimate_readers(study, endpoint, jackknife=covariance == "jackknife")
        return ErrorModel(study, estimates, options)

    model, modality_count = build_model(endpoint), len(study.modalities)
    components = compute_components(model.estimates)
    pooled = None
    if modality_count > 1 and study.is_crossed and not study.has_standalone:
        pooled = model.compute_pooled_variance(components)
        pooled = pooled if pooled.value else None
    pairs, note = _compare_pairs(model, endpoint, hypothesis, pooled)

    method = f"{_METHOD}, {readers} readers{', fixed cases' * (cases == 'fixed')}"
    method += f", {covariance}" * (cases == "random")
    is_two_sided, numerator_df = hypothesis.alternative == "two-sided", 1
    if pooled and is_two_sided:
        numerator_df, df = modality_count - 1, pooled.df
        statistic = 2 * components.ms_modality / (len(study.readers) * pooled.value)
        pvalue = _compute_f_pvalue(statistic, numerator_df, df)
    else:
        if null_value is None:
            index = pairs["pvalue"].argmin()
            statistic, pvalue, df = (pairs[x][index] for x in ("statistic", "pvalue_holm", "df"))
            method += ", holm" * (len(pairs) > 1)
        else:
            _, statistic, pvalue, df = _test_mean(model, hypothesis._replace(null_value=null_value))
        statistic = statistic**2 if is_two_sided else statistic

    means = _estimate_means(model, endpoint, hypothesis)
    is_auc = endpoint.measure == "auc"
    return ReaderComparison(
        statistic=float(statistic),
        df=(numerator_df, float(df)),
        pvalue=float(pvalue),
        method=method,
        modalities=study.modalities,
        readers=study.readers,
        estimates=means,
        auc=means if is_auc else _estimate_means(build_model(Endpoint()), Endpoint(), hypothesis),
        pairs=pairs,
        by_reader=tabulate_readers(study, model.estimates, endpoint, hypothesis.confidence),
        reader_differences=tabulate_reader_differences(
            study, model.estimates, endpoint, hypothesis
        ),
        components=components,
        design=_classify_design(study),
        n_readings=study.reading_count,
        n_dropped_readings=study.dropped_reading_count,
        measure=endpoint.measure,
        thresholds=endpoint.thresholds,
        standalone=study.modalities[-1] if study.has_standalone else None,
        alternative=hypothesis.alternative,
        margin=hypothesis.margin,
        null_value=null_value,
        note=note,
        context=study.dataset.summarize(),
        _study=study,
        _options=options,
    )


def _check_null_value(
    null_value: float | None, hypothesis: Hypothesis, study: ReaderStudy
) -> float | None:
    if len(study.modalities) > 1:
        if null_value is not None:
            raise InputError(
                t"{Parameter('null_value')} is for one modality, but there are "
                t"{len(study.modalities)}",
                parameter="null_value",
                value=null_value,
                hint=t"omit it, or pass {Parameter('margin')} to test a difference other than 0",
            )
        return None
    if hypothesis.margin:
        raise InputError(
            t"{Parameter('margin')} is for a difference, but there is one modality",
            parameter="margin",
            value=hypothesis.margin,
            hint=t"pass the mean under the null hypothesis as {Parameter('null_value')}",
        )
    return 0.5 if null_value is None else check_number("null_value", null_value, 0, 1)


def _check_reader_counts(study: ReaderStudy) -> None:
    for index, label in enumerate(study.modalities):
        if len(study.get_markers(index)) < 2 and not study.is_standalone(index):
            hint = (
                t"pass {Parameter('readers', 'fixed')} for a conclusion about these readers alone"
            )
            if len(study.readers) > 1 and not study.has_standalone:
                hint = t"if it is a model, pass {Parameter('standalone', label)}; otherwise {hint}"
            raise InputError(
                f"modality {label!r} has one reader, but random readers need two",
                parameter="reader",
                hint=hint,
            )


def _classify_design(study: ReaderStudy) -> ReaderDesign:
    if study.is_crossed:
        return "crossed" if study.dataset.is_plain else "incomplete"
    has_marker = study.marker_indices[: -1 if study.has_standalone else None] >= 0
    return "nested" if has_marker.sum(axis=0).max() == 1 else "partly nested"


def _compute_f_pvalue(statistic: float, numerator_df: int, df: float) -> float:
    from scipy import special

    if math.isinf(df):
        return float(special.chdtrc(numerator_df, numerator_df * statistic))
    return float(special.fdtrc(numerator_df, df, statistic))


def _build_mean_family(model: ErrorModel, modality: int) -> IntervalFamily:
    """The interval of one modality's mean, from its own readings alone."""
    variance, study = model.compute_mean_variance(modality), model.study
    first_family = model.estimates.families[study.get_markers(modality)[0]]
    if study.is_standalone(modality):
        if model.options.cases == "random":
            return first_family
        note = "the model has no sampling error on fixed cases, so its interval is for random cases"
        return lambda confidence: first_family(confidence).add_note(note)
    if not variance.value:
        note = "the estimated variance is zero, so the interval is that of one reader"
        return lambda confidence: first_family(confidence).add_note(note)
    mean, se = model.estimates.means.values[modality], math.sqrt(variance.value)
    weight = model.options.compute_logit_weight(mean)

    def compute_interval(confidence: Confidence) -> Interval:
        interval = compute_link_interval(mean, se, "identity", confidence, variance.df)
        if not weight:
            return interval._replace(method=_METHOD)
        logit = compute_link_interval(mean, se, "logit", confidence, variance.df)
        low, high = (1 - weight) * np.array(interval[1:3]) + weight * np.array(logit[1:3])
        return Interval(mean, low, high, se, _METHOD + ("-logit" if weight == 1 else "-adjusted"))

    return compute_interval


def _estimate_means(
    model: ErrorModel, endpoint: Endpoint, hypothesis: Hypothesis
) -> tuple[Estimate, ...]:
    confidence, context = hypothesis.confidence, model.study.dataset.summarize()
    return tuple(
        _build_mean_family(model, index)(confidence).to_estimate(endpoint.name, confidence, context)
        for index in range(len(model.study.modalities))
    )


def _test_mean(model: ErrorModel, hypothesis: Hypothesis) -> TestResult:
    variance = model.compute_mean_variance(0)
    mean = model.estimates.means.values[0]
    weight = model.options.compute_logit_weight(mean)
    if not variance.value or 0 < weight < 1:
        return invert_interval(_build_mean_family(model, 0), hypothesis)
    se = math.sqrt(variance.value)
    if not weight:
        return run_wald_test(mean, se, hypothesis, variance.df)
    null_value = hypothesis.null_value
    log_odds_ratio = math.log(mean * (1 - null_value) / (null_value * (1 - mean)))
    centered = hypothesis._replace(null_value=0.0)
    return run_wald_test(log_odds_ratio, se / (mean * (1 - mean)), centered, variance.df, math.inf)


def _compare_pairs(
    model: ErrorModel, endpoint: Endpoint, hypothesis: Hypothesis, pooled: Variance | None
) -> tuple[Table, str | None]:
    """The table of all pairs of modalities, and a note on those without a variance."""
    study, means = model.study, model.estimates.means
    pairs = list(combinations(range(len(study.modalities)), 2))
    tests = run_wald_test(np.zeros(len(pairs)), np.ones(len(pairs)), hypothesis)
    dfs, notes = np.empty(len(pairs)), []
    for index, (first, second) in enumerate(pairs):
        variance = pooled or model.compute_pair_variance(first, second)
        difference = float(means.compute_difference(first, second))
        test = run_wald_test(difference, math.sqrt(variance.value), hypothesis, variance.df)
        if not variance.value and means.has_identical_influence(first, second):
            notes.append(
                "the modalities give the same results on every case, so they do not differ"
            )
        elif not variance.value:
            # Estimates that are equal by chance, or all perfect, do not show equal modalities.
            families = [_build_mean_family(model, modality) for modality in (first, second)]
            test = run_fallback_test(families, hypothesis, "a difference has no estimated variance")
            notes.append(test.interval.note or "")
        replace_test(tests, index, test)
        dfs[index] = test.df
    context, confidence = study.dataset.summarize(), hypothesis.confidence
    table = build_pair_table(study.modalities, tests, _METHOD, confidence, context, df=dfs)
    title = table.title.replace("AUC", endpoint.name[0].upper() + endpoint.name[1:])
    return copy.replace(table, title=title), join_notes(*dict.fromkeys(notes))
