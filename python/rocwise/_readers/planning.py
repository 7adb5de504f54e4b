"""The numbers of readers and cases that a reader study needs."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocwise._data import check_choice, check_count, check_number
from rocwise._display import Summary, format_number
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._inference.hypothesis import Hypothesis
from rocwise._inference.quantiles import Confidence
from rocwise._planning.power import PlannedAlternative, PlannedTest
from rocwise._readers.anova import AnalysisOptions, Effect, Variance, add_variances
from rocwise._readers.results import ReaderComparison
from rocwise._results import Result, result

_MIN_CASES, _MAX_CASES = 4, 10_000_000
_MAX_READERS = 500
#: SciPy's noncentral distributions need finite arguments; these change no printed digit.
_MAX_DF, _MAX_NONCENTRALITY = 1e7, 1e3
#: The ratio of consecutive sizes in the coarse search.
_GRID_RATIO = 1.05


class ReaderVariances(NamedTuple):
    """The variance components of a crossed study, as a paper or a pilot gives them.

    Attributes
    ----------
    var_interaction : float
        The modality-by-reader variance of the endpoint; not the mean square.
    var, cov1, cov2, cov3 : float
        The error variance, and the covariances for the same reader, the same modality and neither.
    n_cases : int
        The number of cases to which those four apply.
    """

    var_interaction: float
    var: float
    cov1: float
    cov2: float
    cov3: float
    n_cases: int


@result
class ReaderPlan(Result):
    """The size and power of a planned reader study; made by `plan_reader_study`.

    Attributes
    ----------
    n_cases, n_readers : int
        Every reader rates every case in every modality.
    power : float
        At these sizes.
    se, df : float
        The expected standard error of the difference, and its degrees of freedom.
    variances : ReaderVariances
        The components that the plan assumes.
    difference, margin, alpha, alternative
        As passed.
    method : str
    note : str
        What the plan assumes of the cases.
    """

    n_cases: int
    n_readers: int
    power: float
    se: float
    df: float
    variances: ReaderVariances
    difference: float
    margin: float
    alpha: float
    alternative: PlannedAlternative
    method: str
    note: str

    def _build_summary(self) -> Summary:
        rows = [
            ("cases", str(self.n_cases)),
            ("readers", str(self.n_readers)),
            ("power", format_number(self.power)),
            (
                "difference",
                f"{self.difference:g}" + f" (margin {self.margin:g})" * (self.margin > 0),
            ),
            ("alpha", f"{self.alpha:g} ({self.alternative})"),
        ]
        items = self.variances._asdict().items()
        assumed = ", ".join(f"{name} {format_number(value)}" for name, value in items)
        return Summary(
            f"Reader study ({self.method})", rows, (), [f"assuming {assumed}", self.note]
        )


class _PowerModel(NamedTuple):
    variances: ReaderVariances
    #: 2 for a difference between modalities, and 1 for the mean of one.
    mean_count: int
    readers: Effect
    cases: Effect
    test: PlannedTest

    def compute_variance(self, reader_count: int, case_count: int) -> Variance:
        interaction, var, cov1, cov2, cov3, pilot_count = self.variances
        shared, ratio = max(cov2 - cov3, 0.0), pilot_count / case_count
        terms = [Variance(ratio * (var - cov1 + (reader_count - 1) * shared))]
        if self.readers == "random":
            mean_square = interaction + ratio * max(var - cov1 - shared, 0.0)
            terms = [Variance(mean_square, reader_count - 1)]
            terms += [Variance(ratio * reader_count * shared)] * (self.cases == "random")
        total, df = add_variances(terms)
        return Variance(self.mean_count * total / reader_count, df)

    def compute_power(self, reader_count: int, case_count: int) -> float:
        from scipy import special

        variance, df = self.compute_variance(reader_count, case_count)
        shift = min(
            self.test.effect / math.sqrt(variance) if variance else math.inf, _MAX_NONCENTRALITY
        )
        df = min(df, _MAX_DF)
        critical = Confidence.from_z(self.test.z).compute_t(df)
        if self.test.alternative == "two-sided":
            miss_rate = special.ncfdtr(1, df, shift**2, critical**2)
        else:
            miss_rate = special.nctdtr(df, shift, critical)
        # SciPy returns NaN where the probability underflows.
        return 1.0 if math.isnan(miss_rate) and shift > critical else 1 - float(miss_rate)


def plan_reader_study(
    pilot: ReaderComparison | ReaderVariances,
    *,
    difference: float,
    n_readers: int | None = None,
    n_cases: int | None = None,
    power: float | None = None,
    alpha: float = 0.05,
    alternative: PlannedAlternative = "two-sided",
    margin: float = 0.0,
    readers: Effect | None = None,
    cases: Effect | None = None,
) -> ReaderPlan:
    """Return the cases for given readers, the readers for given cases, or the power of both.

    The planned study compares two modalities, or readers with a standalone model, on cases with
    the pilot's proportion of positives. After a pilot of one modality, it tests that mean.

    Parameters
    ----------
    pilot : ReaderComparison or ReaderVariances
        A result of `compare_readers`, or stated variance components.
    difference : float
        The true difference in the pilot's measure; for one modality, the mean minus its null value.
    n_readers, n_cases : int, optional
        Give one to find the other, or both to find the power.
    power : float, optional
        By default 0.8.
    alpha : float
        The significance level.
    alternative : {"two-sided", "greater", "less"}
        As for `compare_readers`.
    margin : float
        The non-inferiority margin, as for `compare_readers`.
    readers, cases : {"random", "fixed"}, optional
        By default as in the pilot's analysis, or random.

    Returns
    -------
    ReaderPlan

    Raises
    ------
    InputError
        If no number of cases, or of readers, reaches the power.

    References
    ----------
    Hillis, Obuchowski & Berbaum (2011), Academic Radiology 18, 129-142.

    Examples
    --------
    >>> import rocwise as rw
    >>> pilot = rw.ReaderVariances(0.0002004, 0.00080229, 0.00034661, 0.00034407, 0.00023903, 114)
    >>> rw.plan_reader_study(pilot, difference=0.05, n_readers=5).n_cases
    213
    """
    variances, mean_count, note = _read_pilot(pilot)
    defaults = pilot._options if isinstance(pilot, ReaderComparison) else AnalysisOptions()
    readers = defaults.readers if readers is None else readers
    cases = defaults.cases if cases is None else cases
    AnalysisOptions(readers, cases).check()
    difference = check_number("difference", difference, -1, 1)
    check_choice("alternative", alternative, ("two-sided", "greater", "less"))
    hypothesis = Hypothesis.create(alternative, margin)
    description = "the distance of difference from the margin" if margin else "difference"
    effect = float(hypothesis.compute_excess(difference))
    test = PlannedTest.create(effect, description, alpha, alternative)
    model = _PowerModel(variances, mean_count, readers, cases, test)

    min_readers = 2 if readers == "random" else 1
    if n_readers is not None:
        n_readers = check_count("n_readers", n_readers, min_readers, _MAX_READERS)
    if n_cases is not None:
        n_cases = check_count("n_cases", n_cases, _MIN_CASES, _MAX_CASES)
    if n_readers is not None and n_cases is None:
        n_cases = _find_case_count(model, n_readers, test.check_power(power))
    elif n_readers is None and n_cases is not None:
        n_readers = _find_reader_count(model, n_cases, min_readers, test.check_power(power))
    elif n_readers is None or n_cases is None or power is not None:
        raise InputError(
            t"one or two of {Parameter('n_readers')}, {Parameter('n_cases')} and "
            t"{Parameter('power')} are needed, including a size",
            parameter="n_readers",
            hint="omit the one to be computed",
        )
    variance, df = model.compute_variance(n_readers, n_cases)
    if readers == "random" and not variances.var_interaction:
        note += "; it assumes no variance between readers, which a small pilot often misses"
    return ReaderPlan(
        n_cases=n_cases,
        n_readers=n_readers,
        power=model.compute_power(n_readers, n_cases),
        se=math.sqrt(variance),
        df=df,
        variances=variances,
        difference=difference,
        margin=hypothesis.margin,
        alpha=test.alpha,
        alternative=alternative,
        method=f"hillis-obuchowski-berbaum, {readers} readers, {cases} cases",
        note=note,
    )


def _read_pilot(pilot: ReaderComparison | ReaderVariances) -> tuple[ReaderVariances, int, str]:
    """The components, `_PowerModel.mean_count`, and the plan's note."""
    if isinstance(pilot, ReaderVariances):
        return _check_variances(pilot), 2, "the cases must have the same proportion of positives"
    if not isinstance(pilot, ReaderComparison):
        raise InputTypeError(
            t"{Parameter('pilot')} must be a result of {Function('compare_readers')} or a "
            t"{Function('ReaderVariances')}, not {type(pilot).__name__}",
            parameter="pilot",
            value=pilot,
        )
    study, design = pilot._study, pilot._study.dataset.design
    if len(study.readers) < 2 or not study.is_crossed:
        raise InputError(
            t"{Parameter('pilot')} needs at least two readers, each with every modality",
            parameter="pilot",
            hint=t"state the components with {Function('ReaderVariances')}",
        )
    if study.has_standalone and len(study.modalities) > 2:
        raise InputError(
            t"{Parameter('pilot')} has a standalone model and several modalities, whose "
            t"differences have unequal variances",
            parameter="pilot",
            hint="analyze the rows of the two modalities that the planned study compares",
        )
    _, mean_square, var, cov1, cov2, cov3 = pilot.components
    if len(study.modalities) == 1:
        mean_square, cov1, cov3 = float(pilot.by_reader[pilot.measure].var(ddof=1)), 0.0, 0.0
    interaction = max(mean_square - var + cov1 + max(cov2 - cov3, 0.0), 0.0)
    variances = ReaderVariances(interaction, var, cov1, cov2, cov3, len(design.positive))
    note = f"{design.n_positive / len(design.positive):.1%} of the cases are positive"
    if pilot.design == "incomplete":
        note += ", and the same proportion of readings is absent"
    return _check_variances(variances), min(len(study.modalities), 2), f"{note}, as in the pilot"


