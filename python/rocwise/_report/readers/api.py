"""`report_readers`: validate the options, read the data, and analyze each endpoint."""

import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from rocwise._data import InputOptions, check_choice
from rocwise._errors import InputError, Parameter
from rocwise._files.labels import try_parse_number
from rocwise._inference.hypothesis import Hypothesis
from rocwise._readers.anova import AnalysisOptions, CovarianceMethod, Effect, MeanInterval
from rocwise._readers.comparison import analyze_study
from rocwise._readers.estimates import MEASURES, Endpoint, ReaderMeasure, ReaderThreshold
from rocwise._readers.study import ReaderStudy
from rocwise._report.readers.reader_report import ReaderReport
from rocwise._report.readers.source import Layout, match_label, read_readings
from rocwise._types import Alternative, DataSource, Direction, JointNanPolicy, Labels


def report_readers(
    data: DataSource | str | os.PathLike[str],
    *,
    truth: str,
    rating: str | Sequence[str],
    reader: str | None = None,
    modality: str | None = None,
    case: str | None = None,
    standalone: Hashable = None,
    measure: ReaderMeasure = "auc",
    threshold: ReaderThreshold = None,
    readers: Effect = "random",
    cases: Effect = "random",
    covariance: CovarianceMethod = "jackknife",
    mean_interval: MeanInterval = "adjusted",
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
    null_value: float | None = None,
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    levels: Sequence[Hashable] | None = None,
    where: str | Sequence[str] | None = None,
    nan_policy: JointNanPolicy = "raise",
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> ReaderReport:
    """Analyze a reader study for a paper: tables, figures and methods text.

    Parameters
    ----------
    data : data frame, dict of columns, or path
        As for `report`.
    truth : str
        The column with the true class.
    rating : str or list of str
        The column of ratings, or in the wide layout each reader's column.
    reader : str, optional
        The column that names the reader. Without it, the layout is wide.
    modality : str, optional
        The column that names the modality, if there are several.
    case : str, optional
        The column that names the case; required unless each row is one case.
    standalone : label, optional
        As for `compare_readers`; in the wide layout, the model's column among `rating`.
    measure : {"auc", "sensitivity", "specificity"}
        The primary endpoint, to which `alternative`, `margin` and `null_value` apply.
    threshold : number or category, or a dict of them by modality
        With it, all three measures are reported. A rating equal to it is negative.
    readers, cases, covariance, mean_interval, alternative, margin, null_value, direction
        As for `compare_readers`.
    nan_policy : {"raise", "omit", "available"}
        As for `compare_readers`.
    levels : list, optional
        For ratings of text, their labels in ascending order.
    confidence_level, pos_label, neg_label, where, encoding, sheet, decimal
        As for `report`.

    Returns
    -------
    ReaderReport

    Raises
    ------
    InputError
        If an option or the data are invalid.

    Examples
    --------
    >>> import rocwise as rw
    >>> data = {"ill": [0, 0, 0, 1, 1, 1], "R1": [1, 2, 4, 3, 4, 5], "R2": [1, 3, 2, 2, 5, 4]}
    >>> report = rw.report_readers(data, truth="ill", rating=["R1", "R2"])
    >>> round(report.comparison.auc[0].value, 3)
    0.833
    """
    # The options are validated before a large file is read.
    analysis = AnalysisOptions(readers, cases, covariance, mean_interval).check()
    check_choice("measure", measure, MEASURES)
    hypothesis = Hypothesis.create(alternative, margin, confidence_level)
    ratings = tuple(rating) if isinstance(rating, list | tuple) else (rating,)
    filters = () if where is None else tuple(where) if isinstance(where, list | tuple) else (where,)
    study, selection = read_readings(
        data,
        Layout(truth, ratings, reader, modality, case),
        standalone,
        levels,
        filters,
        InputOptions(pos_label, neg_label, direction, nan_policy=nan_policy),
        {"encoding": encoding, "sheet": sheet, "decimal": decimal},
    )
    threshold = _match_threshold(threshold, study)

    def create_endpoint(name: ReaderMeasure) -> Endpoint:
        return Endpoint.create(name, None if name == "auc" else threshold, study)

    endpoint = create_endpoint(measure)
    comparison = analyze_study(study, endpoint, hypothesis, null_value, analysis)
    two_sided = Hypothesis.create(confidence_level=confidence_level)
    secondary = tuple(
        analyze_study(study, create_endpoint(name), two_sided, None, analysis)
        for name in MEASURES
        if name != measure and threshold is not None
    )
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    return ReaderReport(
        source=path.name if path else None,
        comparison=comparison,
        secondary=secondary,
        _selection=selection,
        _input_path=path and path.resolve(),
        context=comparison.context,
    )


def _match_threshold(threshold: ReaderThreshold, study: ReaderStudy) -> ReaderThreshold:
    """Spell modalities and ratings as in the data. The key None stands for all other modalities."""
    categories = study.dataset.markers[0].categories

    def match_rating(value: Hashable) -> Hashable:
        rating: Hashable = match_label(value, categories) if categories else try_parse_number(value)
        return rating

    if not isinstance(threshold, Mapping):
        return None if threshold is None else match_rating(threshold)
    by_label = {
        key if key is None else match_label(key, study.modalities): match_rating(value)
        for key, value in threshold.items()
    }
    if len(by_label) < len(threshold):
        raise InputError(t"{Parameter('threshold')} names a modality twice", parameter="threshold")
    defaults = dict.fromkeys(study.modalities, by_label.pop(None)) if None in by_label else {}
    return defaults | by_label
