"""The methods paragraph of a reader study."""

from collections.abc import Iterator, Sequence

from rocwise._readers import ReaderComparison
from rocwise._report.citations import Citations
from rocwise._report.document import Methods
from rocwise._report.formatting import format_count, join_items
from rocwise._report.method_descriptions import INTERVALS
from rocwise._report.readers.tables import describe_design

#: "The analysis treated ..."
_EFFECTS = {
    ("random", "random"): "both readers and cases as random",
    ("fixed", "random"): "readers as fixed and cases as random",
    ("random", "fixed"): "readers as random and cases as fixed",
}


def write_methods(primary: ReaderComparison, secondary: Sequence[ReaderComparison]) -> Methods:
    citations, comparisons = Citations(), [primary, *secondary]
    return citations.build_methods(
        [
            *_describe_data(primary),
            *_describe_endpoints(comparisons),
            *_describe_analysis(primary, citations),
            *_describe_hypothesis(primary, citations, has_secondary=bool(secondary)),
            *_describe_reader_intervals(comparisons, citations),
        ]
    )


def _describe_data(comparison: ReaderComparison) -> Iterator[str]:
    design = comparison._study.dataset.design
    labels = comparison.modalities[: -1 if comparison._study.has_standalone else None]
    modalities = f" in {len(labels)} modalities ({join_items(labels)})" if len(labels) > 1 else ""
    yield (
        f"The study had {format_count(len(comparison.readers), 'reader')} and "
        f"{format_count(len(design.positive), 'case')} ({design.n_positive:,} with the condition "
        f"and {design.n_negative:,} without){modalities}; {describe_design(comparison)}."
    )
    if comparison._study.has_standalone:
        yield f"The standalone model ({comparison.standalone}) gave one score for each case."
    if comparison.n_dropped_readings:
        cases = format_count(comparison.n_dropped, "case")
        yield (
            f"Missing values led to the exclusion of "
            f"{format_count(comparison.n_dropped_readings, 'reading')}"
            f"{f', including all those of {cases}' if comparison.n_dropped else ''}."
        )
    if not comparison._study.dataset.is_plain:
        yield (
            "Each estimate used all cases that its reader had rated, which assumes that readings "
            "were absent by design or completely at random."
        )


def _describe_endpoints(comparisons: Sequence[ReaderComparison]) -> Iterator[str]:
    primary, *secondary = (
        "the area under the empirical ROC curve (AUC)" if item.measure == "auc" else item.measure
        for item in comparisons
    )
    yield f"The {'primary ' * bool(secondary)}endpoint was {primary}, averaged over readers" + (
        f"; the secondary endpoints were {join_items(secondary)}." if secondary else "."
    )
    if rules := next(filter(None, (item._list_rules() for item in comparisons)), None):
        labels = comparisons[0].modalities
        by_modality = (f"{rule} for {label}" for rule, label in zip(rules, labels, strict=True))
        rule = rules[0] if len(set(rules)) == 1 else join_items(by_modality)
        yield f"A case was called positive at a rating {rule}."


def _describe_analysis(comparison: ReaderComparison, citations: Citations) -> Iterator[str]:
    readers, cases, covariance, mean_interval = comparison._options
    text = "The Obuchowski-Rockette method {rockette} was used, treating "
    text += _EFFECTS[readers, cases]
    if cases == "random":
        text += ", with covariances from " + (
            "DeLong's method {delong}" if covariance == "delong" else "the jackknife over cases"
        )
    if readers == cases:
        text += " and Hillis's degrees of freedom {hillis}"
    yield citations.cite(f"{text}.")
    means = (*comparison.estimates, *comparison.auc)
    if mean_interval == "logit":
        yield "Intervals of the means over readers were computed on the logit scale."
    elif any(comparison._options.compute_logit_weight(item.value) for item in means):
        yield (
            "The interval of a mean over readers above 0.96 or below 0.04 was computed on the "
            "logit scale, with a linear transition from the symmetric limits at 0.95 and 0.05."
        )
    if comparison._study.has_standalone:
        yield citations.cite(
            "Readers were compared with the model by applying the single-modality analysis "
            "{hillis} to each reader's difference from it."
        )
    if not comparison._study.is_crossed and readers == "random":
        yield (
            "Where two modalities had different readers, their variances over readers were "
            "estimated separately and combined with Satterthwaite's degrees of freedom (an "
            "extension particular to rocwise)."
        )


def _describe_hypothesis(
    comparison: ReaderComparison, citations: Citations, *, has_secondary: bool
) -> Iterator[str]:
    hypothesis = comparison._describe_hypothesis().removeprefix("test ")
    kind = "one-sided test of non-inferiority" if comparison.margin else "one-sided test"
    if comparison.alternative == "equivalence":
        yield f"Equivalence was assessed by two one-sided tests {hypothesis}."
    elif comparison.alternative != "two-sided":
        order = f" ({' minus '.join(map(str, comparison.modalities))})" * (
            len(comparison.pairs) == 1
        )
        yield f"The primary analysis was a {kind} {hypothesis}{order}."
    elif comparison.null_value is not None:
        yield f"The mean was compared with {comparison.null_value:g} by a two-sided test."
    else:
        yield "P-values are two-sided."
    if len(comparison.pairs) > 1:
        yield citations.cite("Pairwise p-values were adjusted by Holm's method {holm}.")
    if has_secondary and len(comparison.pairs):
        sides = "" if comparison.alternative == "two-sided" else "two-sided, and "
        yield f"Tests of the secondary endpoints were {sides}not adjusted for multiple endpoints."
    level = 100 * comparison.auc[0].confidence_level
    yield f"Intervals are two-sided, at the {level:g}% confidence level."


def _describe_reader_intervals(
    comparisons: Sequence[ReaderComparison], citations: Citations
) -> Iterator[str]:
    descriptions = INTERVALS | {"modified-wilson": "the modified Wilson method {brown}"}
    usages = [(item.by_reader._method or "", item.estimates[0]._name) for item in comparisons]
    subject = "Each reader's" + " and the model's" * comparisons[0]._study.has_standalone
    method = citations.describe_by_subject(descriptions, usages)
    yield f"{subject} own intervals were obtained by {method}."
    if len(comparisons[0].reader_differences):
        yield citations.cite(
            "The interval of a reader's difference combines the two intervals with their "
            "correlation (MOVER) {zou}."
        )
    has_notes = any(item.note or any(x.note for x in item.estimates) for item in comparisons)
    if has_notes:
        yield "Exceptions are noted below the tables."
