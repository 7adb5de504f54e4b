"""The markers' covariate-adjusted curves."""

from collections.abc import Sequence

import numpy as np

from rocwise._compare import compare_markers
from rocwise._curves.adjusted import AdjustedCutpoint
from rocwise._curves.options import AucMethod
from rocwise._curves.roc import roc
from rocwise._errors import InputError
from rocwise._files.table import get_present_mask
from rocwise._report.config import MarkerConfig, ReportConfig
from rocwise._report.curve_kinds import format_note
from rocwise._report.results import AdjustedAnalysis, AdjustedMarker
from rocwise._report.study import Study
from rocwise._tables.table import DiagnosticTable, diagnostic_test


def analyze_adjusted(
    study: Study,
    markers: Sequence[MarkerConfig],
    config: ReportConfig,
    training: AdjustedAnalysis | None = None,
) -> AdjustedAnalysis:
    """Adjust each marker that can be, and raise if none can. Use the cut-points of `training`."""
    results, errors = [], {}
    for marker in markers:
        try:
            results.append(_adjust_marker(study, marker, config, training))
        except InputError as error:
            error.add_prefix(f"no adjusted analysis of {marker.name!r}")
            errors[marker.name] = error
    if not results:
        raise next(iter(errors.values()))
    notes, comparison = list(map(format_note, errors.values())), None
    directions = {marker.name: marker.direction for marker in markers if marker.name not in errors}
    if len(directions) > 1:
        try:
            comparison = compare_markers(
                study.truth,
                {name: study.markers[name] for name in directions},
                covariates=study.covariates,
                direction=directions,
                method=config.comparison_method,
                confidence_level=config.confidence_level,
                nan_policy="available",
                **study.get_design_keywords(),
            )
        except InputError as error:
            notes.append(f"the adjusted AUCs were not compared: {format_note(error)}")
    return AdjustedAnalysis(tuple(study.covariates), tuple(results), comparison, tuple(notes))


def _adjust_marker(
    study: Study, marker: MarkerConfig, config: ReportConfig, training: AdjustedAnalysis | None
) -> AdjustedMarker:
    curve = roc(
        study.truth,
        study.markers[marker.name],
        covariates=study.covariates,
        direction=marker.direction,
        nan_policy="omit",
        **study.get_design_keywords(),
    )
    method: AucMethod | None = "delong-logit" if config.intervals == "published" else None
    test = curve.test_auc(method=method, confidence_level=config.confidence_level)
    cutpoint, table = None, None
    if training is not None:
        cutpoint = next((x.cutpoint for x in training.markers if x.name == marker.name), None)
        table = None if cutpoint is None else _tabulate(study, marker, cutpoint, config)
    elif marker.threshold is None and config.guarantee is None:
        cutpoint = curve.cutpoint(config.criterion, at_least=config.at_least)
    return AdjustedMarker(marker.name, test.auc, test.pvalue, cutpoint, table)


def _tabulate(
    study: Study, marker: MarkerConfig, cutpoint: AdjustedCutpoint, config: ReportConfig
) -> DiagnosticTable:
    columns = [study.markers[marker.name], *study.covariates.values()]
    rows = study.select_rows(np.logical_and.reduce(list(map(get_present_mask, columns))))
    is_beyond = np.greater if marker.direction == "higher" else np.less
    return diagnostic_test(
        rows.truth,
        is_beyond(rows.markers[marker.name].values, cutpoint.predict(rows.covariates)),
        test_label=True,
        prevalence=config.prevalence,
        method=config.table_method,
        confidence_level=config.confidence_level,
        **rows.get_design_keywords(),
    )
