"""Values from R's pROC 1.18.0 on the data of `generate_sample`, with direction "<"."""

import pytest
from compare.oracles import generate_sample

import rocwise as rw

DATA = [generate_sample(1, 40, 25), generate_sample(2, 30, 90, 0), generate_sample(3, 300, 200, 1)]


@pytest.mark.parametrize(
    ("data", "z", "pvalue", "interval", "covariance"),
    [
        (0, 1.8384735166673, 0.065992660807939, (-0.0084585280923, 0.2644585280923), 1.22548718e-3),
        (1, 2.0754015803602, 0.037949331854441, (0.0060565972696, 0.2117211805082), 1.12840505e-3),
        (2, 2.4459356564783, 0.014447678183389, (0.0115949480300, 0.1051217186367), 2.71582844e-4),
    ],
)
def test_compare_paired_delong_against_proc(data, z, pvalue, interval, covariance):
    comparison = rw.compare_paired(*DATA[data], method="delong")
    assert (comparison.statistic, comparison.pvalue) == pytest.approx((z, pvalue), rel=1e-11)
    assert (comparison.difference.low, comparison.difference.high) == pytest.approx(
        interval, abs=1e-12
    )
    assert comparison.correlation * comparison.auc[0].se * comparison.auc[1].se == pytest.approx(
        covariance, rel=1e-8
    )


def test_compare_paired_one_sided_against_proc():
    comparison = rw.compare_paired(*DATA[0], method="delong", alternative="less")
    assert comparison.pvalue == pytest.approx(0.96700366959603, rel=1e-12)


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (0, (2.1515302066608, 176.89574060744, 0.032790563233022)),
        (1, (2.3192622562015, 191.08782614636, 0.021437976920976)),
    ],
)
def test_compare_independent_delong_against_proc(first, expected):
    curves = rw.roc(*DATA[first][:2]), rw.roc(*DATA[first + 1][::2])
    comparison = rw.compare_independent(*curves, method="delong")
    assert (comparison.statistic, comparison.df, comparison.pvalue) == pytest.approx(
        expected, rel=1e-11
    )


def test_compare_paired_venkatraman_against_proc():
    # pROC's p-value is from 10,000 permutations, so it has a standard error of 0.0025.
    comparison = rw.compare_paired(*DATA[0], method="venkatraman", n_resamples=50_000, rng=0)
    assert comparison.statistic == 268
    assert comparison.pvalue == pytest.approx(0.0658, abs=0.008)


@pytest.mark.parametrize(
    ("options", "statistic"),
    [({}, 1.85626), ({"fpr": (0, 0.2)}, 0.076366), ({"specificity": 0.77}, 0.253795)],
)
def test_compare_paired_bootstrap_against_proc(options, statistic):
    # pROC's are from 1,500 resamples or more, so they have a standard error of 2% or less.
    comparison = rw.compare_paired(
        *DATA[0], method="bootstrap", n_resamples=10_000, rng=0, **options
    )
    assert comparison.statistic == pytest.approx(statistic, rel=0.06)
