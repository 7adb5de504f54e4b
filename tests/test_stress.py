"""Extreme but valid input: no panic, warning or unexplained NaN, and the invariances hold."""

import json
import math
import pickle
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocwise as rw
from rocwise import metrics
from rocwise._results import Estimates, Result

TINY, HUGE = 5e-324, np.finfo(float).max
#: The values that a marker may take.
SCORE_SETS = [
    np.array([1.0]),
    np.array([False, True]),
    np.arange(4, dtype=np.uint8),
    np.linspace(-3, 3, 50),
    np.array([-np.inf, -1, -0.0, 0.0, 1, np.inf]),
    np.array([-HUGE, -TINY, 0, TINY, HUGE / 2, HUGE]),
    0.5 + np.arange(4) * 2.0**-53,
    1 + np.arange(4, dtype=np.float32) * np.float32(2**-23),
    np.array([-(2**63), 2**53, 2**53 + 1, 2**63 - 2, 2**63 - 1]),
    np.array([0, 2**63, 2**64 - 2, 2**64 - 1], np.uint64),
]
DESIGNS = {
    "counts": [[1, 2, 3], [1, 10**14], [10**14]],
    "sample_weight": [[0.5, 1, 3], [1e-9, 1, 1e9], [1e-15, 1, 1e15], [1e270], [1e-310, 3e-310]],
    "cluster": [[0], [0, 1], range(5), range(100)],
}
DIRECTIONS = st.sampled_from(["higher", "lower"])
CONFIDENCE_LEVELS = st.sampled_from([0.95, 0.95, 0.5, 1 - 1e-9])
RESAMPLING = {"n_resamples": 30, "rng": 0}
quick = settings(max_examples=30)


class Study(NamedTuple):
    y: np.ndarray
    markers: dict
    design: dict


@st.composite
def studies(draw, *allowed):
    sizes = [draw(st.sampled_from([1, 2, 3, 5, 12])) for _ in range(2)]
    y = np.repeat([0, 1], sizes)

    def draw_column(values):
        indices = st.lists(st.integers(0, len(values) - 1), min_size=len(y), max_size=len(y))
        return np.asarray(values)[draw(indices)]

    markers = {}
    for name in "abc":
        scale = draw(st.sampled_from(SCORE_SETS))
        shapes = [
            draw_column(scale),
            draw_column(scale),
            scale[-y],
            scale[y - 1],
            *markers.values(),
        ]
        shapes.append(np.sort(shapes[0]))
        markers[name] = draw(st.sampled_from(shapes))
    names = [name for name in allowed or DESIGNS if draw(st.integers(0, 2)) == 2]
    design = {name: draw_column(draw(st.sampled_from(DESIGNS[name]))) for name in names}
    return Study(y, markers, design)


def assert_valid_result(result):
    """It prints, pickles and is strict JSON, and all of its numbers are in range."""
    assert "nan" not in repr(result).split()
    assert result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == result
    json.dumps(result.to_dict(), allow_nan=False)
    assert_valid_numbers(result)


def assert_valid_numbers(result):
    if isinstance(result, rw.Estimate):
        if math.isnan(result.value):
            assert result.note, result
        else:
            assert result.low <= result.value <= result.high, result
            assert result.se is None or result.se >= 0, result
    elif isinstance(result, Estimates):
        for estimate in result:
            assert_valid_numbers(estimate)
    elif isinstance(result, tuple):
        for item in result:
            assert_valid_numbers(item)
    elif isinstance(result, Result):
        parts = vars(result)
        for part in parts.values():
            assert_valid_numbers(part)
        if "pvalue" in parts and not math.isnan(parts.get("difference", 0)):
            assert 0 <= result.pvalue <= 1, result
            assert not math.isnan(result.statistic), result
        if "pairs" in parts:
            pairs = result.pairs
            assert all((pairs.low <= pairs.difference) & (pairs.difference <= pairs.high)), pairs
            assert all((pairs.pvalue <= pairs.pvalue_holm) & (pairs.pvalue_holm <= 1)), pairs


def try_analysis(call, *expected_errors):
    """The checked result, or None after an error that contains first of the given phrases."""
    try:
        result = call()
    except ValueError as error:
        if not any(phrase in str(error) for phrase in expected_errors):
            raise
        return None
    assert_valid_result(result)
    return result


