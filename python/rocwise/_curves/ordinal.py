"""Binormal curves fitted to ratings by maximum likelihood."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from rocwise._core import ordinal
from rocwise._curves.empirical_fit import EmpiricalFit
from rocwise._curves.ordinal_fit import INFORMATION, Information, OrdinalFit
from rocwise._curves.smooth import SmoothCurve
from rocwise._data import (
    InputOptions,
    RankedSample,
    Support,
    check_choice,
    check_flag,
    read_column,
    read_dataset,
)
from rocwise._display import Summary, format_number
from rocwise._frozen import set_read_only
from rocwise._results import Result, Table, result
from rocwise._types import ColumnLike, DataSource, Direction, FloatArray, Labels, NanPolicy


@result
class GoodnessOfFit(Result):
    """Pearson's test of the counts against the fitted ones.

    Attributes
    ----------
    statistic : float
    df : int
        The number of categories less 3; one more for a proper fit with a = 0.
    pvalue : float or None
        None with three categories, which leave nothing to test.
    least_expected : float
        The smallest fitted count. Below about 1, the p-value is rough.
    """

    statistic: float
    df: int
    pvalue: float | None
    least_expected: float

    def _build_summary(self) -> Summary:
        rows = [("chi-square", format_number(self.statistic)), ("df", format_number(self.df))]
        if self.pvalue is None:
            return Summary("Goodness of fit", rows, notes=["3 categories leave nothing to test"])
        rows += [
            ("p-value", format_number(self.pvalue)),
            ("least expected", format_number(self.least_expected)),
        ]
        return Summary("Goodness of fit", rows)


@result
class OrdinalCurve(SmoothCurve):
    """A binormal curve fitted to ratings; made by `ordinal_roc`.

    The latent value is N(0, 1) in the negative class and N(a/b, 1/b**2) in the positive. The curve
    is continuous, but only its `operating_points` can be reached with these categories. Cut-points
    are chosen among those, and each of `thresholds` is that of the nearest one.
    """

    method = "ordinal binormal"
    _support: ClassVar[Support] = Support.of_function("ordinal_roc", "counts", "censored")

    _fit: OrdinalFit

    @classmethod
    def _from_sample(
        cls, sample: RankedSample, *, information: Information = "expected", proper: bool = False
    ) -> OrdinalCurve:
        fit = OrdinalFit.from_sample(sample, information, proper=proper)
        return cls(_fit=fit, context=sample.context)

    @property
    def a(self) -> float:
        """The intercept of the curve on normal deviate axes."""
        return self._fit.a

    @property
    def b(self) -> float:
        """The slope of the curve on normal deviate axes."""
        return self._fit.b

    @property
    def boundaries(self) -> FloatArray:
        """The latent values between the occupied categories, or between runs of scores."""
        return self._fit.boundaries

    @property
    def covariance(self) -> FloatArray:
        """The covariance of a and b; see also `full_covariance`."""
        return self._fit.covariance

    @property
    def log_likelihood(self) -> float:
        """The maximum, without the multinomial coefficients."""
        return self._fit.log_likelihood

    @property
    def information(self) -> Information:
        """Which information matrix gives the covariance."""
        return self._fit.information

    @property
    def proper(self) -> bool:
        """Whether the latent values are ranked by their likelihood ratio."""
        return self._fit.proper

    @cached_property
    def full_covariance(self) -> FloatArray:
        """The covariance of a, b and the `boundaries`, in that order; at most 1,000 boundaries."""
        return set_read_only(self._fit.core.compute_full_covariance(self.information))

    @cached_property
    def goodness_of_fit(self) -> GoodnessOfFit:
        """Pearson's chi-square test; continuous scores are pooled into groups and refitted."""
        from scipy.special import chdtrc

        statistic, df, least_expected = self._fit.core.test_goodness_of_fit(self._fit.sample)
        return GoodnessOfFit(
            statistic=statistic,
            df=df,
            pvalue=float(chdtrc(df, statistic)) if df else None,
            least_expected=least_expected,
            context=self.context,
        )

    @cached_property
    def operating_points(self) -> Table:
        """The fitted and observed rates at each threshold between categories, strictest first."""
        fitted, observed = self._fit.expected, EmpiricalFit(sample=self._fit.sample)
        columns = {
            "threshold": fitted.thresholds,
            "fpr": fitted.fpr,
            "tpr": fitted.tpr,
            "observed_fpr": observed.fpr,
            "observed_tpr": observed.tpr,
        }
        inner = {name: column[1:-1] for name, column in columns.items()}
        return Table(title="Operating points", _data=inner, context=self.context)

    def _get_parameters(self) -> dict[str, object]:
        names = ("a", "b", "boundaries", "covariance", "log_likelihood", "information", "proper")
        return {name: getattr(self, name) for name in names}

    def _build_summary(self) -> Summary:
        errors, count = np.sqrt(np.diag(self.covariance)), len(self.boundaries)
        boundary_list = ", ".join(map(format_number, self.boundaries[: ordinal.MAX_CATEGORIES]))
        is_on_boundary = self.proper and self._fit.expansion_point != (self.a, self.b)

        def format_with_se(value: float, error: float) -> str:
            return (
                format_number(value)
                if is_on_boundary
                else f"{format_number(value)} (SE {format_number(error)})"
            )

        rows = [
            ("AUC", format_number(self.auc)),
            ("a", format_with_se(self.a, errors[0])),
            ("b", format_with_se(self.b, errors[1])),
            (
                "boundaries",
                f"{count}, between runs of scores" if self._fit.is_continuous else boundary_list,
            ),
            ("log likelihood", format_number(self.log_likelihood, 7)),
            ("information", self.information),
        ]
        notes = []
        if is_on_boundary:
            a, b = map(format_number, self._fit.expansion_point)
            notes = [
                f"the fit is at or near the boundary a = 0; its covariance is at {a=!s}, {b=!s}"
            ]
        if self.proper and (self.a, self.b) == (0, 1):
            notes.append("no proper curve fits better than chance; check direction and pos_label")
        title = super()._build_summary().title
        return Summary(title.replace("Ordinal", "Proper", int(self.proper)), rows, notes=notes)