def _check_variances(variances: ReaderVariances) -> ReaderVariances:
    interaction, var, cov1, cov2, cov3, case_count = variances
    checked = ReaderVariances(
        check_number("var_interaction", interaction, 0, 1, closed=True),
        check_number("var", var, 0, 1, closed=True),
        check_number("cov1", cov1, -1, 1),
        check_number("cov2", cov2, -1, 1),
        check_number("cov3", cov3, -1, 1),
        check_count("n_cases", case_count, _MIN_CASES, 2**53),
    )
    if cov1 >= var * (1 - 1e-12) or max(map(abs, (cov1, cov2, cov3))) > var * (1 + 1e-12):
        raise InputError(
            t"var ({var:g}) of {Parameter('pilot')} must exceed cov1 ({cov1:g}), and be at least "
            t"cov2 ({cov2:g}) and cov3 ({cov3:g})",
            parameter="pilot",
            hint="state covariances, not correlations; a pilot's difference must vary over cases",
        )
    return checked


def _find_min_size(is_sufficient: Callable[[int], bool], low: int, high: int) -> int | None:
    """The power can fall again with many cases, as the df do, so a grid brackets the first size."""
    grid = np.geomspace(low, high, math.ceil(math.log(high / low, _GRID_RATIO)))
    for size in np.unique(grid.round().astype(np.int64)).tolist():
        if is_sufficient(size):
            return low + bisect_left(range(low, size), True, key=is_sufficient)
        low = size + 1
    return None