@quick
@given(studies(), DIRECTIONS, CONFIDENCE_LEVELS)
def test_roc_auc_and_rate_intervals_are_valid(study, direction, level):
    curve = rw.roc(study.y, study.markers["a"], direction=direction, **study.design)
    options = {"confidence_level": level, **RESAMPLING}
    assert curve.partial_auc(fpr=(0, 1)) == pytest.approx(curve.auc)
    for method in ("newcombe", "delong", "delong-logit", "hanley-mcneil", "bca"):
        try_analysis(lambda method=method: curve.auc_ci(method=method, **options))
    for method in (None, "bootstrap"):
        options["method"] = method
        assert_valid_result(curve.auc_ci(**options))
        assert_valid_result(curve.partial_auc_ci(fpr=(0, 0.1), **options))
        assert_valid_result(curve.partial_auc_ci(tpr=(0.8, 1), standardize=True, **options))
        assert_valid_result(curve.sensitivity_at_ci(specificity=[0, 0.5, 1], **options))
        assert_valid_result(curve.specificity_at_ci(sensitivity=0.9, **options))
    for simultaneous in (False, True):
        band = curve.band(simultaneous=simultaneous, confidence_level=level)
        assert all((band.low >= 0) & (band.low <= band.high) & (band.high <= 1))


@quick
@given(studies(), DIRECTIONS, st.sampled_from(["youden", "closest", "symmetry", "product"]))
def test_roc_cutpoints_are_valid(study, direction, criterion):
    curve = rw.roc(study.y, study.markers["a"], direction=direction, **study.design)
    cutpoint = curve.cutpoint(criterion)
    assert_valid_result(cutpoint)
    for method in (None, "bootstrap"):
        assert_valid_result(curve.cutpoint_ci(criterion, method=method, **RESAMPLING))
    assert_valid_result(curve.at(cutpoint.threshold))
    table = curve.table(intervals="cluster" not in study.design)
    assert table.sensitivity == pytest.approx(curve.tpr)
    for name in table.columns:
        if name.endswith("_low"):
            low, value, high = (table[name[:-4] + end] for end in ("_low", "", "_high"))
            assert all(np.isnan(value) | ((low <= value) & (value <= high))), name


@quick
@given(studies(), st.sampled_from([None, 1e-300, 0.3, 1 - 1e-16]), CONFIDENCE_LEVELS)
def test_diagnostic_test_is_valid(study, prevalence, level):
    a, b = (study.markers[name] > study.markers[name].min() for name in "ab")
    options = {"confidence_level": level, **study.design}
    for method in ("clopper-pearson", "wilson", "medcalc"):
        extra = {"prevalence": prevalence, "method": method, **options}
        try_analysis(lambda extra=extra: rw.diagnostic_test(study.y, a, **extra), '"medcalc"')
    try_analysis(lambda: rw.compare_tests(study.y, a, b, **options), "does not support")


HYPOTHESES = st.sampled_from(
    [
        {},
        {"alternative": "less"},
        {"alternative": "greater", "margin": 0.1},
        {"alternative": "equivalence", "margin": 1},
    ]
)
MEASURES = st.sampled_from([{}, {"fpr": (0, 0.2), "standardize": True}, {"specificity": 1}])


@quick
@given(studies(), DIRECTIONS, HYPOTHESES, MEASURES, CONFIDENCE_LEVELS)
def test_compare_paired_is_valid(study, direction, hypothesis, measure, level):
    def try_comparison(method, *expected_errors, **extra):
        options = {"direction": ("higher", direction), "confidence_level": level, **study.design}
        options |= {"method": method, "data": study.markers, **RESAMPLING, **extra}
        return try_analysis(
            lambda: rw.compare_paired(study.y, "a", "b", **options), *expected_errors
        )

    first = rw.auc(study.y, study.markers["a"], **study.design)
    second = rw.auc(study.y, study.markers["b"], direction=direction, **study.design)
    for method in ("delong", "mover"):
        difference = try_comparison(method, **hypothesis).difference
        assert difference.value == pytest.approx(first - second, abs=1e-12)
    try_comparison("bootstrap", "too few to resample", **hypothesis, **measure)
    try_comparison("venkatraman", "does not support", "at most")
    try_comparison("binormal", "does not support", "a: ", "b: ", **hypothesis)


