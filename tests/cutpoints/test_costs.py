import pytest

import rocwise as rw


@pytest.mark.parametrize("fit", [rw.roc, rw.binormal_roc, rw.kernel_roc, rw.ordinal_roc])
@pytest.mark.parametrize("name", ["cutpoint", "cutpoint_ci"])
@pytest.mark.parametrize("costs", [{"cost_fn": 5}, {"cost_fp": 0.2}])
def test_cutpoint_unequal_costs_require_prevalence(prostate, fit, name, costs):
    with pytest.raises(rw.InputError, match="depends on prevalence") as error:
        getattr(fit(*prostate), name)(**costs)
    assert error.value.parameter == "prevalence"


def test_cutpoint_equal_costs_maximize_youden_index(prostate):
    curve = rw.roc(*prostate)
    assert curve.cutpoint(cost_fn=3, cost_fp=3) == curve.cutpoint()


def test_cutpoint_minimizes_expected_cost(prostate):
    y, x = prostate

    def compute_cost(threshold):
        return 5 * 0.1 * (x[y == 1] <= threshold).mean() + 0.9 * (x[y == 0] > threshold).mean()

    actual = rw.roc(y, x).cutpoint(cost_fn=5, prevalence=0.1).threshold
    assert compute_cost(actual) == pytest.approx(min(map(compute_cost, [0, *x])))