def _find_case_count(model: _PowerModel, reader_count: int, power: float) -> int:
    def search_cases(readers: int) -> int | None:
        return _find_min_size(
            lambda count: model.compute_power(readers, count) >= power, _MIN_CASES, _MAX_CASES
        )

    if (case_count := search_cases(reader_count)) is not None:
        return case_count
    counts = range(reader_count + 1, _MAX_READERS + 1)
    index = bisect_left(counts, True, key=lambda count: search_cases(count) is not None)
    raise InputError(
        f"no number of cases reaches a power of {power:g} with {reader_count} readers: "
        f"{_MAX_CASES:,} cases give {model.compute_power(reader_count, _MAX_CASES):.3f}",
        parameter="n_readers",
        value=reader_count,
        hint=f"at least {counts[index]} readers are needed"
        if index < len(counts)
        else "plan for a larger difference",
    )


def _find_reader_count(model: _PowerModel, case_count: int, min_count: int, power: float) -> int:
    reader_count = _find_min_size(
        lambda count: model.compute_power(count, case_count) >= power, min_count, _MAX_READERS
    )
    if reader_count is None:
        raise InputError(
            f"no number of readers up to {_MAX_READERS} reaches a power of {power:g} with "
            f"{case_count} cases: {_MAX_READERS} readers give "
            f"{model.compute_power(_MAX_READERS, case_count):.3f}",
            parameter="n_cases",
            value=case_count,
            hint="plan for more cases or a larger difference",
        )
    return reader_count
