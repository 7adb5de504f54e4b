"""The methods paragraph, which follows the methods that the results themselves report."""

from collections.abc import Mapping, Sequence

import numpy as np

from rocwise._display import format_number
from rocwise._inference.differences import ADJUSTED_NOTE
from rocwise._prediction.combine import CombinedMarkers
from rocwise._report import method_descriptions as descriptions
from rocwise._report import study_methods
from rocwise._report.citations import Citations
from rocwise._report.config import ReportConfig
from rocwise._report.document import Methods
from rocwise._report.formatting import format_class, join_items
from rocwise._report.results import Analysis, MarkerReport, RowSelection


def write_methods(
    cohorts: Sequence[Analysis],
    combination: CombinedMarkers | None,
    config: ReportConfig,
    selection: RowSelection,
) -> Methods:
    """`cohorts` are the analysis of all rows, or those of the training and validation rows."""
    truth, rows, design = selection.truth, selection.rows, selection.design
    citations = Citations()
    analyses = [*cohorts, *(group for cohort in cohorts for group in cohort.groups)]
    markers = [marker for analysis in analyses for marker in analysis.markers]
    n_positive = sum(cohort.n_positive or 0 for cohort in cohorts)
    n_negative = sum(cohort.n_negative or 0 for cohort in cohorts)
    sentences = [
        f"The analysis included {n_positive:,} observations with the condition "
        f"({format_class(truth, config.pos_label)}) and {n_negative:,} without "
        f"({format_class(truth, config.neg_label)})."
    ]
    if where := selection.where:
        filters = [f"({text})" if where[1:] and " or " in text.lower() else text for text in where]
        sentences.append(
            f"It was restricted to rows with {join_items(filters)}, which excluded "
            f"{rows.excluded:,} of {rows.read:,}."
        )
    if rows.dropped:
        dropped = "one row was" if rows.dropped == 1 else f"{rows.dropped:,} rows were"
        sentences.append(f"Because of missing values, {dropped} left out of all analyses.")
    sentences += study_methods.describe_rows(cohorts, selection)
    sentences += _describe_curves(markers, config, citations)
    if combination is not None:
        sentences += study_methods.describe_combination(combination, citations)
    sentences += _describe_cutpoints(markers, config, citations)
    sentences += _describe_tables(markers, config, citations)
    sentences += study_methods.describe_rules(cohorts, citations)
    sentences += _describe_comparisons(analyses, design, citations)
    if (adjusted := cohorts[0].adjusted) is not None:
        sentences += study_methods.describe_adjustment(adjusted, config, citations)
    sentences += _describe_design(design, citations)
    sentences += study_methods.describe_groups(cohorts, config, selection, citations)
    if any(marker.cutpoint or marker.auc.method == "bootstrap" for marker in markers):
        sampling_unit = "whole clusters" if "cluster" in design else "within each class"
        sentences.append(
            f"Bootstraps used {config.n_resamples:,} resamples, drawing {sampling_unit}, with seed "
            f"{config.seed}."
        )
    return citations.build_methods(sentences)


def _describe_curves(
    markers: list[MarkerReport], config: ReportConfig, citations: Citations
) -> list[str]:
    sentences = []
    if scored_markers := [marker for marker in markers if marker.kind != "binary"]:
        curve_methods = citations.describe_by_subject(
            descriptions.CURVES, ((marker.kind, marker.name) for marker in scored_markers)
        )
        sentences.append(f"The receiver operating characteristic (ROC) curve was {curve_methods}.")
        if any(marker.is_model for marker in scored_markers):
            sentences.append(
                "A fitted curve gave its own AUC and any estimated cut-point, whereas the 2x2 "
                "table counted the observations at the threshold."
            )
        direction_descriptions = {
            direction: f"{direction} values" for direction in ("higher", "lower")
        }
        directions = citations.describe_by_subject(
            direction_descriptions,
            ((str(marker.direction), marker.name) for marker in scored_markers),
        )
        sentences.append(f"The condition was taken to be indicated by {directions}.")
    auc_methods = citations.describe_by_subject(
        descriptions.INTERVALS,
        ((marker.auc.method, marker.name) for marker in markers if not marker._is_in_sample),
    )
    percent = f"{100 * config.confidence_level:g}%"
    return [
        *sentences,
        f"All confidence intervals are at the {percent} level. For the area under the curve (AUC) "
        f"they were obtained by {auc_methods}.",
        "The two-sided test that an AUC is 0.5 inverts its interval.",
    ]


