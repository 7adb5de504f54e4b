import pytest
from readers.oracles import build_long_frame, generate_ratings
from scipy import stats

import rocwise as rw

#: Van Dyke's components, from OR-DBM MRMC 2.51.
VAN_DYKE = rw.ReaderVariances(0.0002004, 0.00080229, 0.00034661, 0.00034407, 0.00023903, 114)


def compute_power(readers, cases, difference):
    """Hillis, Obuchowski and Berbaum (2011)."""
    interaction, var, cov1, cov2, cov3, pilot_cases = VAN_DYKE
    ratio = pilot_cases / cases
    error = interaction + ratio * (var - cov1 + (readers - 1) * (cov2 - cov3))
    df = (readers - 1) * error**2 / (interaction + ratio * (var - cov1 - cov2 + cov3)) ** 2
    return stats.ncf.sf(stats.f.isf(0.05, 1, df), 1, df, readers * difference**2 / (2 * error))


def test_plan_reader_study_van_dyke_pilot(compare_van_dyke):
    plan = rw.plan_reader_study(compare_van_dyke(), difference=0.05, n_readers=5, power=0.8)
    assert plan.n_cases == 213
    assert plan.variances == pytest.approx(VAN_DYKE, rel=1e-4)
    assert "39.5% of the cases are positive" in repr(plan)


@pytest.mark.parametrize("readers", [4, 5, 10, 50])
def test_plan_reader_study_finds_smallest_sizes(readers):
    plan = rw.plan_reader_study(VAN_DYKE, difference=0.05, n_readers=readers)
    assert plan.power == pytest.approx(compute_power(readers, plan.n_cases, 0.05))
    assert compute_power(readers, plan.n_cases - 1, 0.05) < 0.8 <= plan.power
    count = rw.plan_reader_study(VAN_DYKE, difference=-0.05, n_cases=plan.n_cases).n_readers
    assert compute_power(count - 1, plan.n_cases, 0.05) < 0.8
    assert compute_power(count, plan.n_cases, 0.05) >= 0.8


@pytest.mark.parametrize("options", [{}, {"readers": "fixed"}, {"cases": "fixed"}])
@pytest.mark.parametrize("modalities", [1, 2])
def test_plan_reader_study_pilot_size_reproduces_standard_error(compare, modalities, options):
    ratings = generate_ratings(0, modalities)
    ratings[0, 0] = -ratings[0, 0]
    pilot = compare(build_long_frame(ratings), **options)
    plan = rw.plan_reader_study(pilot, difference=0.1, n_readers=4, n_cases=30)
    se = pilot.pairs["se"][0] if modalities == 2 else pilot.auc[0].se
    assert (plan.se, plan.df) == pytest.approx((se, pilot.df[1]))


def test_plan_reader_study_non_inferiority_shifts_difference():
    options = {"n_readers": 6, "alternative": "greater", "alpha": 0.025}
    plan = rw.plan_reader_study(VAN_DYKE, difference=0.01, margin=0.04, **options)
    assert plan.power == pytest.approx(compute_power(6, plan.n_cases, 0.05), abs=1e-4)


def test_plan_reader_study_unreachable_power_names_sufficient_readers():
    with pytest.raises(rw.InputError, match=r"no number of cases.*at least \d+ readers") as caught:
        rw.plan_reader_study(VAN_DYKE, difference=0.02, n_readers=3)
    count = int(caught.value.hint.split()[2])
    assert rw.plan_reader_study(VAN_DYKE, difference=0.02, n_readers=count).power >= 0.8
    with pytest.raises(rw.InputError, match="no number of cases"):
        rw.plan_reader_study(VAN_DYKE, difference=0.02, n_readers=count - 1)


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_plan_reader_study_extreme_size_has_full_power(alternative):
    options = {"n_readers": 500, "n_cases": 10**7, "alternative": alternative}
    assert rw.plan_reader_study(VAN_DYKE, difference=0.9, **options).power == 1


@pytest.mark.parametrize(
    ("pilot", "options", "message"),
    [
        (VAN_DYKE, {}, "including a size"),
        (VAN_DYKE, {"n_readers": 5, "n_cases": 50, "power": 0.8}, "omit the one"),
        (VAN_DYKE, {"n_cases": 10}, "no number of readers"),
        (VAN_DYKE, {"n_readers": 5, "alternative": "less"}, "never detect"),
        (VAN_DYKE._replace(cov1=0.4), {"n_readers": 5}, "not correlations"),
        (tuple(VAN_DYKE), {"n_readers": 5}, "must be a result"),
    ],
)
def test_plan_reader_study_invalid_input_raises(pilot, options, message):
    with pytest.raises(rw.RocwiseError, match=message):
        rw.plan_reader_study(pilot, difference=0.05, **options)
