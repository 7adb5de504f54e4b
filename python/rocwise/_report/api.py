"""`report`: validate the options, read the data, and analyze all rows and each group."""

import copy
import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from rocwise._data import (
    Resampling,
    check_choice,
    check_confidence_level,
    check_flag,
    check_number,
)
from rocwise._data.dataset import read_directions
from rocwise._data.labels import read_labels
from rocwise._errors import InputError, Parameter
from rocwise._inference.statistics import Criterion, OptimalCutpoint
from rocwise._report.accuracy_report import Report
from rocwise._report.analysis import count_tasks
from rocwise._report.cohorts import analyze_study
from rocwise._report.config import (
    IntervalSet,
    MarkerConfig,
    ReportConfig,
    read_covariate_names,
    read_marker_names,
    read_marker_option,
)
from rocwise._report.curve_kinds import CURVE_KINDS, CurveKind
from rocwise._report.results import RowSelection
from rocwise._report.study import read_study
from rocwise._types import DataSource, Direction, JointNanPolicy, Labels, Progress, RandomState


def report(
    data: DataSource | str | os.PathLike[str],
    *,
    truth: str,
    markers: str | Sequence[str],
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction | Sequence[Direction] | Mapping[str, Direction] | None = None,
    thresholds: Mapping[str, Hashable] | None = None,
    rule_out: Mapping[str, str] | None = None,
    rule_in: Mapping[str, str] | None = None,
    indeterminate: Labels | None = None,
    curve: CurveKind | Mapping[str, CurveKind] = "empirical",
    levels: Mapping[str, Sequence[Hashable]] | None = None,
    criterion: Criterion = "youden",
    at_least: float | None = None,
    guarantee: float | None = None,
    train: str | None = None,
    combine: bool = False,
    covariates: str | Sequence[str] | None = None,
    by: str | None = None,
    refit_groups: bool = False,
    where: str | Sequence[str] | None = None,
    prevalence: float | None = None,
    counts: str | None = None,
    sample_weight: str | None = None,
    cluster: str | None = None,
    nan_policy: JointNanPolicy = "raise",
    intervals: IntervalSet = "default",
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    rng: RandomState = 0,
    progress: Progress = False,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Report:
    """Analyze markers for a paper: AUCs, cut-points, 2x2 tables, comparisons and methods text.

    Parameters
    ----------
    data : data frame, dict of columns, or path
        A path is a text, Excel, Parquet, SPSS or Stata file, and needs the ``report`` extra.
    truth : str
        The column with the true class.
    markers : str or list of str
        Up to 50 columns of numbers, ordered categories or yes/no results.
    pos_label : label or list of labels, optional
        The labels that mean the condition. It is inferred only for bool, 0/1 and -1/1.
    neg_label : label or list of labels, optional
        The labels that mean its absence; required if there are several. A label in neither list
        is an error.
    direction : {"higher", "lower"}, or a list or dict of them by marker, optional
        Which values indicate the condition: by default those that a marker's rule says, or else
        higher ones. It is never chosen from the data.
    thresholds : dict, optional
        Thresholds fixed in advance, by marker, to report instead of estimated cut-points. Each is
        a value beyond which a result is positive, or a rule such as ``">= 11"``.
    rule_out, rule_in : dict, optional
        By marker, the rules of the two zones around a grey zone, such as ``"< 3"`` and ``">= 8"``.
    indeterminate : label or list of labels, optional
        The cells of markers that mean a test without a clear result. They are counted, left out of
        that marker's analysis, and included in a best and a worst case.
    curve : str, or dict of them by marker
        ``"empirical"``, ``"binormal"``, ``"binormal-log"``, ``"binormal-boxcox"``, ``"bigamma"``,
        ``"kernel"``, or for ratings ``"ordinal"`` and ``"proper"``.
    levels : dict, optional
        For a marker of text, its labels in ascending order.
    criterion : str
        How cut-points are chosen; see `Curve.cutpoint`.
    at_least : float, optional
        The bound of ``"min-sensitivity"`` and ``"min-specificity"``.
    guarantee : float, optional
        The confidence with which `at_least` must hold in the population, such as 0.95.
    train : str, optional
        A filter as for `where`. Cut-points and models are fitted to the rows that pass it, and
        evaluated on the others in ``validation``.
    combine : bool
        Add the score of `combine_markers` as a last marker.
    covariates : str or list of str, optional
        Columns for which each marker's curve is also adjusted; see `roc`.
    by : str, optional
        Also analyze each of this column's groups, of which there may be 100. A row whose group
        is missing stays in the analysis of all rows.
    refit_groups : bool
        Choose each group's own cut-points, instead of evaluating those of all rows.
    where : str or list of str, optional
        Keep the rows that pass every filter, such as ``"age > 21 and sex = female"``.
    prevalence : float, optional
        For the predictive values and the accuracy. It does not change the cut-point.
    counts : str, optional
        The column with the number of subjects that each row stands for.
    sample_weight : str, optional
        The column with sampling weights.
    cluster : str, optional
        The column with an id shared by correlated rows.
    nan_policy : {"raise", "omit", "available"}
        ``"omit"`` drops a row with any missing value from the analysis of every marker. With
        ``"available"``, each marker uses every row that has it and its true class.
    intervals : {"default", "published"}
        ``"published"`` uses only methods that a referee can cite: DeLong's, Clopper and Pearson's,
        the log interval and the percentile bootstrap. They cover less in small samples.
    confidence_level : float
        Of all intervals.
    n_resamples : int
        Of each bootstrap.
    rng : int, numpy.random.Generator or None
        The seed. It is fixed by default, so that a report is reproducible.
    progress : bool or callable
        ``True`` for a line on standard error, or a function of the resamples done and their
        total over the whole report.
    encoding : str, optional
        The encoding of a text file.
    sheet : str, optional
        The sheet of a workbook.
    decimal : {".", ","}, optional
        The decimal mark of a file.

    Returns
    -------
    Report

    Raises
    ------
    InputError
        If an option or the data are invalid.
    FitError
        If a chosen model has no fit on all rows. In a group, that is a note.

    Examples
    --------
    >>> import rocwise as rw
    >>> result = rw.report(rw.datasets.prostate(), truth="nodes", markers=["acid_phosphatase"])
    >>> marker = result.markers[0]
    >>> marker.auc.value, marker.call, marker.table.tp
    (0.725, '> 66.5', 16)
    """
    # The options are validated before a large file is read.
    names = read_marker_names(truth, markers)
    covariate_names = read_covariate_names(covariates, truth, names)
    directions = _read_stated_directions(direction, names)
    kinds = read_marker_option(
        "curve", dict.fromkeys(names, curve) if isinstance(curve, str) else curve, names
    )
    for kind in kinds.values():
        check_choice("curve", kind, CURVE_KINDS)
    rule_options = {"thresholds": thresholds, "rule_out": rule_out, "rule_in": rule_in}
    rules = {key: read_marker_option(key, option, names) for key, option in rule_options.items()}
    OptimalCutpoint.create(criterion, at_least=at_least)
    check_choice("nan_policy", nan_policy, ("raise", "omit", "available"))
    check_choice("intervals", intervals, get_args(IntervalSet.__value__))
    if guarantee is not None:
        guarantee = check_number("guarantee", guarantee, 0, 1)
    for parameter, is_unusable, requirement in (
        ("guarantee", guarantee and at_least is None, t"{Parameter('at_least')}"),
        ("refit_groups", check_flag("refit_groups", refit_groups) and not by, t"{Parameter('by')}"),
        ("combine", check_flag("combine", combine) and len(names) < 2, t"two or more markers"),
    ):
        if is_unusable:
            raise InputError(t"{Parameter(parameter)} needs " + requirement, parameter=parameter)
    confidence_level = check_confidence_level(confidence_level)
    if prevalence is not None:
        prevalence = check_number("prevalence", prevalence, 0, 1)
    resampling = Resampling.create(n_resamples, rng, progress)
    drawn_seed = resampling.seed
    filters = () if where is None else tuple(where) if isinstance(where, list | tuple) else (where,)
    design_columns = {"counts": counts, "sample_weight": sample_weight, "cluster": cluster}
    design = {keyword: name for keyword, name in design_columns.items() if name is not None}

    study, row_counts = read_study(
        data,
        truth=truth,
        markers=names,
        pos_label=pos_label,
        neg_label=neg_label,
        levels=read_marker_option("levels", levels, names),
        design=design,
        by=by,
        where=filters,
        train=train,
        covariates=covariate_names,
        indeterminate=read_labels("indeterminate", indeterminate),
        drop_missing=nan_policy == "omit",
        available_cases=nan_policy == "available",
        encoding=encoding,
        sheet=sheet,
        decimal=decimal,
    )
    config = ReportConfig(
        pos_label=study.pos_label,
        neg_label=study.neg_label,
        prevalence=prevalence,
        criterion=criterion,
        at_least=at_least,
        guarantee=guarantee,
        intervals=intervals,
        refit_groups=refit_groups,
        confidence_level=confidence_level,
        n_resamples=resampling.n_resamples,
        seed=int(rng) if isinstance(rng, int | np.integer) else drawn_seed % 2**32,
    )
    marker_configs = [
        MarkerConfig.from_column(
            study.markers[name],
            directions.get(name),
            kinds.get(name, "empirical"),
            {key: option[name] for key, option in rules.items() if option.get(name) is not None},
        )
        for name in names
    ]
    if neg_label is None:
        # A result records only a `neg_label` that was passed, as in the direct calls.
        study = study._replace(neg_label=None)
    overall, validation, combination = analyze_study(
        study, marker_configs, config, resampling, combine=combine
    )
    notes = [*study.notes, *overall.notes]
    if criterion != "youden" and not (count_tasks(marker_configs) or combine):
        notes.append(f"the criterion {criterion} was not used, since no cut-point is estimated")
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    is_available = nan_policy == "available"
    return Report(
        source=path.name if path else None,
        validation=validation,
        combination=combination,
        _overall=copy.replace(overall, notes=tuple(notes)),
        _config=config,
        _selection=RowSelection(
            truth, row_counts, filters, by, study.ungrouped_count, design, train, is_available
        ),
        _input_path=path and path.resolve(),
        context=overall.context
        and overall.context._replace(n_dropped=row_counts.dropped, neg_label=config.neg_label),
    )


def _read_stated_directions(
    direction: Direction | Sequence[Direction] | Mapping[str, Direction] | None, names: list[str]
) -> dict[str, Direction]:
    """Return the direction of each marker for which the user stated one."""
    if direction is None or isinstance(direction, Mapping):
        by_marker = read_marker_option("direction", direction, names)
        names, direction = list(by_marker), list(by_marker.values())
    return dict(zip(names, read_directions(direction, len(names)), strict=True))
