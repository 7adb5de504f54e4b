"""Censored, pooled and zero-inflated parametric curves, against SciPy and published values."""

import pickle

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import rocwise as rw

MODELS = {
    "normal": lambda *args, **options: rw.binormal_roc(*args, **options),
    "log": lambda *args, **options: rw.binormal_roc(*args, transform="log", **options),
    "gamma": lambda *args, **options: rw.bigamma_roc(*args, **options),
}
#: From the free parameters to each class's location and log dispersion.
CONSTRAINTS = {
    None: lambda p: p,
    "dispersion": lambda p: [p[0], p[1], p[2], p[2]],
    "scale": lambda p: [p[0], p[1], p[0] - p[2], p[1] - p[2]],
}


def build_distribution(model, location, log_dispersion, pool_size=1):
    dispersion = np.exp(log_dispersion)
    if model == "gamma":
        shape = dispersion * pool_size
        return stats.gamma(shape, scale=np.exp(location) / shape)
    if model == "log":
        return stats.lognorm(dispersion, scale=np.exp(location))
    return stats.norm(location, dispersion / np.sqrt(pool_size))


def compute_auc(model, parameters):
    m0, m1, d0, d1 = parameters
    if model == "gamma":
        return special.betainc(np.exp(d0), np.exp(d1), special.expit(m1 - d1 - m0 + d0))
    return special.ndtr((m1 - m0) / np.hypot(np.exp(d0), np.exp(d1)))


def fit_by_brute_force(model, constraint, y, values, below, above, sizes):
    """Return the AUC and its standard error from a generic optimizer and a numerical Hessian."""
    expand = CONSTRAINTS[constraint]

    def compute_loss(free):
        parameters = np.array(expand(free))
        fitted = build_distribution(model, parameters[y], parameters[2 + y], sizes)
        tails = np.where(below, fitted.logcdf(values), fitted.logsf(values))
        return -np.where(below | above, tails, fitted.logpdf(values)).sum()

    free = optimize.minimize(compute_loss, np.ones(3 if constraint else 4), jac="3-point").x
    steps = 1e-3 * np.eye(len(free))

    def differentiate(function, point):
        return np.array([function(point + h) - function(point - h) for h in steps]) / 2e-3

    information = differentiate(lambda point: differentiate(compute_loss, point), free)
    gradient = differentiate(lambda point: compute_auc(model, expand(point)), free)
    return compute_auc(model, expand(free)), np.sqrt(
        gradient @ np.linalg.solve(information, gradient)
    )


def generate_sample(seed, sizes=1, count=90):
    rng = np.random.default_rng(seed)
    y = np.arange(count) % 2
    x = rng.gamma((2 + y) * sizes, (1 + y / 3) / sizes)
    lower, upper = rng.choice([0.8, 1.5, 2], count), rng.choice([5, 7], count)
    return y, np.clip(x, lower, upper), x < lower, x > upper


@pytest.mark.parametrize(
    ("model", "constraint", "options", "is_pooled"),
    [
        ("normal", None, {}, False),
        ("normal", "dispersion", {"equal_variance": True}, True),
        ("log", None, {}, False),
        ("gamma", None, {}, False),
        ("gamma", None, {}, True),
        ("gamma", "dispersion", {"common": "shape"}, False),
        ("gamma", "scale", {"common": "scale"}, True),
    ],
)
def test_censored_fit_matches_brute_force(model, constraint, options, is_pooled):
    sizes = 1 + np.arange(90) % 3 if is_pooled else 1
    y, *parts = generate_sample(1, sizes)
    auc, se = fit_by_brute_force(model, constraint, y, *parts, sizes)
    for direction, expected in (("higher", auc), ("lower", 1 - auc)):
        scores = rw.CensoredScores(*parts)
        curve = MODELS[model](y, scores, direction=direction, pool_size=sizes, **options)
        assert curve.auc == pytest.approx(expected, abs=1e-6)
        assert curve.auc_ci().se == pytest.approx(se, rel=1e-4)
        assert curve.censoring[0].treatment == "likelihood"
        assert pickle.loads(pickle.dumps(curve)) == curve


def test_censored_fit_matches_envstats_manganese(reference):
    data = reference("manganese")
    y = np.repeat([0, 1], len(data))
    scores = rw.CensoredScores(np.tile(data.ppb, 2), np.tile(data.below, 2))
    normal, gamma = MODELS["log"](y, scores), rw.bigamma_roc(y, scores)
    assert [normal.means[0], normal.sds[0]] == pytest.approx([2.215905, 1.356291], abs=1e-6)
    assert [gamma.shapes[0], gamma.scales[0]] == pytest.approx([0.6370043, 30.87075], rel=1e-5)


