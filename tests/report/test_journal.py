"""Validation, groups, rules and documents, against the library's calls and the rows themselves."""

import re

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

import rocwise as rw

ILL = {"truth": "status", "pos_label": "ill", "n_resamples": 50}


def get_cells(table):
    return table.tp, table.fp, table.fn, table.tn


def count_cells(rows, is_positive):
    (tn, fp), (fn, tp) = pd.crosstab(rows.status == "ill", is_positive).to_numpy()
    return tp, fp, fn, tn


def fit_roc(rows, name, **options):
    return rw.roc(rows.status, rows[name], pos_label="ill", **options)


def test_report_command_equals_library_on_cirrhosis_study(run, reference, tmp_path):
    rows = reference("pbc_markers")
    rows["cohort"] = np.where(np.arange(len(rows)) % 3, "A", "B")
    rows["bili"] = np.where(rows.bili < 0.5, "<0.5", rows.bili.astype(str))
    rows.to_csv(path := tmp_path / "pbc.csv", index=False)
    options = "--truth cirrhosis --marker bili --marker copper --marker platelet --lower platelet"
    options += " --train cohort=A --available-cases --rule-out bili<1 --rule-in bili>=4 --json"
    result = run("report", path, options).json
    assert "bili beyond a detection limit (n = 13)" in result["methods"]
    directions, cuts = {"bili": "higher", "copper": "higher", "platelet": "lower"}, {}
    for cohort, analysis in (("A", result), ("B", result["validation"])):
        subset = rows[rows.cohort == cohort]
        scores = {**subset[["bili", "copper", "platelet"]], "bili": rw.parse_censored(subset.bili)}
        for marker, (name, direction) in zip(analysis["markers"], directions.items(), strict=True):
            curve = rw.roc(subset.cirrhosis, scores[name], direction=direction, nan_policy="omit")
            cut = cuts.setdefault(name, curve.cutpoint_ci(rng=0))
            table = curve.at(cut.threshold)
            expected = {"auc": curve.auc_ci(), **{x: getattr(table, x) for x in ("ppv", "npv")}}
            for measure in ("sensitivity", "specificity", "youden"):
                expected[measure] = getattr(cut if cohort == "A" else table, measure)
            for measure, estimate in expected.items():
                actual = (marker["table"] | marker)[measure]
                assert [actual[x] for x in ("value", "low", "high")] == [
                    getattr(estimate, x) for x in ("value", "low", "high")
                ]
            assert marker["pvalue"] == curve.test_auc().pvalue
            if name == "bili":
                zones = curve.tabulate_intervals([1, 4], inclusive=True)
                assert marker["zones"]["intervals"]["low"] == zones.low.tolist()
        comparison = rw.compare_markers(
            subset.cirrhosis, scores, direction=directions, nan_policy="available"
        )
        assert analysis["comparison"]["pairs"]["pvalue"] == comparison.pairs.pvalue.tolist()


def test_report_train_fits_nothing_to_validation_rows(patients):
    options = {"markers": ["psa", "grade"], "combine": True, "covariates": "age", **ILL}
    result = rw.report(patients, train="site = north", **options)
    training, validation = patients[:45], patients[45:]
    threshold = fit_roc(training, "psa").cutpoint().threshold
    marker = result.validation.markers[0]
    assert (result.markers[0].threshold, marker.fixed, marker.cutpoint) == (threshold, True, None)
    assert get_cells(marker.table) == count_cells(validation, validation.psa > threshold)
    model = rw.combine_markers(training.status == "ill", training[["psa", "grade"]], rng=0)
    assert result.markers[-1].auc.low == model.auc.low
    expected = rw.auc(validation.status == "ill", model.predict(validation))
    assert result.validation.markers[-1].auc.value == expected
    assert result.comparison.markers == ("psa", "grade")
    curve = fit_roc(training, "psa", covariates=training[["age"]])
    assert result.adjusted.markers[0].auc.low == curve.auc_ci().low
    is_positive = validation.psa > curve.cutpoint().predict(validation)
    table = result.validation.adjusted.markers[0].table
    assert get_cells(table) == count_cells(validation, is_positive)
    assert "Accuracy adjusted for age: Validation rows" in str(result)