def ordinal_roc(
    y_true: ColumnLike,
    ratings: ColumnLike,
    *,
    information: Information = "expected",
    proper: bool = False,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: None = None,
    cluster: None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> OrdinalCurve:
    """Fit a binormal ROC curve to ratings, or to the ranks of scores, by maximum likelihood.

    Increasing boundaries cut a latent value into the categories. It is N(0, 1) in the negative
    class and N(a/b, 1/b**2) in the positive, so ROC(p) = Phi(a + b Phi^-1(p)) and the area is
    Az = Phi(a / sqrt(1 + b**2)).

    Parameters
    ----------
    y_true : column
        The true class.
    ratings : column
        Numbers or ordered categories; only their order counts. More than 20 distinct values are
        fitted as continuous scores, through their runs of one class.
    information : {"expected", "observed"}
        Which information matrix gives the covariance. ROCFIT uses the expected.
    proper : bool
        Rank the latent values by their likelihood ratio, so that the curve has no hook.
    counts : column, optional
        The number of subjects that each row represents, as in a table of counts.
    pos_label, neg_label, direction, nan_policy, data
        As in `roc`.
    sample_weight, cluster
        Not supported: the likelihood is that of independent subjects.

    Returns
    -------
    OrdinalCurve

    Raises
    ------
    FitError
        With fewer than three categories, or ratings for which the likelihood has no finite maximum.

    References
    ----------
    Dorfman and Alf (1969), Journal of Mathematical Psychology 6, 487-496.
    Metz, Herman and Shen (1998), Statistics in Medicine 17, 1033-1053.
    Metz and Pan (1999), Journal of Mathematical Psychology 43, 1-33.

    Examples
    --------
    >>> import rocwise as rw
    >>> curve = rw.ordinal_roc("abnormal", "rating", counts="count", data=rw.datasets.ct_ratings())
    >>> round(curve.a, 4), round(curve.b, 4), round(curve.auc, 4)
    (1.6568, 0.713, 0.9113)
    >>> curve.cutpoint().between
    (3, 4)
    """
    check_choice("information", information, INFORMATION)
    proper = check_flag("proper", proper)
    options = InputOptions(
        pos_label, neg_label, direction, counts, sample_weight, cluster, nan_policy, data
    )
    dataset = read_dataset(
        y_true, [read_column("ratings", ratings, data)], options, OrdinalCurve._support
    )
    return OrdinalCurve._from_sample(dataset.rank(), information=information, proper=proper)