def test_censored_fit_matches_groundwater_reference(reference):
    arguments = "Zone", rw.CensoredScores("Zn", below="ZnCen")
    options = {"pos_label": "BasinTrough", "nan_policy": "omit", "data": reference("groundwater")}
    normal, gamma = (MODELS[model](*arguments, **options) for model in ("log", "gamma"))
    assert normal.means + normal.sds == pytest.approx(
        [2.474561, 2.721224, 0.801921, 0.884749], abs=1e-6
    )
    assert gamma.shapes == pytest.approx([0.711742, 1.482052], abs=1e-5)
    actual = [normal.auc, normal.auc_ci().se, gamma.auc, gamma.auc_ci().se]
    assert actual == pytest.approx([0.581827, 0.053480, 0.563482, 0.051651], abs=1e-6)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("factor", [1e-100, 1e100])
def test_censored_fit_is_invariant_to_units_and_counts(model, factor):
    y, values, below, above = generate_sample(2)
    counts = 1 + np.arange(90) % 4
    expected = MODELS[model](
        y.repeat(counts), rw.CensoredScores(*(a.repeat(counts) for a in (values, below, above)))
    ).cutpoint_ci()
    scores = rw.CensoredScores(values * factor, below, above)
    actual = MODELS[model](y, scores, counts=counts).cutpoint_ci()
    assert actual.threshold.low / factor == pytest.approx(expected.threshold.low)
    assert actual.youden.low == pytest.approx(expected.youden.low)


@pytest.mark.parametrize("model", MODELS)
def test_fit_without_censoring_zeros_or_pools_equals_plain(model):
    y, x, *_ = generate_sample(3)
    scores, expected = rw.CensoredScores(x, np.zeros(90, bool)), MODELS[model](y, x)
    actual = MODELS[model](y, scores, zero_inflated=True, pool_size=np.ones(90))
    assert actual == expected
    assert actual.cutpoint_ci() == expected.cutpoint_ci()


@pytest.mark.parametrize("is_above", [False, True])
def test_bigamma_roc_fits_limit_whose_tail_underflows(is_above):
    x = stats.gamma(50).ppf((np.arange(20) + 0.5) / 20)
    limit, counts = (3000 if is_above else 1e-8), [1] + [5000] * 40
    flags = {"above" if is_above else "below": np.arange(41) == 0}
    scores = rw.CensoredScores([limit, *x, *x], **flags)
    curve = rw.bigamma_roc([0] * 21 + [1] * 20, scores, counts=counts)
    # So far out, nearly all of the tail's probability is at the limit itself.
    plain = rw.bigamma_roc([0] * 21 + [1] * 20, [limit, *x, *x], counts=counts)
    assert curve.shapes == pytest.approx(plain.shapes, rel=1e-4)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", ["censored", "zeros", "both", "pools"])
def test_bootstrap_se_agrees_with_delta_method(model, kind, at_each_thread_count):
    y, values, below, above = generate_sample(4, count=400)
    scores, options = {
        "censored": (rw.CensoredScores(values, below, above), {}),
        "zeros": (np.where(below, 0, values), {"zero_inflated": True}),
        "both": (rw.CensoredScores(values * ~below, above=above), {"zero_inflated": True}),
        "pools": (values, {"pool_size": 1 if model == "log" else 3}),
    }[kind]
    curve = MODELS[model](y, scores, direction="lower" if kind == "both" else "higher", **options)
    estimates = at_each_thread_count(lambda: curve.auc_ci(method="bca", n_resamples=300, rng=1))
    assert all(estimate == estimates[0] for estimate in estimates)
    assert estimates[0].se == pytest.approx(curve.auc_ci().se, rel=0.2)
    assert estimates[0].low < curve.auc < estimates[0].high


def test_cutpoint_beyond_limit_has_note():
    x = stats.norm.ppf((np.arange(100) + 0.5) / 100)
    x, y = np.append(x, x + 1), np.repeat([0, 1], 100)
    curve = rw.binormal_roc(y, rw.CensoredScores(np.maximum(x, 1), x < 1))
    assert curve.cutpoint().threshold < 1
    estimate = curve.cutpoint_ci(method="bootstrap", n_resamples=50, rng=1)
    assert "beyond a detection limit" in estimate.threshold.note
    assert estimate.out_of_bag is None
    assert curve.cutpoint("min-specificity", at_least=0.99).note is None