def test_report_groups_use_main_cutpoint_and_test_heterogeneity(patients):
    result = rw.report(patients, markers="psa", by="site", **ILL)
    threshold, subsets = result.markers[0].threshold, (patients[:45], patients[45:])
    cells = [count_cells(rows, rows.psa > threshold) for rows in subsets]
    assert [get_cells(group.markers[0].table) for group in result.groups] == cells
    aucs = [fit_roc(rows, "psa").auc_ci(method="delong") for rows in subsets]
    logits = [np.log(auc.value / (1 - auc.value)) for auc in aucs]
    variance = sum((auc.se / (auc.value * (1 - auc.value))) ** 2 for auc in aucs)
    expected = [2 * stats.norm.sf(abs(logits[0] - logits[1]) / variance**0.5)]
    for columns in ([0, 2], [3, 1]):
        expected.append(stats.chi2_contingency(np.array(cells)[:, columns], False).pvalue)
    published = rw.report(patients, markers="psa", by="site", intervals="published", **ILL)
    assert published.heterogeneity.pvalue == pytest.approx(expected)
    pair = rw.compare_independent(*(fit_roc(rows, "psa") for rows in subsets))
    assert result.heterogeneity.pvalue[0] == pair.pvalue
    refitted = rw.report(patients, markers="psa", by="site", refit_groups=True, **ILL)
    assert (
        refitted.groups[1].markers[0].threshold == fit_roc(subsets[1], "psa").cutpoint().threshold
    )


def test_report_skips_heterogeneity_of_dependent_groups(patients):
    result = rw.report(patients, markers="psa", by="site", cluster="age", **ILL)
    assert (len(result.heterogeneity), "span groups" in str(result)) == (0, True)


@pytest.mark.parametrize("rule", ["grade>=3", "grade>3", "grade<=3", "grade<3"])
def test_report_command_applies_clinical_rule(run, patients, patients_csv, rule):
    options = (
        f"--truth status --positive ill --marker grade --marker scan --threshold {rule} --json"
    )
    result, is_positive = run("report", patients_csv, options).json, patients.eval(rule)
    table = result["markers"][0]["table"]
    assert tuple(table[x] for x in ("tp", "fp", "fn", "tn")) == count_cells(patients, is_positive)
    expected = rw.compare_tests(patients.status == "ill", is_positive, patients.scan == "Yes")
    assert result["rule_comparisons"][0]["specificity"]["pvalue"] == expected.specificity.pvalue


def test_report_zones_of_lower_marker(patients):
    rules = {"rule_out": {"hb": ">= 14.5"}, "rule_in": {"hb": "< 13"}}
    zones = rw.report(patients, markers="hb", **rules, **ILL).markers[0].zones
    assert get_cells(zones.rule_out) == count_cells(patients, patients.hb < 14.5)
    assert get_cells(zones.rule_in) == count_cells(patients, patients.hb < 13)
    assert zones.intervals.interval.tolist() == ["< 13", "≥ 13 to < 14.5", "≥ 14.5"]


@pytest.mark.parametrize("from_file", [False, True])
def test_report_indeterminate_results(patients, tmp_path, from_file):
    patients = patients.astype({"psa": object})
    patients.loc[[0, 1, 2], ["scan", "psa"]] = "Equivocal"
    patients.to_csv(path := tmp_path / "rows.csv", index=False)
    options = {"markers": ["scan", "psa"], "indeterminate": "equivocal", **ILL}
    scan, psa = rw.report(path if from_file else patients, **options).markers
    tp, fp, fn, tn = count_cells(patients[3:], patients.scan[3:] == "Yes")
    assert (get_cells(scan.table), scan.indeterminate[:2]) == ((tp, fp, fn, tn), (2, 1))
    assert get_cells(scan.indeterminate.best_case) == (tp + 2, fp, fn, tn + 1)
    assert get_cells(scan.indeterminate.worst_case) == (tp, fp + 1, fn + 2, tn)
    assert psa.auc.value == fit_roc(patients[3:].astype({"psa": float}), "psa").auc


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_report_quartiles_equal_numpy(patients, direction):
    result = rw.report(patients, markers="psa", direction=direction, counts="grade", **ILL)
    for quartiles, label in zip(result.markers[0].quartiles, ("ill", "well"), strict=True):
        rows = patients[patients.status == label]
        expected = np.quantile(np.repeat(rows.psa, rows.grade), [0.25, 0.5, 0.75])
        assert quartiles == pytest.approx(expected)


def test_report_quartile_beyond_detection_limit():
    data = {"y": [0] * 5 + [1] * 5, "x": ["<1", "<1", "2", "3", "4", "5", "6", "7", ">9", ">9"]}
    quartiles = rw.report(data, truth="y", markers="x").markers[0].quartiles
    assert quartiles == ((6, 7, ">9"), ("<1", 2, 3))


def test_report_published_intervals(patients):
    result = rw.report(patients, markers=["psa", "grade", "scan"], intervals="published", **ILL)
    marker, curve = result.markers[0], fit_roc(patients, "psa")
    assert marker.auc == curve.auc_ci(method="delong")
    assert marker.cutpoint == curve.cutpoint_ci(method="bootstrap", n_resamples=50, rng=0)
    assert marker.table == curve.at(marker.threshold, method="log")
    assert result.comparison.method == "delong"
    assert not re.search("particular to|rocwise calls|modified", result.methods)


