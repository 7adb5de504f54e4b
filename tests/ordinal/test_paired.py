import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from ordinal import oracles

import rocwise as rw


def compare_tables(tables, **options):
    columns, counts = oracles.to_rows(tables)
    return rw.compare_paired(*columns, counts=counts, method="ordinal", **options)


def get_parameters(model):
    (a1, a2), (b1, b2) = model.a, model.b
    return np.r_[a1, b1, a2, b2, model.latent_correlation, *model.boundaries]


def generate_tables(seed, correlations=(0.4, 0.6), size=150):
    """Tables with five categories for the first test and three for the second."""
    true_parameters = np.r_[1.2, 0.8, 0.9, 1.1, correlations, -0.3, 0.4, 0.9, 1.6, 0.1, 1.0]
    probabilities = oracles.compute_paired_probabilities(true_parameters, 5).clip(0).reshape(2, -1)
    return np.random.default_rng(seed).multinomial(size, probabilities).reshape(2, 5, 3)


@pytest.fixture
def van_dyke(reference):
    rows = reference("vandyke").query("reader == 1")
    wide = rows.pivot(index=["case", "truth"], columns="treatment", values="rating").reset_index()
    return wide["truth"], wide[1], wide[2]


def test_compare_paired_ordinal_van_dyke_matches_corroc2(van_dyke, reference):
    result = rw.compare_paired(*van_dyke, method="ordinal")
    model = result.model
    assert_allclose(
        get_parameters(model)[:6], [1.7155, 0.5505, 1.8733, 0.5272, 0.3319, 0.7982], atol=1e-4
    )
    assert model.log_likelihood == pytest.approx(-234.575, abs=1e-3)
    aucs = [(auc.value, auc.se) for auc in result.auc]
    assert_allclose(aucs, [(0.9336, 0.0289), (0.9513, 0.0230)], atol=1e-4)
    assert_allclose(
        [result.correlation, result.statistic, result.pvalue], [0.549, -0.7025, 0.4824], atol=2e-4
    )
    assert_allclose(
        model.covariance, reference("corroc2_vandyke_reader1_covariance").iloc[:, 1:], atol=2e-5
    )


def test_compare_paired_ordinal_van_dyke_observed_information(van_dyke):
    result = rw.compare_paired(*van_dyke, method="ordinal", information="observed")
    assert result.statistic == pytest.approx(-0.6793, abs=1e-4)


@pytest.mark.parametrize("correlations", [(0.4, 0.6), (-0.7, 0.0), (0.95, 0.8)])
def test_compare_paired_ordinal_matches_scipy_likelihood(correlations):
    tables = generate_tables(1, correlations)
    model = compare_tables(tables).model
    assert model.log_likelihood == pytest.approx(
        oracles.maximize_paired_likelihood(tables), abs=1e-6
    )
    probabilities = oracles.compute_paired_probabilities(get_parameters(model), 5)
    assert oracles.compute_log_likelihood(tables, probabilities).sum() == pytest.approx(
        model.log_likelihood
    )
    assert model.parameter_names[4:] == (
        "r_negative",
        "r_positive",
        "t1",
        "t2",
        "t3",
        "t4",
        "u1",
        "u2",
    )


@pytest.mark.parametrize("kind", ["expected", "observed"])
def test_compare_paired_ordinal_covariance_inverts_numerical_information(kind):
    tables = generate_tables(2)
    model = compare_tables(tables, information=kind).model
    expected = oracles.compute_information(
        lambda x: oracles.compute_paired_probabilities(x, 5), tables, get_parameters(model), kind
    )
    assert_allclose(model.covariance, np.linalg.inv(expected), atol=1e-6)


def test_compare_paired_ordinal_swap_and_direction_symmetry():
    tables = generate_tables(3)
    expected = compare_tables(tables).statistic
    assert compare_tables(tables.transpose(0, 2, 1)).statistic == pytest.approx(-expected)
    flipped = compare_tables(tables[:, :, ::-1], direction=["higher", "lower"])
    assert flipped.statistic == pytest.approx(expected)
    assert compare_tables(np.insert(tables, 2, 0, axis=1)).statistic == pytest.approx(expected)


@pytest.mark.parametrize(
    "negatives",
    [
        np.diag([40, 15, 6]),
        [[40, 5, 0], [0, 15, 0], [0, 3, 6]],
        [[0, 0, 30], [0, 12, 4], [6, 3, 0]],
    ],
)
def test_compare_paired_ordinal_reports_boundary_correlation(negatives):
    tables = np.array([negatives, [[5, 2, 1], [3, 9, 4], [1, 5, 30]]])
    result = compare_tables(tables)
    assert result.model.latent_correlation.negative == (1 if tables[0, 0, 0] else -1)
    assert "latent correlation of the negatives reached" in repr(result)
    assert result.model.log_likelihood > oracles.maximize_paired_likelihood(tables) - 1e-3
    assert not result.model.covariance[4].any()
    assert 0 < result.pvalue < 1


def test_compare_paired_ordinal_identical_ratings(ct_ratings):
    y, x = ct_ratings
    result = rw.compare_paired(y, x, x, method="ordinal")
    assert result.model.latent_correlation == (1, 1)
    assert_allclose(
        [[auc.value, auc.se] for auc in result.auc], [[0.911331, 0.0296]] * 2, atol=1e-5
    )
    assert result.pvalue == pytest.approx(1, abs=1e-3)


def test_compare_paired_ordinal_interior_correlation_with_discordant_subjects():
    tables = np.array([np.diag([900, 500, 300, 90]), np.diag([80, 300, 500, 900])])
    tables[:, 0, 3] = 1
    tables[:, 3, 0] = 1
    assert all(0.9 < r < 1 for r in compare_tables(tables).model.latent_correlation)


def test_compare_paired_ordinal_continuous_scores_match_delong():
    y = np.arange(4000) % 2
    scores = np.random.default_rng(4).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], len(y))
    first, second = scores.T + [[1.2], [1.0]] * y
    result, delong = (rw.compare_paired(y, first, second, method=m) for m in ("ordinal", "delong"))
    assert "first test's scores were pooled into 20 categories" in result.model.note
    assert_allclose(result.model.latent_correlation, 0.6, atol=0.05)
    assert result.difference.value == pytest.approx(delong.difference.value, abs=0.005)
    assert result.difference.se == pytest.approx(delong.difference.se, rel=0.1)


def test_compare_paired_ordinal_names_degenerate_test():
    tables = np.array([[[9, 2, 0], [3, 4, 0], [1, 1, 0]], [[0, 1, 2], [0, 3, 4], [0, 2, 9]]])
    with pytest.raises(rw.FitError, match=r"second test.*degenerate.*delong"):
        compare_tables(tables)


@pytest.mark.parametrize("argument", ["sample_weight", "cluster"])
def test_compare_paired_ordinal_rejects_weights_and_clusters(argument):
    with pytest.raises(ValueError, match=argument):
        compare_tables(generate_tables(5), **{argument: np.arange(1, 31)})


def test_compare_paired_ordinal_model_pickle_and_repr():
    model = compare_tables(generate_tables(6)).model
    assert pickle.loads(pickle.dumps(model)) == model
    assert "latent correlation" in repr(model)
    assert not model.boundaries[1].flags.writeable