def test_zero_inflated_fit_matches_heart_reference(reference):
    data = reference("heart_cleveland")
    curve = rw.bigamma_roc(data.num > 0, data.oldpeak, zero_inflated=True)
    cutpoint = curve.cutpoint()
    actual = [curve.auc, curve.auc_ci().se, cutpoint.youden]
    assert actual == pytest.approx([0.731621, 0.028576, 0.367860], abs=1e-6)
    assert cutpoint.threshold == pytest.approx(0.8875, abs=1e-4)


def generate_zero_inflated(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(120) % 2
    proportions = np.array([[0.6, 0.2], [0.3, 0], [0.1, 0.5], [0.7, 0.1]][seed])
    x = rng.gamma(3, 1 + y * [1, 1, 0.2, 0][seed])
    return y, np.where(rng.random(120) < proportions[y], 0, x)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(4))
def test_zero_inflated_statistics_match_mixture(seed, model, direction):
    y, x = generate_zero_inflated(seed)
    curve = MODELS[model](y, x, zero_inflated=True, direction=direction)
    continuous = MODELS[model](y[x > 0], x[x > 0])
    p0, p1 = (np.mean(x[y == label] == 0) for label in (0, 1))
    auc = p0 * p1 / 2 + p0 * (1 - p1) + (1 - p0) * (1 - p1) * continuous.auc
    assert curve.auc == pytest.approx(auc if direction == "higher" else 1 - auc)
    assert integrate.trapezoid(curve.tpr, curve.fpr) == pytest.approx(curve.auc, abs=1e-4)
    assert curve.partial_auc(fpr=(0, 0.6)) + curve.partial_auc(fpr=(0.6, 1)) == pytest.approx(
        curve.auc
    )
    fpr = np.linspace(0.05, 0.95, 10)
    expected = np.interp(fpr, curve.fpr, curve.tpr)
    np.testing.assert_allclose(curve.sensitivity_at(1 - fpr), expected, atol=2e-3)

    # The attainable rules: every positive threshold, the one at zero, and the two trivial ones.
    rates = continuous.rates(np.geomspace(1e-9, 100, 20_000))
    sensitivity = np.append((1 - p1) * rates.sensitivity, [1 - p1, 1, 0])
    specificity = np.append(p0 + (1 - p0) * rates.specificity, [p0, 0, 1])
    if direction == "lower":
        sensitivity, specificity = 1 - sensitivity, 1 - specificity
    objectives = {
        ("youden", None): lambda se, sp: se + sp,
        ("product", None): lambda se, sp: se * sp,
        ("closest", None): lambda se, sp: -np.hypot(1 - se, 1 - sp),
        ("symmetry", None): lambda se, sp: -abs(se - sp),
        ("min-sensitivity", 0.85): lambda se, sp: np.where(se >= 0.85, sp, -1),
        ("min-specificity", 0.25): lambda se, sp: np.where(sp >= 0.25, se, -1),
    }
    for (criterion, at_least), objective in objectives.items():
        cutpoint = curve.cutpoint(criterion, at_least=at_least)
        actual = cutpoint.sensitivity, cutpoint.specificity
        assert curve.rates(cutpoint.threshold) == pytest.approx(actual, abs=1e-9)
        assert objective(*actual) == pytest.approx(
            objective(sensitivity, specificity).max(), abs=0.02 if model == "normal" else 2e-3
        )


def test_zero_inflated_cutpoint_at_zero_has_interval():
    y, x = generate_zero_inflated(3)
    estimate = rw.bigamma_roc(y, x, zero_inflated=True).cutpoint_ci()
    assert estimate.threshold.low == 0 < estimate.threshold.high
    assert estimate.specificity.low < np.mean(x[y == 0] == 0) < estimate.specificity.high


def test_zero_inflated_se_allows_for_unseen_zeros():
    y, x = generate_zero_inflated(1)
    continuous = rw.bigamma_roc(y[x > 0], x[x > 0]).auc_ci()
    p0, p1, area = np.mean(x[y == 0] == 0), 2 / 62, continuous.value
    variance = (
        (p1 / 2 + (1 - p1) * (1 - area)) ** 2 * p0 * (1 - p0) / 60
        + (p0 / 2 + (1 - p0) * area) ** 2 * p1 * (1 - p1) / 60
        + ((1 - p0) * (1 - p1) * continuous.se) ** 2
    )
    curve = rw.bigamma_roc(y, x, zero_inflated=True)
    assert curve.zero_proportions == (p0, 0)
    assert curve.auc_ci().se == pytest.approx(np.sqrt(variance))


