"""Influence values, and the covariance that follows from them, against naive formulas."""

import itertools

import numpy as np
import pytest

import rocwise as rw
from rocwise._core import compare, empirical, inference
from rocwise._data import InputOptions, read_columns, read_dataset
from rocwise._inference.statistics import Auc, PartialAuc

SIZE = 60
DESIGNS = [
    (),
    ("counts",),
    ("sample_weight",),
    ("cluster",),
    ("counts", "sample_weight", "cluster"),
]


def generate_study(features):
    rng = np.random.default_rng(len(features))
    y = np.arange(SIZE) % 2
    markers = [np.round(rng.normal(size=SIZE) + y, decimals) for decimals in (0, 9)]
    columns = {
        "counts": rng.integers(1, 4, SIZE),
        "sample_weight": rng.uniform(0.5, 3, SIZE),
        "cluster": rng.permutation(SIZE) % 14,
    }
    options = {name: columns[name] for name in features}
    columns = read_columns("y_score", {"a": markers[0], "b": markers[1]})
    return y, markers, options, read_dataset(y, columns, InputOptions(**options))


def compute_naive_variance(influence, strata, design):
    """Obuchowski's formula on one row per subject."""
    repeats = np.ones(SIZE, int) if design.counts is None else design.counts.astype(int)
    units = np.arange(repeats.sum()) if design.clusters is None else design.clusters.repeat(repeats)
    totals = np.zeros((units.max() + 1, strata.max() + 1))
    sizes = totals.copy()
    np.add.at(totals, (units, strata.repeat(repeats)), influence.repeat(repeats))
    np.add.at(sizes, (units, strata.repeat(repeats)), 1)
    products, unit_counts = totals.T @ totals, (sizes > 0).sum(axis=0)
    factors = np.full(products.shape, len(totals) / (len(totals) - 1))
    np.fill_diagonal(factors, unit_counts / (unit_counts - 1))
    return (factors * products).sum(), unit_counts.tolist()


@pytest.mark.parametrize("features", DESIGNS)
@pytest.mark.parametrize("axis", [None, "fpr", "tpr"])
def test_compute_influence_matches_numerical_derivative(features, axis):
    y, markers, options, dataset = generate_study(features)
    limits, step = (0.137, 0.711), 1e-6
    statistic = {
        None: Auc(),
        "fpr": PartialAuc("specificity", 1 - limits[1], 1 - limits[0]),
        "tpr": PartialAuc("sensitivity", *limits),
    }[axis]
    counts = options.get("counts", np.ones(SIZE))
    weights = options.get("sample_weight", np.ones(SIZE))

    def evaluate(x, count_change):
        curve = rw.roc(y, x, sample_weight=(counts + count_change) * weights)
        return curve.auc if axis is None else curve.partial_auc(**{axis: limits})

    for index, x in enumerate(markers):
        expected = [(evaluate(x, h) - evaluate(x, -h)) / (2 * step) for h in step * np.eye(SIZE)]
        actual = empirical.compute_influence(dataset.rank(index, keep_rows=True), statistic)
        assert actual == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("features", DESIGNS)
def test_compute_covariance_of_aucs_matches_delong(features):
    _, markers, _, dataset = generate_study(features)
    expected = compare.compute_auc_covariance(
        dataset.design, [(x, "higher") for x in markers], False
    )
    influences = [
        empirical.compute_influence(dataset.rank(i, keep_rows=True), Auc()) for i in (0, 1)
    ]
    aucs = [estimate[0] for estimate in expected[0]]
    actual = inference.compute_covariance(dataset.design, influences, aucs)
    for actual_part, expected_part in zip(actual, expected, strict=True):
        np.testing.assert_allclose(actual_part, expected_part, rtol=1e-12)


@pytest.mark.parametrize("features", DESIGNS)
@pytest.mark.parametrize("stratum_count", [None, 1, 2, 5])
def test_compute_covariance_matches_naive_formula(features, stratum_count):
    y, _, _, dataset = generate_study(features)
    rng = np.random.default_rng(0)
    influences = list(rng.normal(size=(3, SIZE)) * (rng.random((3, SIZE)) < 0.8))
    strata = stratum_count and (rng.permutation(SIZE) % stratum_count).astype(np.uint32)
    estimates, variances, units = inference.compute_covariance(
        dataset.design, influences, [0.7] * 3, strata
    )
    for i, j in itertools.product(range(3), repeat=2):
        influence = influences[i] - (i != j) * influences[j]
        expected, unit_counts = compute_naive_variance(
            influence, y if strata is None else strata, dataset.design
        )
        assert variances[3 * i + j] == pytest.approx(expected, rel=1e-12)
    assert [estimate[1] for estimate in estimates] == variances[::4].tolist()
    assert [count for count, _, _ in units] == unit_counts


@pytest.mark.parametrize(
    ("influence", "strata", "message"),
    [
        (np.zeros(SIZE - 1), None, "has length 59, expected 60"),
        (np.zeros(SIZE), np.zeros(3, np.uint32), "strata has length 3"),
        (np.zeros(SIZE), np.full(SIZE, 1, np.uint32), "every code"),
        (np.zeros(SIZE), np.full(SIZE, 2**32 - 1, np.uint32), "every code"),
    ],
)
def test_compute_covariance_rejects_invalid_arrays(influence, strata, message):
    with pytest.raises(ValueError, match=message):
        inference.compute_covariance(generate_study(())[3].design, [influence], [0.5], strata)
