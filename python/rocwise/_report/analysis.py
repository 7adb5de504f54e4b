"""The analysis of all markers, and their comparisons, on one set of rows and in its groups."""

import copy
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations

from rocwise._compare import MarkerComparison
from rocwise._compare.joint_fit import COMPARISON_SUPPORT
from rocwise._compare.markers import compare_dataset_markers
from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.roc import CURVE_SUPPORT
from rocwise._data import Dataset, read_column, read_dataset
from rocwise._errors import InputError
from rocwise._inference.hypothesis import Hypothesis
from rocwise._report.adjusted import analyze_adjusted
from rocwise._report.config import MarkerConfig, ReportConfig, ThresholdSource
from rocwise._report.curve_kinds import format_note, use_report_terms
from rocwise._report.details import classify_rows
from rocwise._report.formatting import format_count
from rocwise._report.heterogeneity import run_heterogeneity_tests
from rocwise._report.marker_analysis import analyze_marker
from rocwise._report.progress import ProgressTracker
from rocwise._report.results import Analysis, MarkerReport, RuleComparison
from rocwise._report.study import Study
from rocwise._tables.paired import compare_tests
from rocwise._tables.score_intervals import Threshold
from rocwise._types import JointNanPolicy

#: With more fixed rules than this, their pairs are not compared.
MAX_COMPARED_RULES = 6


def count_tasks(markers: Sequence[MarkerConfig]) -> int:
    """Count the progress tasks of one analysis: one for each cut-point to estimate."""
    return sum(marker.threshold is None for marker in markers)


def inherit_thresholds(
    markers: Sequence[MarkerConfig], reference: Analysis | None, source: ThresholdSource
) -> list[MarkerConfig]:
    """Give `markers` the cut-points of `reference`, and leave out those that have none there."""
    results = {item.name: item for item in reference.markers} if reference else {}
    return [
        marker._replace(
            threshold=Threshold(results[marker.name].threshold),
            threshold_source=source,
            call=results[marker.name].call,
        )
        if marker.threshold is None
        else marker
        for marker in markers
        if marker.threshold is not None or marker.name in results
    ]


def analyze_cohort(
    study: Study,
    markers: Sequence[MarkerConfig],
    config: ReportConfig,
    tracker: ProgressTracker,
    *,
    title: str,
    training: Analysis | None = None,
) -> Analysis:
    """Analyze all rows of `study` and each of its groups; at the cut-points of any `training`."""
    main_markers = inherit_thresholds(markers, training, "training") if training else markers
    analysis = analyze_rows(study, main_markers, config, tracker, title=title)
    notes = [*analysis.notes]
    fixed = [item for item in analysis.markers if item.fixed and not item._is_in_sample]
    if len(fixed) > MAX_COMPARED_RULES:
        notes.append(f"with over {MAX_COMPARED_RULES} fixed rules, their pairs are not compared")
    else:
        comparisons = tuple(_compare_rules(study, main_markers, fixed, config, notes))
        analysis = copy.replace(analysis, rule_comparisons=comparisons)
    if study.covariates:
        # An interval of the combined score would not allow for its fit.
        measured = [marker for marker in markers if not marker.is_in_sample]
        adjusted = analyze_adjusted(
            study, measured, config, training.adjusted if training else None
        )
        analysis = copy.replace(analysis, adjusted=adjusted)
    if study.by is None:
        return copy.replace(analysis, notes=tuple(notes))

    by, groups = study.by.name, []
    prefix = f"{title}, " if study.is_training is not None else ""
    for label, rows in study.iter_groups():
        if not config.refit_groups:
            group_markers = inherit_thresholds(main_markers, analysis, "overall")
        elif training:
            reference = next((group for group in training.groups if group.name == label), None)
            group_markers = inherit_thresholds(markers, reference, "training")
        else:
            group_markers = list(markers)
        group_title = f"{prefix}{by} = {label}"
        group = analyze_rows(rows, group_markers, config, tracker, title=group_title, group=label)
        if len(group_markers) < len(markers):
            note = "a marker without a cut-point in this group's training rows is left out"
            group = copy.replace(group, notes=(*group.notes, note))
        groups.append(group)
    heterogeneity = run_heterogeneity_tests(study, analysis, groups, config)
    groups += [
        Analysis(name=label, notes=(_describe_dropped_group(missing),), _title=f"{by} = {label}")
        for label, missing in ({} if training else study.dropped_groups).items()
    ]
    if study.ungrouped_count:
        ungrouped = format_count(study.ungrouped_count, "row")
        notes.append(f"{by} is missing in {ungrouped}, included here and in no group")
    return copy.replace(
        analysis, groups=tuple(groups), heterogeneity=heterogeneity, notes=tuple(notes)
    )


