import pickle

import pytest

import rocwise as rw
from rocwise._errors import Function, Parameter


def test_input_error_fields_survive_pickling():
    with pytest.raises(rw.InputError) as caught:
        rw.binormal_roc([0, 0, 1, 1], [1, 3, 2, 4], cluster=[0, 1, 2, 3])
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError)
    assert error.parameter == "cluster"
    assert str(error) == f"{error.reason}; {error.hint}" == str(caught.value)


def test_render_replaces_terms_but_not_user_text():
    name = "nan_policy"
    error = rw.InputError(
        t"column {name!r} is {0.25:.1%} empty",
        hint=t"pass {Parameter('nan_policy', 'omit')} to {Function('roc')}",
    )
    assert (
        str(error) == "column 'nan_policy' is 25.0% empty; pass nan_policy=\"omit\" to rocwise.roc"
    )
    assert error.render(lambda term: term.name.upper()) == (
        "column 'nan_policy' is 25.0% empty; pass NAN_POLICY to ROC"
    )
