"""Sample size and power for one AUC, and for the difference between two."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

from rocwise._data import check_choice, check_count, check_flag, check_number
from rocwise._data.design import MAX_SUBJECTS
from rocwise._errors import InputError, Parameter
from rocwise._planning.default_tests import DefaultTest
from rocwise._planning.power import (
    MIN_CLASS_SIZE,
    PlannedAlternative,
    PlannedTest,
    UnitVariances,
    round_size_up,
)
from rocwise._planning.results import Assumption, SampleSize
from rocwise._planning.variances import (
    SAME_MARKER,
    Correlations,
    compute_binormal_covariance,
    compute_delong_covariance,
    compute_obuchowski_mcclish_variance,
    compute_obuchowski_variance,
)
from rocwise._results import SampleSummary

type AucPlanMethod = Literal["adjusted-score", "obuchowski", "delong"]
type ComparisonPlanMethod = Literal["adjusted-delong", "delong", "binormal", "obuchowski"]

#: With fewer in a class, the normal approximation is inaccurate.
_MIN_ASYMPTOTIC_CLASS_SIZE = 10


def sample_size_auc(
    auc: float,
    *,
    power: float | None = None,
    alpha: float = 0.05,
    ratio: float | None = None,
    n_positive: int | None = None,
    n_negative: int | None = None,
    null: float = 0.5,
    alternative: PlannedAlternative = "two-sided",
    method: AucPlanMethod = "adjusted-score",
    b: float = 1.0,
) -> SampleSize:
    """Return the size of a study that tests one AUC, or the power of a study of given size.

    Parameters
    ----------
    auc : float
        The AUC that you expect.
    power : float, optional
        The power to plan for: 0.8 unless it, or a size, is given.
    alpha : float
        The significance level.
    ratio : float, optional
        Negatives per positive: 1 by default, and (1 - p) / p in a cohort of prevalence p.
    n_positive, n_negative : int, optional
        Pass both, or one with `ratio`, to get the power.
    null : float
        The AUC under the null hypothesis.
    alternative : {"two-sided", "greater", "less"}
        The side of `null` on which the alternative hypothesis lies.
    method : {"adjusted-score", "obuchowski", "delong"}
        ``"adjusted-score"`` plans for the default `Curve.test_auc` on binormal scores. The others
        use the formula below, with the variance of [1]_ (as in pROC) or of the empirical AUC.
    b : float
        The negatives' standard deviation over the positives'; 1 for ``"obuchowski"``.

    Returns
    -------
    SampleSize
        The class sizes and the power at those sizes.

    Notes
    -----
    The positives number (z_alpha sqrt(V(null)) + z_power sqrt(V(auc)))^2 / (auc - null)^2. In [1]_,
    V = 0.0099 exp(-a^2 / 2) (5 a^2 + 8 + (a^2 + 8) / ratio), with a = 1.414 Phi^-1(AUC).

    References
    ----------
    .. [1] Obuchowski, Lieber and Wians (2004), Clinical Chemistry 50, 1118-1125.

    Examples
    --------
    >>> import rocwise as rw
    >>> plan = rw.sample_size_auc(0.75, power=0.9, ratio=2, method="obuchowski")
    >>> plan.n_positive, plan.n_negative, round(plan.n_positive_unrounded, 2)
    (20, 40, 19.16)
    >>> round(rw.sample_size_auc(0.75, n_positive=15, n_negative=15, method="obuchowski").power, 2)
    0.7
    """
    auc, null, b = check_number("auc", auc, 0, 1), check_number("null", null, 0, 1), _check_slope(b)
    check_choice("method", method, get_args(AucPlanMethod.__value__))
    if method == "obuchowski" and b != 1:
        raise InputError(
            t"{Parameter('method', method)} assumes {Parameter('b', 1)}",
            parameter="b",
            value=b,
            hint=t"leave out {Parameter('method')}: the default supports any slope",
        )

    def compute_variance(auc: float, ratio: float) -> float:
        if method == "obuchowski":
            return compute_obuchowski_variance(auc, ratio)
        return compute_delong_covariance(auc, auc, SAME_MARKER, b, ratio)

    def compute_variances(ratio: float) -> UnitVariances:
        return UnitVariances(compute_variance(null, ratio), compute_variance(auc, ratio))

    test = PlannedTest.create(auc - null, "auc - null", alpha, alternative)
    return _solve_plan(
        test,
        DefaultTest([auc], null, test.z, b)
        if method == "adjusted-score"
        else _NormalTest(test, compute_variances),
        power,
        (n_positive, n_negative, ratio),
        method,
        {"auc": auc, "null": null, "b": b},
    )


def sample_size_comparison(
    auc_a: float,
    auc_b: float,
    *,
    paired: bool = True,
    correlation: float | tuple[float, float] | None = None,
    power: float | None = None,
    alpha: float = 0.05,
    ratio: float | None = None,
    n_positive: int | None = None,
    n_negative: int | None = None,
    alternative: PlannedAlternative = "two-sided",
    margin: float = 0.0,
    method: ComparisonPlanMethod = "adjusted-delong",
    b: float = 1.0,
) -> SampleSize:
    """Return the size of a study that compares two AUCs, or the power of a study of given size.

    Parameters
    ----------
    auc_a, auc_b : float
        The AUCs that you expect.
    paired : bool
        Whether both markers are measured on the same subjects. If not, `n_positive` and
        `n_negative` are those of each of two groups, and `n_total` counts both.
    correlation : float or (negative, positive), optional
        Between the markers' scores within a class, on the normal scale. The default, 0, gives the
        largest sample size of any non-negative correlation.
    power : float, optional
        The power to plan for: 0.8 unless it, or a size, is given.
    alpha : float
        The significance level.
    ratio : float, optional
        Negatives per positive: 1 by default.
    n_positive, n_negative : int, optional
        Pass both, or one with `ratio`, to get the power.
    alternative : {"two-sided", "greater", "less"}
        The sign of ``auc_a - auc_b`` under the alternative hypothesis.
    margin : float
        For non-inferiority. With ``"greater"`` the null is auc_a - auc_b <= -margin, and with
        ``"less"`` it is auc_a - auc_b >= margin.
    method : {"adjusted-delong", "delong", "binormal", "obuchowski"}
        ``"adjusted-delong"`` plans for the default `compare_paired` or `compare_independent` on
        binormal scores. The others use the formula below: for that method of `compare_paired`
        [1]_, or as in [2]_ and pROC.
    b : float
        The negatives' standard deviation over the positives', for both markers.

    Returns
    -------
    SampleSize
        The class sizes and the power at those sizes.

    Notes
    -----
    The positives number (z_alpha sqrt(V0) + z_power sqrt(V))^2 / difference^2, where
    V = V_a + V_b - 2 C. The tests estimate their variance from the data, so V0 = V. The formula of
    [2]_ takes V0 = 2 V_a - 2 C, and so depends on the order of the markers.

    References
    ----------
    .. [1] DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837-845.
    .. [2] Obuchowski and McClish (1997), Statistics in Medicine 16, 1529-1542.

    Examples
    --------
    >>> import rocwise as rw
    >>> rw.sample_size_comparison(0.85, 0.75, correlation=0.5, method="delong").n_positive
    83
    """
    first, second = check_number("auc_a", auc_a, 0, 1), check_number("auc_b", auc_b, 0, 1)
    margin, b = check_number("margin", margin, 0, 1, closed=True), _check_slope(b)
    check_choice("method", method, get_args(ComparisonPlanMethod.__value__))
    correlations = _check_correlations(correlation, check_flag("paired", paired))
    if margin and alternative == "two-sided":
        raise InputError(
            t"{Parameter('margin')} needs a one-sided test",
            parameter="alternative",
            value=alternative,
            hint=t"pass {Parameter('alternative', 'greater')} to show that the first marker is not "
            t'worse by the margin, or "less" for the second',
        )
    compute_covariance = (
        compute_delong_covariance if method == "delong" else compute_binormal_covariance
    )

    def compute_variance(auc: float, ratio: float) -> float:
        if method == "obuchowski":
            return compute_obuchowski_mcclish_variance(auc, b, ratio)
        return compute_covariance(auc, auc, SAME_MARKER, b, ratio)

    def compute_variances(ratio: float) -> UnitVariances:
        variance_a, variance_b = compute_variance(first, ratio), compute_variance(second, ratio)
        covariance = compute_covariance(first, second, correlations, b, ratio)
        true = variance_a + variance_b - 2 * covariance
        null = 2 * (variance_a - covariance) if method == "obuchowski" else true
        if min(null, true) <= 0:
            raise InputError(
                t"{Parameter('correlation', correlation)} leaves no variance with "
                t"{Parameter('method', method)}",
                parameter="correlation",
                value=correlation,
                hint=t"pass {Parameter('method', 'delong')}"
                if method == "obuchowski"
                else "assume a lower correlation, or AUCs further from 0 and 1",
            )
        return UnitVariances(null, true)

    sign = -1 if alternative == "less" else 1
    description = "auc_a - auc_b" + (f" {'+' if sign > 0 else '-'} margin" if margin else "")
    assumptions: dict[str, Assumption] = {
        "auc_a": first,
        "auc_b": second,
        "paired": paired,
        "margin": margin,
        "b": b,
    }
    test = PlannedTest.create(first - second + sign * margin, description, alpha, alternative)
    default_test = DefaultTest(
        [first, second], -sign * margin, test.z, b, correlations if paired else None
    )
    return _solve_plan(
        test,
        default_test if method == "adjusted-delong" else _NormalTest(test, compute_variances),
        power,
        (n_positive, n_negative, ratio),
        method,
        assumptions | {"correlation": correlations} if paired else assumptions,
        group_count=1 if paired else 2,
    )


def _check_slope(b: object) -> float:
    return check_number("b", b, 0.1, 10, closed=True)


def _check_correlations(correlation: object, paired: bool) -> Correlations:
    if correlation is None:
        return 0.0, 0.0
    pair = correlation if isinstance(correlation, tuple | list) else (correlation, correlation)
    if len(pair) != 2:
        raise InputError(
            t"{Parameter('correlation')} must be one number or (negative, positive), not {pair!r}",
            parameter="correlation",
            value=correlation,
        )
    negative, positive = (check_number("correlation", value, -1, 1) for value in pair)
    if not paired and (negative or positive):
        raise InputError(
            t"{Parameter('correlation')} applies only to markers on the same subjects",
            parameter="correlation",
            value=correlation,
            hint=t"omit it for two separate groups, or else pass {Parameter('paired', True)}",
        )
    return negative, positive


class _NormalTest(NamedTuple):
    """The textbook formula, with the interface of `DefaultTest`."""

    test: PlannedTest
    #: As a function of the negatives per positive.
    compute_variances: Callable[[float], UnitVariances]

    def compute_size(self, ratio: float, power: float) -> float:
        return self.test.compute_size(self.compute_variances(ratio), power)

    def compute_power(self, n_negative: float, n_positive: float) -> float:
        return self.test.compute_power(self.compute_variances(n_negative / n_positive), n_positive)


def _solve_plan(
    test: PlannedTest,
    model: DefaultTest | _NormalTest,
    power: object,
    sizes: tuple[object, object, object],
    method: str,
    assumptions: dict[str, Assumption],
    group_count: int = 1,
) -> SampleSize:
    """Find the power if `sizes`, the user's (n_positive, n_negative, ratio), fix the study."""
    n_positive, n_negative = (
        0 if size is None else check_count(name, size, MIN_CLASS_SIZE, MAX_SUBJECTS)
        for name, size in zip(("n_positive", "n_negative"), sizes[:2], strict=True)
    )
    ratio = 1.0 if sizes[2] is None else check_number("ratio", sizes[2], 1e-9, 1e9)
    if power is not None and (n_positive or n_negative):
        raise InputError(
            t"pass {Parameter('power')} or a sample size, not both",
            parameter="power",
            value=power,
            hint=t"omit {Parameter('power')} to get the power, or omit {Parameter('n_positive')} "
            t"and {Parameter('n_negative')} to get the size",
        )
    if n_positive and n_negative and sizes[2] is not None:
        raise InputError(
            t"{Parameter('n_positive')} and {Parameter('n_negative')} already fix the ratio",
            parameter="ratio",
            value=ratio,
            hint=t"leave out {Parameter('ratio')}",
        )

    if n_positive or n_negative:
        unrounded = (n_positive or n_negative / ratio, n_negative or n_positive * ratio)
        n_positive, n_negative = (max(round_size_up(size), MIN_CLASS_SIZE) for size in unrounded)
    else:
        required_size = model.compute_size(ratio, test.check_power(power))
        unrounded, n_positive = (
            (required_size, required_size * ratio),
            max(round_size_up(required_size), MIN_CLASS_SIZE),
        )
        n_negative = max(round_size_up(n_positive * ratio), MIN_CLASS_SIZE)

    notes = ["the sizes are those of each of the two groups"] if group_count > 1 else []
    if min(n_positive, n_negative) < _MIN_ASYMPTOTIC_CLASS_SIZE:
        notes.append(
            f"the formula is rough with fewer than {_MIN_ASYMPTOTIC_CLASS_SIZE} in a class"
        )
    return SampleSize(
        n_total=group_count * (n_positive + n_negative),
        n_positive_unrounded=float(unrounded[0]),
        n_negative_unrounded=float(unrounded[1]),
        power=model.compute_power(n_negative, n_positive),
        alpha=test.alpha,
        alternative=test.alternative,
        method=method,
        note="; ".join(notes) or None,
        _assumptions=tuple(assumptions.items()),
        context=SampleSummary(None, None, n_positive, n_negative, 0),
    )