def _describe_cutpoints(
    markers: list[MarkerReport], config: ReportConfig, citations: Citations
) -> list[str]:
    sentences = []
    fixed = [
        f"{marker.name} {marker.call}" for marker in markers if marker.threshold_source == "given"
    ]
    if fixed:
        rules = join_items(dict.fromkeys(fixed))
        sentences.append(f"A positive result was defined in advance as {rules}.")
    if fitted := dict.fromkeys(
        marker.name for marker in markers if marker.threshold_source != "given"
    ):
        objective = citations.describe(descriptions.CRITERIA, config.criterion)
        bound = "" if config.at_least is None else f" {format_number(float(config.at_least))}"
        subject = "cut-points of {} were" if len(fitted) > 1 else "cut-point of {} was"
        sentences.append(f"The {subject.format(join_items(fitted))} chosen to {objective}{bound}.")
        if config.guarantee is not None:
            sentences.append(
                citations.cite(
                    "By the distribution of order statistics {tong}, that bound holds in the "
                    f"population with {100 * config.guarantee:g}% confidence."
                )
            )
    if any(len(marker.ties) > 1 for marker in markers):
        sentences.append(
            "Of equally good cut-points, the middle one was reported (of two middle ones, the more "
            "sensitive)."
        )
    cutpoints = [(marker.name, marker.cutpoint) for marker in markers if marker.cutpoint]
    if cutpoints:
        usages = ((cutpoint.method, name) for name, cutpoint in cutpoints)
        description = citations.describe_by_subject(descriptions.INTERVALS, usages)
        has_rates = any(marker.cutpoint and not marker.is_model for marker in markers)
        rates = "its sensitivity, specificity and Youden's index" if has_rates else "Youden's index"
        sentences.append(
            f"Intervals for an estimated cut-point and for {rates} allow for choosing it, and were "
            f"obtained by {description}."
        )
    if any(cutpoint.out_of_bag for _, cutpoint in cutpoints):
        sentences.append(
            citations.cite(
                "Because accuracy at a cut-point chosen on the same data is optimistic, the "
                "cut-point was chosen anew in each bootstrap resample, to estimate that optimism "
                "{optimism} and the accuracy on the observations left out (out of bag) {thiele}."
            )
        )
    return sentences


def _describe_tables(
    markers: list[MarkerReport], config: ReportConfig, citations: Citations
) -> list[str]:
    usages = [
        ("log odds ratio" if (value.method, name) == ("log", "odds ratio") else value.method, name)
        for marker in markers
        for name, value in marker._get_printed_estimates().items()
        if value is marker.table.estimates[name] and value.method != "given"
    ]
    # Tables with a small cell change their method, so a measure may be listed with two methods.
    has_mixed_methods = len(set(usages)) > len({name for _, name in usages})
    caveat = (
        " (where two are named, MOVER served tables with a small cell)" if has_mixed_methods else ""
    )
    subject = "Other intervals" if any(marker.cutpoint for marker in markers) else "Intervals"
    method_descriptions = descriptions.INTERVALS | (
        descriptions.PUBLISHED_TABLE_INTERVALS if config.intervals == "published" else {}
    )
    source = (
        "the prevalence in the sample"
        if config.prevalence is None
        else f"a prevalence of {100 * config.prevalence:g}%"
    )
    return [
        f"{subject} from the 2x2 table treat the threshold as fixed, and were obtained by "
        f"{citations.describe_by_subject(method_descriptions, usages)}{caveat}.",
        f"Predictive values and accuracy refer to {source}.",
    ]


def _describe_comparisons(
    analyses: Sequence[Analysis], design: Mapping[str, str], citations: Citations
) -> list[str]:
    tests = [
        (group.comparison, group._title.lower() if group.name is None else group._title)
        for group in analyses
        if group.comparison is not None
    ]
    if not tests:
        return []
    paired = citations.cite(
        "The markers' empirical AUCs were compared by DeLong's two-sided test for paired data "
        "{delong}"
    )
    has_several_pairs = any(len(test.pairs) > 1 for test, _ in tests)
    holm = (
        citations.cite(", with Holm's adjustment of the p-values {holm}")
        if has_several_pairs
        else ""
    )
    sentences = [f"{paired}{holm}."]
    if any(ADJUSTED_NOTE in test.pairs.notes for test, _ in tests):
        sentences.append(
            "Where few subjects were misranked, its variance was increased to allow for misranked "
            "subjects absent from the sample (an adjustment particular to rocwise)."
        )
    if design.keys() & {"sample_weight", "cluster"}:
        sentences.append(
            "For clusters or unequal weights, its statistic was referred to Student's "
            "t (a correction particular to rocwise)."
        )
    if any(np.isnan(test.pairs["se"]).any() for test, _ in tests):
        sentences.append(
            citations.cite(
                "Where a difference had no usable variance, its interval and test combined the two "
                "AUCs' score intervals as if independent (MOVER) {zou}."
            )
        )
    if has_several_pairs:
        usages = ((test.method, title) for test, title in tests)
        description = citations.describe_by_subject(descriptions.TESTS, usages)
        sentences.append(f"That all AUCs are equal was tested by {description}.")
    return sentences


def _describe_design(design: Mapping[str, str], citations: Citations) -> list[str]:
    sentences = []
    if "counts" in design:
        sentences.append(f"Each row stood for the number of observations in {design['counts']}.")
    if "sample_weight" in design:
        sentences.append(f"Observations had the sampling weights in {design['sample_weight']}.")
    if "cluster" in design:
        source = citations.cite("{obuchowski}")
        sentences.append(f"Variances allowed for clustering by {design['cluster']} {source}.")
    if design.keys() & {"sample_weight", "cluster"}:
        sentences.append(
            citations.cite("Intervals for proportions used effective sample sizes {korn}.")
        )
    return sentences
