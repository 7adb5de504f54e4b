"""The methods paragraph must describe the analysis that was run."""

import re

import pytest

import rocwise as rw
from rocwise._inference.statistics import CRITERIA
from rocwise._report import method_descriptions
from rocwise._report.citations import FALLBACK_DESCRIPTION
from rocwise._report.curve_kinds import CURVE_KINDS


def build_report(patients, **options):
    defaults = {"truth": "status", "pos_label": "ill", "markers": "grade", "n_resamples": 30}
    return rw.report(patients, **defaults | options)


CASES = [
    *({"curve": kind} for kind in CURVE_KINDS),
    *({"criterion": name, "at_least": 0.9 if "min-" in name else None} for name in CRITERIA),
    *({"markers": ["psa", "hb", "age"], name: "grade"} for name in ("counts", "sample_weight")),
    *({"curve": kind, "intervals": "published"} for kind in ("empirical", "binormal", "kernel")),
    {"markers": ["psa", "hb"], "train": "site = north", "combine": True, "covariates": "age"},
    {"markers": ["psa", "hb"], "combine": True, "covariates": "site", "intervals": "published"},
    {"markers": ["psa", "hb", "grade"], "cluster": "age"},
    {"markers": ["psa", "hb", "grade", "scan", "age"], "by": "site", "prevalence": 0.05},
    {"markers": ["psa", "hb", "grade"], "where": "age > 60", "by": "age"},
]


@pytest.mark.parametrize("options", CASES, ids=str)
def test_methods_describe_every_default_and_number_citations(patients, options):
    result = build_report(patients, **options)
    assert FALLBACK_DESCRIPTION not in result.methods
    cited = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", result.methods))))
    assert cited == list(range(1, len(result.references) + 1))


def test_methods_name_undescribed_method(patients, monkeypatch):
    method = build_report(patients).markers[0].auc.method
    monkeypatch.delitem(method_descriptions.INTERVALS, method)
    assert f"{FALLBACK_DESCRIPTION} '{method}'" in build_report(patients).methods


def test_methods_describe_only_performed_analyses(patients):
    fixed = build_report(
        patients, thresholds={"grade": 3}, prevalence=0.05, confidence_level=0.9
    ).methods
    for phrase in ("in advance as grade > 3", "prevalence of 5%", "90% level", "32 observations"):
        assert phrase in fixed
    assert not re.search("ootstrap|Youden's index|compared|Holm|missing", fixed)

    fitted = build_report(
        patients, markers=["psa", "hb", "age"], direction={"hb": "lower"}, rng=3
    ).methods
    for phrase in ("lower values for hb", "Holm", "30 resamples", "seed 3", "out of bag"):
        assert phrase in fitted
    assert "in advance" not in fitted


def test_methods_state_departures_from_delong(patients):
    assert not re.search("Student|no usable", build_report(patients, markers=["psa", "hb"]).methods)
    assert (
        "Student's t" in build_report(patients, markers=["psa", "hb"], sample_weight="age").methods
    )
    is_ill = patients.status == "ill"
    perfect = patients.assign(psa=patients.psa + 100 * is_ill, hb=patients.hb + 100 * is_ill)
    assert "variance was increased" in build_report(perfect, markers=["psa", "hb"]).methods


def test_methods_keep_braces_in_names(patients):
    result = build_report(patients.rename(columns={"psa": "{holm}"}), markers="{holm}")
    assert "cut-point of {holm}" in result.methods
    assert not any("Holm" in reference for reference in result.references)