def _describe_dropped_group(missing_counts: Mapping[str, int]) -> str:
    counts = ", ".join(f"{count:,} in {name}" for name, count in missing_counts.items())
    return f"all of its rows were dropped for missing values ({counts})"


def analyze_rows(
    study: Study,
    markers: Sequence[MarkerConfig],
    config: ReportConfig,
    tracker: ProgressTracker,
    *,
    title: str,
    group: Hashable = None,
) -> Analysis:
    """Analyze `markers` on the rows of `study`. In a `group`, a failure is a note, not an error."""
    is_complete = all(study.markers[marker.name].missing is None for marker in markers)
    try:
        # Incomplete markers are read one by one, so that one may lack a class.
        dataset = _read_markers(study, markers if is_complete else [], "raise")
    except InputError as error:
        if group is None:
            raise
        tracker.finish_tasks(count_tasks(markers))
        return Analysis(name=group, notes=(format_note(error),), _title=title)

    results, notes, compared = [], [], []
    for index, marker in enumerate(markers):
        try:
            sample = (
                dataset.rank(index)
                if is_complete
                else _read_markers(study, [marker], "omit").rank()
            )
            # DeLong's test does not allow for fitting a score.
            compared += [] if marker.is_in_sample else [index]
            empirical, progress = EmpiricalCurve._from_sample(sample), tracker.get_task_progress()
            results.append(analyze_marker(study, marker, empirical, config, progress))
        except InputError as error:
            use_report_terms(error).add_prefix(f"no {marker.kind} analysis of {marker.name!r}")
            if group is None:
                raise
            notes.append(format_note(error))
        tracker.finish_tasks(count_tasks([marker]))

    comparison = None
    if len(compared) > 1:
        try:
            comparison = _compare_aucs(
                dataset._replace(markers=tuple(dataset.markers[index] for index in compared))
                if is_complete
                else _read_markers(study, [markers[index] for index in compared], "available"),
                config,
            )
        except InputError as error:
            notes.append(f"the markers were not compared: {format_note(error)}")
    return Analysis(
        name=group,
        markers=tuple(results),
        comparison=comparison,
        notes=tuple(notes),
        _title=title,
        context=dataset.design.summarize(None),
    )


def _read_markers(
    study: Study, markers: Sequence[MarkerConfig], nan_policy: JointNanPolicy
) -> Dataset:
    options = study.get_input_options([marker.direction for marker in markers], nan_policy)
    support = COMPARISON_SUPPORT if nan_policy == "available" else CURVE_SUPPORT
    columns = [study.markers[marker.name] for marker in markers]
    return read_dataset(study.truth, columns, options, support)


def _compare_aucs(dataset: Dataset, config: ReportConfig) -> MarkerComparison:
    hypothesis = Hypothesis.create(confidence_level=config.confidence_level)
    return compare_dataset_markers(dataset, config.comparison_method, hypothesis)


def _compare_rules(
    study: Study,
    markers: Sequence[MarkerConfig],
    results: Sequence[MarkerReport],
    config: ReportConfig,
    notes: list[str],
) -> Iterator[RuleComparison]:
    """Compare each pair of `results` on the rows that have both; add any failure to `notes`."""
    if len(results) < 2:
        return
    configs = {marker.name: marker for marker in markers}
    tests = {
        item.name: read_column(
            item.name,
            classify_rows(study, configs[item.name], Threshold(item.threshold, item.inclusive)),
        )._replace(missing=study.markers[item.name].missing)
        for item in results
    }
    for first, second in combinations(tests, 2):
        try:
            comparison = compare_tests(
                study.truth,
                tests[first],
                tests[second],
                test_label=True,
                confidence_level=config.confidence_level,
                nan_policy="omit",
                **study.get_design_keywords(),
            )
        except InputError as error:
            notes.append(f"{first} and {second} were not compared: {format_note(error)}")
        else:
            yield RuleComparison(first, second, comparison.sensitivity, comparison.specificity)