def test_pooled_fit_matches_heart_reference(reference):
    data = reference("heart_cleveland").assign(y=lambda frame: frame.num > 0)
    pools = data.groupby(["y", data.groupby("y").cumcount() // 4]).thalach.agg(["mean", "size"])
    curve = rw.binormal_roc(
        "y", "mean", pool_size="size", direction="lower", data=pools.reset_index(0)
    )
    assert curve.sds == pytest.approx([23.32893, 20.07212], abs=1e-5)
    assert curve.auc == pytest.approx(0.732780, abs=1e-6)
    assert curve.n_specimens == (164, 139)


def test_pooled_normal_fit_matches_closed_form():
    sizes = 2 + np.arange(90) % 5
    y, x, *_ = generate_sample(5, sizes)
    curve, variance = rw.binormal_roc(y, x, pool_size=sizes), 0
    means = [np.average(x[y == k], weights=sizes[y == k]) for k in (0, 1)]
    squares = [sizes[y == k] @ (x[y == k] - means[k]) ** 2 / 44 for k in (0, 1)]
    assert curve.means + curve.sds == pytest.approx([*means, *np.sqrt(squares)])
    deviate = (means[1] - means[0]) / np.sqrt(sum(squares))
    for k, share in enumerate(np.divide(squares, sum(squares))):
        variance += share / sizes[y == k].sum() + (deviate * share) ** 2 / (2 * 44)
    assert curve.auc_ci().se == pytest.approx(stats.norm.pdf(deviate) * np.sqrt(variance))
    assert curve.cutpoint().between is None


Y = [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("<1 <1 <2 3 4 5", {}, "every score of the negative class is censored"),
        ("<1 2 3 4 4 >9", {}, "positive class has only one distinct score that is not censored"),
        ("0 0 0 3 4 5", {"zero_inflated": True}, "every score of the negative class is zero"),
        ("0 0 0 0 0 0", {"zero_inflated": True}, "every score of the negative class is zero"),
        ("0 1 2 -3 4 5", {"zero_inflated": True}, "at least 0"),
        ("<1 1 2 3 4 5", {"zero_inflated": True}, "may or may not be zeros"),
        ("<1 1 2 3 4 inf", {}, "infinite"),
        ("<0 1 2 3 4 5", {"transform": "log"}, "needs positive values"),
        ("<1 1 2 3 4 5", {"transform": "boxcox"}, "does not support scores beyond"),
        ("1 2 3 3 4 5", {"transform": "log", "pool_size": 2}, "not the mean of its transformed"),
        ("0 2 3 3 4 5", {"zero_inflated": True, "pool_size": 2}, "how many of its specimens"),
        ("2 2 2 3 4 5", {"pool_size": [1, 2, 3] * 2}, "only one distinct score"),
        ("1 2 3 3 4 5", {"pool_size": 2.5}, "whole number"),
        ("1 2 3 3 4 5", {"pool_size": True}, "whole number"),
        ("1 2 3 3 4 5", {"pool_size": [1, 2, 0] * 2}, "whole numbers"),
        ("1 2 3 3 4 5", {"pool_size": [1, 2, None] * 2}, "pool_size has 2 missing"),
    ],
)
def test_binormal_roc_names_cause_of_unidentified_model(text, options, message):
    with pytest.raises(rw.RocwiseError, match=message):
        rw.binormal_roc(Y, rw.parse_censored(text.split()), **options)


@pytest.mark.parametrize("sign", [1, -1])
def test_report_moves_fitted_cut_beyond_limit_to_limit(sign):
    x = stats.norm.ppf((np.arange(50) + 0.5) / 50)
    x, y = np.append(x, x + 1), np.repeat([0, 1], 50)
    flags = {"below" if sign > 0 else "above": x < 1}
    data = {"y": y, "x": rw.CensoredScores(sign * np.maximum(x, 1), **flags)}
    options = {
        "curve": "binormal",
        "n_resamples": 20,
        "direction": "higher" if sign > 0 else "lower",
    }
    [marker] = rw.report(data, truth="y", markers="x", **options).markers
    assert marker.threshold == pytest.approx(sign)
    assert marker.table.tp == np.sum(x[y == 1] >= 1)
    assert any("beyond a detection limit" in note for note in marker.notes)
