"""The analysis of a whole study: of all rows, or of its training and validation rows."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

from rocwise._data import Resampling, find_positive_rows, read_column
from rocwise._errors import InputError, Parameter
from rocwise._prediction.combine import CombinedMarkers
from rocwise._report.analysis import analyze_cohort, count_tasks
from rocwise._report.combination import add_combined_score, use_cross_validated_auc
from rocwise._report.config import MarkerConfig, ReportConfig
from rocwise._report.formatting import format_count
from rocwise._report.progress import ProgressTracker
from rocwise._report.results import Analysis
from rocwise._report.study import Study
from rocwise._report.tables import ALL_ROWS
from rocwise._types import BoolArray


class StudyResults(NamedTuple):
    #: Of all rows, or of the training rows.
    overall: Analysis
    validation: Analysis | None
    combination: CombinedMarkers | None


def analyze_study(
    study: Study,
    markers: Sequence[MarkerConfig],
    config: ReportConfig,
    resampling: Resampling,
    *,
    combine: bool,
) -> StudyResults:
    is_training, combination = study.is_training, None
    if is_training is not None:
        _check_split(study, is_training)
    if combine:
        study, combined, combination = add_combined_score(study, markers, config)
        markers = [*markers, combined]
    training = study if is_training is None else study.select_rows(is_training)
    group_count = sum(1 for _ in training.iter_groups()) if config.refit_groups else 0
    tracker = ProgressTracker(resampling, (1 + group_count) * count_tasks(markers))
    title = ALL_ROWS if is_training is None else "Training rows"
    overall = analyze_cohort(training, markers, config, tracker, title=title)
    if combination is not None:
        overall = use_cross_validated_auc(overall, combination)
    if is_training is None:
        return StudyResults(overall, None, combination)

    markers = [marker._replace(is_in_sample=False) for marker in markers]
    rows = study.select_rows(~is_training)
    try:
        validation = analyze_cohort(
            rows, markers, config, tracker, title="Validation rows", training=overall
        )
    except InputError as error:
        error.add_prefix("in the validation rows")
        raise
    if count := study.count_shared_clusters(read_column("train", is_training)):
        note = f"not independent of the training rows, which share {format_count(count, 'cluster')}"
        validation = copy.replace(validation, notes=(*validation.notes, note))
    return StudyResults(overall, validation, combination)


def _check_split(study: Study, is_training: BoolArray) -> None:
    is_positive = find_positive_rows(study.truth, study.pos_label, neg_label=study.neg_label)[0]
    for name, mask in (("training", is_training), ("validation", ~is_training)):
        if is_positive[mask].all() or not is_positive[mask].any():
            content = "only one class" if mask.any() else "no rows"
            raise InputError(
                t"{Parameter('train')} leaves {content} for {name}",
                parameter="train",
                hint="both the rows that pass it and the others need both classes",
            )
