"""The `reference_path` fixture skips only when no reference data could have been used."""

import pytest


@pytest.mark.parametrize(
    ("is_ci", "has_data", "outcome"),
    [(False, True, pytest.skip), (True, False, pytest.skip), (True, True, pytest.fail)],
)
def test_reference_path_without_variable(
    reference_path, monkeypatch, tmp_path, is_ci, has_data, outcome
):
    monkeypatch.delenv("ROCWISE_REFERENCE_DATA", raising=False)
    monkeypatch.setenv("CI", "true" if is_ci else "")
    with pytest.raises(BaseException, match="ROCWISE_REFERENCE_DATA") as caught:
        reference_path("asah", tmp_path if has_data else tmp_path / "absent")
    assert caught.type is outcome.Exception


def test_reference_path_fails_for_missing_file(reference_path, monkeypatch, tmp_path):
    monkeypatch.setenv("ROCWISE_REFERENCE_DATA", str(tmp_path))
    with pytest.raises(pytest.fail.Exception, match=r"has no asah\.csv"):
        reference_path("asah")
    (tmp_path / "asah.csv").touch()
    assert reference_path("asah") == tmp_path / "asah.csv"