@quick
@given(studies(), studies(), HYPOTHESES, MEASURES, CONFIDENCE_LEVELS)
def test_compare_independent_is_valid(first, second, hypothesis, measure, level):
    curves = [rw.roc(study.y, study.markers["a"], **study.design) for study in (first, second)]
    options = {"confidence_level": level, **hypothesis, **RESAMPLING}
    for method in (None, "delong", "mover", "wald"):
        assert_valid_result(rw.compare_independent(*curves, method=method, **options))
    assert_valid_result(rw.compare_independent(*curves, method="bootstrap", **measure, **options))


PROPORTIONS = st.sampled_from([0, TINY, 1e-200, 1e-9, 0.3, 0.5, 0.8, 1 - 1e-9, 1 - 1e-16, 1])


@quick
@given(
    PROPORTIONS, PROPORTIONS, PROPORTIONS, PROPORTIONS, st.sampled_from([-1, 0, 0.5, 1]), HYPOTHESES
)
def test_compare_from_stats_is_valid(a, se_a, b, se_b, correlation, hypothesis):
    options = {"correlation": correlation, **hypothesis}
    try_analysis(lambda: rw.compare_from_stats(a, se_a, b, se_b, **options), "both 0")


@quick
@given(studies(), st.sampled_from([None, "delong", "hotelling"]), CONFIDENCE_LEVELS)
def test_compare_markers_matches_compare_paired(study, method, level):
    options = {"confidence_level": level, **study.design}
    test = rw.compare_markers(study.y, study.markers, method=method, **options)
    assert_valid_result(test)
    pair_method = "adjusted-delong" if method is None else "delong"
    pair = rw.compare_paired(study.y, "a", "b", method=pair_method, data=study.markers, **options)
    assert test.pairs.pvalue[0] == pytest.approx(pair.pvalue)


@quick
@given(studies("counts"), st.permutations("aabbcc"), st.sampled_from(["random", "fixed"]))
def test_compare_readers_is_valid(study, names, readers):
    ranks = [np.unique(study.markers[name], return_inverse=True)[1] for name in names]
    modality, reader, case = np.indices((2, 3, len(study.y))).reshape(3, -1)
    options = {"reader": reader, "modality": modality, "case": case, "readers": readers}
    try_analysis(
        lambda: rw.compare_readers(study.y[case], np.concatenate(ranks), **options),
        "at least two of each",
        "cannot be estimated",
    )


@quick
@given(studies(), DIRECTIONS, st.sampled_from([None, "newcombe", "delong", "delong-logit"]))
def test_auc_table_rows_match_roc(study, direction, method):
    directions, groups = ["higher", direction, "lower"], np.arange(len(study.y)) % 2
    options = {"direction": directions, **study.design}
    table = rw.auc_table(study.y, study.markers, groups, method=method, **options)
    assert_valid_result(table)
    for row, (name, group) in enumerate(zip(table.marker, table.group, strict=True)):
        rows = groups == group
        if len(set(study.y[rows])) < 2:
            assert table.note[row]
            continue
        design = {argument: column[rows] for argument, column in study.design.items()}
        design["direction"] = directions["abc".index(name)]
        expected = rw.roc(study.y[rows], study.markers[name][rows], **design).auc_ci(method=method)
        actual = (table.auc[row], table.low[row], table.high[row])
        assert actual == pytest.approx((expected.value, expected.low, expected.high), abs=1e-7)
        assert table.note[row] == expected.note


@quick
@given(studies("counts", "sample_weight"), DIRECTIONS, st.sampled_from([2, 3, 100]))
def test_accumulator_bounds_contain_auc(study, direction, max_bins):
    x, total = study.markers["a"], rw.RocAccumulator(direction=direction, max_bins=max_bins)
    for rows in np.array_split(np.argsort(x == x.max()), 3):
        design = {argument: column[rows] for argument, column in study.design.items()}
        part = rw.RocAccumulator(direction=direction, max_bins=max_bins)
        total.merge(pickle.loads(pickle.dumps(part.update(study.y[rows], x[rows], **design))))
    low, high = total.auc_bounds
    assert low - 1e-12 <= rw.auc(study.y, x, direction=direction, **study.design) <= high + 1e-12
    assert total.roc().auc == pytest.approx(total.auc)
    assert_valid_result(total.roc().cutpoint())


