"""The fields and hints of the errors that the model fits raise."""

import pickle
import re

import numpy as np
import pytest

import rocwise as rw
from rocwise._errors import Function, InputError, Parameter

LABELS = [0, 0, 0, 1, 1, 1]
DEGENERATE_RATINGS = [1, 2, 3, 1, 3, 4]


@pytest.mark.parametrize(
    ("fit", "scores", "reason"),
    [
        (rw.kernel_roc, [1, 3, 5, 2, 4, np.inf], "infinite values in the positive class"),
        (rw.binormal_roc, [-1e308, 3, 1e308, 2, 4, 6], "in the negative class overflows"),
        (rw.kernel_roc, [1, 3, 5, 4, 4, 4], "constant in the positive class"),
        (rw.bigamma_roc, [-1.5, 3, 5, 2, 4, 6], "gamma model needs positive .* has -1.5"),
        (rw.bigamma_roc, [1e-200, 3, 5, 2, 4, 1e200], r"exceeds 1e\+300"),
        (rw.bigamma_roc, [1, 3, 5, 4, 4, 4 + 1e-11], "nearly constant in the positive class"),
        (rw.binormal_roc, [1, 2, 1e30, 3, 4, 5], "negligible"),
        (rw.ordinal_roc, [1, 2, 3, 3, 4, 5], "no negative is rated above"),
        (rw.ordinal_roc, DEGENERATE_RATINGS, "no positive is rated strictly between"),
    ],
)
def test_fit_error_hint_names_functions_that_accept_the_data(fit, scores, reason):
    with pytest.raises(InputError, match=reason) as raised:
        fit(LABELS, scores)
    error, terms = pickle.loads(pickle.dumps(raised.value)), []
    assert (str(error), error.parameter) == (str(raised.value), "y_score")
    without_terms = error.render(lambda term: terms.append(term) or "")
    assert not re.search(r"y_score|rocwise|rw\.|\w=", without_terms)
    assert Function("roc") in terms
    for term in terms:
        match term:
            case Function(name):
                assert 0 <= getattr(rw, name)(LABELS, scores).auc <= 1
            case Parameter(name, value) if value is not ...:
                assert 0 <= fit(LABELS, scores, **{name: value}).auc <= 1


def test_compare_paired_ordinal_hint_replaces_marginal_hint():
    with pytest.raises(rw.FitError, match="first test has no binormal fit") as raised:
        rw.compare_paired(LABELS, DEGENERATE_RATINGS, [1, 3, 5, 2, 4, 6], method="ordinal")
    assert raised.value.hint == 'compare the empirical AUCs with method="delong"'
    assert "proper" not in str(raised.value)


def test_profile_likelihood_rejects_too_many_runs():
    y = np.arange(600) % 2
    curve = rw.ordinal_roc(y, np.random.default_rng(0).normal(y), proper=True)
    with pytest.raises(InputError, match=r"at most 128 runs.*delta-probit"):
        curve.auc_ci(method="profile-likelihood")
    assert curve.auc_ci(method="delta-probit").low < curve.auc
