"""The sentences of the methods paragraph on validation, groups, rules and combined scores."""

from collections.abc import Iterator, Sequence

from rocwise._prediction.combine import CombinedMarkers
from rocwise._report.citations import Citations
from rocwise._report.config import ReportConfig
from rocwise._report.details import format_zone_rules
from rocwise._report.formatting import format_count, join_items
from rocwise._report.results import AdjustedAnalysis, Analysis, RowSelection, count_subjects

_HETEROGENEITY_TESTS = {
    "cochran": "Cochran's Q of the logits of the AUCs {cochran}",
    "holm": "the smallest Holm-adjusted p-value {holm} of DeLong's tests {delong} of the empirical "
    "AUCs in each pair of groups",
    "pearson": "Pearson's chi-square test of the sensitivities and of the specificities",
}


def describe_rows(cohorts: Sequence[Analysis], selection: RowSelection) -> Iterator[str]:
    """Describe the missing, censored and indeterminate results, and the validation."""
    markers = [marker for cohort in cohorts for marker in cohort.markers]
    if selection.uses_available_cases:
        yield "Each marker was analysed on all rows that had its result (available cases)."
    for name in dict.fromkeys(marker.name for marker in markers):
        results = [marker for marker in markers if marker.name == name]
        if censoring := [item for marker in results for item in marker.curve.censoring]:
            count = sum(item.n_below + item.n_above for item in censoring)
            treatment = (
                "tied at that end of the ranking"
                if censoring[0].treatment == "tied"
                else "fitted by censored maximum likelihood"
            )
            yield f"Results of {name} beyond a detection limit (n = {count:,}) were {treatment}."
        if unclear := [marker.indeterminate for marker in results if marker.indeterminate]:
            count = sum(item.n_positive + item.n_negative for item in unclear)
            yield (
                f"Indeterminate results of {name} (n = {count:,}) were left out of its analysis, "
                "and counted as correct in a best case and as incorrect in a worst case."
            )
    if selection.train is not None:
        training, validation = map(count_subjects, cohorts)
        yield (
            f"Any cut-point or combination was fitted only to the {training:,} training "
            f"observations ({selection.train}), and applied unchanged to the other {validation:,} "
            "for validation."
        )


def describe_combination(combination: CombinedMarkers, citations: Citations) -> Iterator[str]:
    variance = "DeLong's variance within each fold {delong}{ledell}"
    if combination.auc.method == "cv-adjusted":
        variance += ", adjusted for the dependence between folds (particular to rocwise)"
    yield citations.cite(
        "The markers were combined by logistic regression. On the rows of that fit, the AUC of the "
        f"combined score was estimated by {combination.n_folds}-fold cross-validation, with an "
        f"interval from {variance}."
    )


def describe_adjustment(
    adjusted: AdjustedAnalysis, config: ReportConfig, citations: Citations
) -> Iterator[str]:
    source = citations.cite("{janes}")
    interval = "on the logit scale" if config.intervals == "published" else "as above"
    yield (
        "The covariate-adjusted ROC curve was that of the residuals from a linear regression of "
        f"the marker on {join_items(adjusted.covariates)} among the observations without the "
        f"condition {source}. Its AUC's interval was computed {interval}, with a variance from "
        "influence values that allow for the regression."
    )


def describe_rules(cohorts: Sequence[Analysis], citations: Citations) -> Iterator[str]:
    for marker in cohorts[0].markers:
        if marker.zones is not None:
            rule_out, rule_in = format_zone_rules(marker.zones)
            yield (
                f"The condition was ruled out by {marker.name} {rule_out} and ruled in by "
                f"{marker.name} {rule_in}; each zone's likelihood ratio is that of a result in it."
            )
    if any(cohort.rule_comparisons for cohort in cohorts):
        yield citations.cite(
            "The sensitivities and specificities of fixed rules were compared by McNemar's test "
            "without continuity correction, with Tango's interval {tango}."
        )


def describe_groups(
    cohorts: Sequence[Analysis], config: ReportConfig, selection: RowSelection, citations: Citations
) -> Iterator[str]:
    if (by := selection.by) is None:
        return
    is_complete = all(
        len(x.markers) == len(cohort.markers) for cohort in cohorts for x in cohort.groups
    )
    qualifier = "" if is_complete else ", as far as its observations allowed"
    thresholds = "with its own cut-points" if config.refit_groups else "at the same thresholds"
    yield f"The analysis was repeated within each level of {by}, {thresholds}{qualifier}."
    if selection.ungrouped_count:
        ungrouped = format_count(selection.ungrouped_count, "row")
        yield f"The overall analysis included {ungrouped} with no value of {by}."
    tables = [cohort.heterogeneity for cohort in cohorts if cohort.heterogeneity is not None]
    methods = {method for table in tables for method in table["method"]}
    if tests := [
        citations.cite(text) for key, text in _HETEROGENEITY_TESTS.items() if key in methods
    ]:
        yield f"Heterogeneity between the groups was tested by {', and by '.join(tests)}."
    if "holm" in methods and config.intervals == "default":
        yield (
            "Where a group had few misranked subjects, the test of a pair moved toward a "
            "combination of the two AUCs' intervals (an adjustment particular to rocwise)."
        )