@quick
@given(studies("sample_weight"))
def test_metrics_match_auc(study):
    x = np.nan_to_num(study.markers["a"])
    auc = metrics.roc_auc_score(study.y, x, **study.design)
    assert auc == pytest.approx(rw.auc(study.y, x, **study.design))
    fpr, tpr, _ = metrics.roc_curve(study.y, x, **study.design)
    assert np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2 == pytest.approx(auc, abs=1e-12)


OPEN_PROPORTIONS = PROPORTIONS.filter(lambda value: 0 < value < 1)
PLANNING_ERRORS = ("limit of 2**53", "no effect", "must exceed alpha", "no variance", "apart")


@quick
@given(
    OPEN_PROPORTIONS,
    OPEN_PROPORTIONS,
    OPEN_PROPORTIONS,
    OPEN_PROPORTIONS,
    st.sampled_from([2e-9, 1, 9e8]),
    st.sampled_from([0.1, 10]),
)
def test_sample_size_reaches_power(first, second, power, alpha, ratio, b):
    def check_plan(call, *arguments, **options):
        plan = try_analysis(
            lambda: call(*arguments, alpha=alpha, **options), *PLANNING_ERRORS, "alpha must"
        )
        if plan and plan.power is not None:
            assert options.get("power", 0) - 1e-9 <= plan.power <= 1, plan

    for goal in ({"power": power, "ratio": ratio}, {"n_positive": 2, "ratio": ratio}):
        check_plan(rw.sample_size_auc, first, null=second, **goal)
        check_plan(rw.sample_size_auc, first, null=second, method="delong", b=b, **goal)
        for method in ("delong", "binormal", "obuchowski"):
            options = {"method": method, "correlation": 0.99, "b": b, **goal}
            check_plan(rw.sample_size_comparison, first, second, **options)
    for method in ("exact", "normal"):
        check_plan(rw.sample_size_proportion, first, null=second, power=power, method=method)
        check_plan(rw.sample_size_proportion, first, null=second, n_total=10**12, method=method)
        check_plan(
            rw.sample_size_proportion, first, half_width=1e-3, prevalence=second, method=method
        )


def run_analyses(y, markers, **design):
    """The numbers of every closed-form analysis."""
    predictions = [markers[name] > markers[name].min() for name in "ab"]
    table = rw.diagnostic_test(y, predictions[0], prevalence=0.1, **design).to_table()
    aucs = rw.auc_table(y, markers, **design)
    test = rw.compare_markers(y, markers, **design)
    curves = [rw.roc(y, markers[name], **design) for name in "ab"]
    independent = rw.compare_independent(*curves)
    parts = [table.value, table.low, table.high, aucs.auc, aucs.low, aucs.high]
    return np.hstack(
        [*parts, test.pvalue, test.pairs.pvalue, independent.pvalue, independent.difference.low]
    )


@quick
@given(studies("sample_weight", "cluster"), st.data())
def test_counts_equal_repeated_rows(study, data):
    size = len(study.y)
    counts = data.draw(st.lists(st.integers(1, 3), min_size=size, max_size=size))
    markers, design = ({k: v.repeat(counts) for k, v in part.items()} for part in study[1:])
    counted = run_analyses(study.y, study.markers, counts=counts, **study.design)
    repeated = run_analyses(study.y.repeat(counts), markers, **design)
    assert counted == pytest.approx(repeated, rel=1e-5, abs=1e-7, nan_ok=True)


@quick
@given(studies("counts", "cluster"), st.sampled_from([1e-200, 0.1, 7, 1e200]), st.data())
def test_sample_weight_is_scale_invariant(study, scale, data):
    size = len(study.y)
    weights = np.array(data.draw(st.lists(st.integers(1, 3), min_size=size, max_size=size)))
    unscaled, scaled = (
        run_analyses(study.y, study.markers, sample_weight=weights * factor, **study.design)
        for factor in (1, scale)
    )
    assert scaled == pytest.approx(unscaled, rel=1e-5, abs=1e-7, nan_ok=True)
