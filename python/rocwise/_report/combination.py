"""The markers' logistic score, as one more marker of a report."""

import copy
from collections.abc import Callable, Sequence
from functools import partial

from rocwise._data import read_column
from rocwise._errors import InputError
from rocwise._prediction.combine import CombinedMarkers, combine_markers
from rocwise._prediction.training import DEFAULT_FOLD_COUNT
from rocwise._report.config import MarkerConfig, ReportConfig
from rocwise._report.results import Analysis
from rocwise._report.study import Study


def add_combined_score(
    study: Study, markers: Sequence[MarkerConfig], config: ReportConfig
) -> tuple[Study, MarkerConfig, CombinedMarkers]:
    """Fit the score to the training rows, and compute it for every row that has all markers."""
    training = study if study.is_training is None else study.select_rows(study.is_training)
    try:
        combine = partial(
            combine_markers,
            training.truth,
            training.markers,
            rng=config.seed,
            method="delong" if config.intervals == "published" else "cv-adjusted",
            confidence_level=config.confidence_level,
            nan_policy="omit",
            **training.get_design_keywords(),
        )
        combination = _use_feasible_folds(combine)
        scores = combination.predict(study.markers, nan_policy="propagate")
    except InputError as error:
        error.add_prefix("the markers cannot be combined")
        raise
    name = "combined"
    while any(marker.name == name for marker in markers):
        name = f"({name})"
    column = read_column(name, scores)._replace(name=name)
    marker = MarkerConfig(name, "higher", "empirical", is_in_sample=True)
    return study._replace(markers={**study.markers, name: column}), marker, combination


def _use_feasible_folds(combine: Callable[..., CombinedMarkers]) -> CombinedMarkers:
    """Use the default number of folds, or as many as the smaller class has units."""
    for fold_count in range(DEFAULT_FOLD_COUNT, 2, -1):
        try:
            return combine(n_folds=fold_count)
        except InputError as error:
            if error.parameter != "n_folds":
                raise
    return combine(n_folds=2)


def use_cross_validated_auc(analysis: Analysis, combination: CombinedMarkers) -> Analysis:
    """Replace the apparent AUC of the combined score, which is the last marker."""
    *markers, combined = analysis.markers
    notes = ("its AUC is cross-validated", *combined.notes)
    combined = copy.replace(combined, auc=combination.auc, notes=notes)
    return copy.replace(analysis, markers=(*markers, combined))