def test_report_guarantee_equals_library(patients):
    options = {"criterion": "min-sensitivity", "at_least": 0.7}
    marker = rw.report(patients, markers="psa", guarantee=0.9, **options, **ILL).markers[0]
    expected = fit_roc(patients, "psa").cutpoint(**options, confidence_level=0.9)
    assert marker.threshold == marker.cutpoint.threshold.value == expected.threshold


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train": "age > 0"}, "no rows for validation"),
        ({"train": "site = east"}, "train names 'east'"),
        ({"thresholds": {"psa": "< 2"}, "direction": "higher"}, "lower values"),
        ({"rule_out": {"psa": "< 2"}}, "both rule_out and rule_in"),
        ({"rule_out": {"psa": "< 2"}, "rule_in": {"psa": ">= 1"}}, "no grey zone"),
        ({"indeterminate": "failed"}, "no marker has"),
        ({"guarantee": 0.9}, "needs at_least"),
        ({"refit_groups": True}, "needs by"),
        ({"combine": True}, "two or more"),
    ],
)
def test_report_rejects_invalid_study_options(patients, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.report(patients, markers="psa", **options, **ILL)


@pytest.mark.parametrize("name", ["=2+3", "<r>x</r>"])
def test_to_xlsx_stores_numbers_and_literal_text(patients, tmp_path, name):
    result = rw.report(patients.rename(columns={"psa": name}), markers=name, **ILL)
    result.to_xlsx(path := tmp_path / "report.xlsx")
    workbook, marker = openpyxl.load_workbook(path), result.markers[0]
    header, values = list(workbook["Summary"].values)[1:3]
    row = dict(zip(header, values, strict=True))
    assert (row["Marker"], row["Sensitivity: n"]) == (name, marker.table.tp)
    assert (row["AUC: low"], row["p"]) == pytest.approx((marker.auc.low, marker.pvalue), rel=1e-14)
    assert all(cell.data_type != "f" for sheet in workbook for row in sheet for cell in row)
    (sheet,) = (sheet for sheet in workbook if sheet.title.startswith("Thresholds"))
    assert [row[2] for row in sheet.values][2:-1] == marker.curve.table().tp.tolist()


def test_to_docx_has_tables_figures_and_references(patients, tmp_path):
    result = rw.report(patients.rename(columns={"scan": "<b>\0&"}), markers="<b>\0&", **ILL)
    result.to_docx(path := tmp_path / "report.docx")
    document = docx.Document(path)
    paragraphs = [paragraph.text for paragraph in document.paragraphs]
    assert {result.methods, *result.references} <= set(paragraphs)
    cells = [cell.text for cell in document.tables[1].rows[1].cells]
    assert (cells[0], cells[5].split()[-1]) == ("<b> &", f"[{result.markers[0].table.tp}/32]")
    assert len(document.inline_shapes) == sum(text.startswith("Figure") for text in paragraphs) == 3
    for write in (result.to_docx, result.to_xlsx):
        with pytest.raises(rw.InputError, match="must end in"):
            write(tmp_path / "report.pdf")


def test_save_figure_has_class_names_intervals_and_compression(patients, tmp_path):
    result = rw.report(patients, markers="psa", **ILL)
    texts = [text.get_text() for ax in result.figure().axes for text in ax.get_legend().texts]
    assert "status = ill (n = 32)" in texts
    assert f"({result.markers[0].auc.low:.3f} to" in texts[0]
    result.save_figure(path := tmp_path / "figure.tiff")
    with Image.open(path) as image:
        assert (image.info["compression"], image.info["dpi"]) == ("tiff_lzw", (300, 300))


def test_readers_command_writes_word_and_excel(run, reference_path, tmp_path):
    options = "--truth truth --rating rating --reader reader --modality treatment --case case"
    word, excel = tmp_path / "readers.docx", tmp_path / "readers.xlsx"
    path = reference_path("vandyke")
    pvalue = run("readers", path, options, "--docx", word, "--xlsx", excel, "--json").json["pvalue"]
    values = [x for sheet in openpyxl.load_workbook(excel) for row in sheet.values for x in row]
    assert pytest.approx(pvalue) in [value for value in values if isinstance(value, float)]
    cells = [cell.text for table in docx.Document(word).tables for cell in table._cells]
    assert "0.0517" in cells


def test_combination_uses_as_many_folds_as_there_are_positives():
    a, b = np.random.default_rng(0).normal(size=(2, 80))
    data = {"y": np.arange(80) < 7, "a": a, "b": b}
    assert rw.report(data, truth="y", markers=["a", "b"], combine=True).combination.n_folds == 7
