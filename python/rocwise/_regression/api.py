"""`fit_roc_regression` and its result."""

import copy
from functools import cached_property
from typing import Literal, Unpack, get_args

import numpy as np

import rocwise
from rocwise._curves.adjusted import CovariateValues
from rocwise._curves.plot_options import Axes
from rocwise._curves.smooth import ByClass
from rocwise._data import InputOptions, Support, check_choice, read_column, read_dataset
from rocwise._data.support import DESIGN_FEATURES
from rocwise._display import Summary, format_number
from rocwise._errors import Function, InputError, Parameter
from rocwise._inference.hypothesis import Hypothesis, run_wald_test
from rocwise._inference.quantiles import Confidence
from rocwise._regression.curves import ConditionalCurve
from rocwise._regression.linear import LinearModel
from rocwise._regression.model import POSITIVE, Model
from rocwise._regression.ordinal import OrdinalModel
from rocwise._regression.plot_options import CovariatePlotOptions
from rocwise._results import Result, Table, result
from rocwise._types import (
    ColumnLike,
    ColumnsLike,
    DataSource,
    Direction,
    FloatArray,
    Labels,
    NanPolicy,
)

type RegressionModel = Literal["normal", "empirical", "ordinal"]

_SUPPORT = Support.of_function(
    "fit_roc_regression",
    *DESIGN_FEATURES,
    "covariates",
    hint=t"call {Function('roc')} separately in each stratum of the covariates",
)


@result
class RocRegression(Result):
    """The ROC curve as a function of covariates; made by `fit_roc_regression`.

    Attributes
    ----------
    model : str
    confidence_level : float
        Of the intervals in `coefficients`.
    """

    model: RegressionModel
    confidence_level: float
    _source: Model
    _name: object

    @property
    def covariates(self) -> tuple[str, ...]:
        """The names of the covariates."""
        return tuple(variable.label for variable in self._source.covariates.encoder.variables)

    @property
    def log_likelihood(self) -> float | None:
        """The maximum; None for ``"empirical"``. Sampling weights are scaled to mean 1 in it."""
        return self._source.log_likelihood

    @property
    def residual_sds(self) -> ByClass | None:
        """The residual standard deviation of each class; None for ``"ordinal"``."""
        if isinstance(self._source, LinearModel):
            return ByClass(*(fit.sd for fit in self._source.classes))
        return None

    @cached_property
    def coefficients(self) -> Table:
        """``term``, ``estimate``, ``se``, ``low``, ``high``, ``statistic`` and ``pvalue``.

        A covariate's term is its effect on the marker in the negative class. ``positive`` is the
        difference between the classes where all covariates are 0 or at their first level, and
        ``positive:age`` is the change of that difference with ``age``.
        """
        source, rows = self._source, []
        hypothesis = Hypothesis.create(confidence_level=self.confidence_level)
        terms = source.build_terms()
        for _, estimate, gradient in terms:
            se, df = source.compute_se(gradient), source.compute_df(gradient)
            interval, statistic, pvalue, _ = run_wald_test(estimate, se, hypothesis, df, np.inf)
            rows.append((estimate, se, interval.low, interval.high, statistic, pvalue))
        names = ("estimate", "se", "low", "high", "statistic", "pvalue")
        columns = dict(zip(names, np.array(rows, np.float64).T.copy(), strict=True))
        method = "wald" if source.design.is_exchangeable else "wald-robust"
        marker = "" if self._name is None else f" of {self._name}"
        return Table(
            title=f"ROC regression{marker} ({self.model})",
            _data={"term": np.array([term.name for term in terms], object), **columns},
            notes=(
                f"{100 * self.confidence_level:g}% intervals ({method}); a {POSITIVE}:x term is "
                "the change of the difference between the classes with x",
            ),
            _method=method,
            _confidence_level=self.confidence_level,
            context=self.context,
        )

    @cached_property
    def _ranges(self) -> FloatArray:
        """The range of each column that both classes cover, as the rows of lows and highs."""
        columns, positive = self._source.covariates.columns, self._source.design.positive
        ranges = np.empty((2, len(columns)))
        for index, column in enumerate(columns):
            classes = column.compress(positive), column.compress(~positive)
            ranges[:, index] = max(map(np.min, classes)), min(map(np.max, classes))
        return ranges

    def predict_curve(self, covariates: CovariateValues) -> ConditionalCurve:
        """Return the ROC curve of subjects with the given covariates.

        Parameters
        ----------
        covariates : dict, or a data frame or 2-D array with one row
            A value for each covariate. With one covariate, the value alone is enough.

        Examples
        --------
        >>> import rocwise as rw
        >>> y, x = [0, 0, 0, 0, 1, 1, 1, 1], [1, 3, 2, 5, 3, 6, 5, 9]
        >>> model = rw.fit_roc_regression(y, x, covariates={"age": [40, 50, 60, 70] * 2})
        >>> model.predict_curve({"age": 60}).covariates
        {'age': 60.0}
        """
        values: ColumnsLike = covariates  # type: ignore[assignment]
        point = self._source.covariates.encoder.encode("covariates", values)
        if point.shape[1] != 1:
            raise InputError(
                t"{Parameter('covariates')} must describe one subject, not {point.shape[1]}",
                parameter="covariates",
                hint="call predict_curve for each row",
            )
        return self._predict_point(point)

    def _predict_point(self, point: FloatArray) -> ConditionalCurve:
        values: dict[str, object] = {}
        notes, start = [], 0
        for variable in self._source.covariates.encoder.variables:
            entries = point[start : start + len(variable.column_names), 0]
            if variable.levels is not None:
                values[variable.label] = variable.levels[
                    entries.argmax() + 1 if entries.any() else 0
                ]
            else:
                values[variable.label] = float(entries[0])
                if not self._ranges[0, start] <= entries[0] <= self._ranges[1, start]:
                    notes.append(f"{variable.label} is outside its observed range in a class")
            start += len(entries)
        return copy.replace(self._source.predict_curve(point, values), _notes=tuple(notes))

    def plot(
        self, covariate: str | None = None, **options: Unpack[CovariatePlotOptions]
    ) -> tuple[Axes, Axes]:
        """Draw the AUC and the threshold against a covariate; see `rocwise.plot_covariate`."""
        # Plots are a higher layer, so they are reached through the lazy public namespace.
        return rocwise.plot_covariate(self, covariate, **options)

    def _get_public_values(self) -> dict[str, object]:
        names = ("covariates", "coefficients", "log_likelihood", "residual_sds")
        return super()._get_public_values() | {name: getattr(self, name) for name in names}

    def _build_summary(self) -> Summary:
        summary, notes = self.coefficients._build_summary(), []
        if self.residual_sds is not None:
            negative, positive = map(format_number, self.residual_sds)
            notes.append(
                f"residual SD {negative} in the negative class, {positive} in the positive"
            )
        if self.log_likelihood is not None:
            notes.append(f"log likelihood {format_number(self.log_likelihood, 7)}")
        return summary._replace(notes=[*summary.notes, *notes])


def fit_roc_regression(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    covariates: ColumnsLike,
    model: RegressionModel = "normal",
    confidence_level: float = 0.95,
    pos_label: Labels | None = None,
    neg_label: Labels | None = None,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> RocRegression:
    """Model how the marker depends on covariates in each class, to give a curve at any values.

    Parameters
    ----------
    y_true, y_score, pos_label, neg_label, direction, counts, nan_policy, data
        As for `roc`.
    covariates : data frame, dict of columns, 2-D array, or list of column names
        Text and categorical columns become indicators of all levels but the first.
    model : {"normal", "empirical", "ordinal"}
        The first two fit a linear regression to each class, with normal errors or with the
        observed residuals as their distribution. ``"ordinal"`` is for 3 to 200 ordered ratings: it
        regresses a normal latent value, whose standard deviation differs between the classes.
    confidence_level : float
        Of the coefficients' intervals.
    sample_weight, cluster : column, optional
        As for `roc`. With either, all standard errors are robust.

    Returns
    -------
    RocRegression

    Raises
    ------
    FitError
        If a column is constant or collinear in a class, or separates its ratings.

    References
    ----------
    Faraggi (2003), The Statistician 52.
    Tosteson & Begg (1988), Medical Decision Making 8.

    Examples
    --------
    >>> import rocwise as rw
    >>> y, x = [0, 0, 0, 0, 1, 1, 1, 1], [1, 3, 2, 5, 3, 6, 5, 9]
    >>> model = rw.fit_roc_regression(y, x, covariates={"age": [40, 50, 60, 70] * 2})
    >>> model.coefficients.term.tolist()
    ['intercept', 'age', 'positive', 'positive:age', 'log SD ratio']
    """
    check_choice("model", model, get_args(RegressionModel.__value__))
    confidence = Confidence.from_level(confidence_level)
    options = InputOptions(
        pos_label,
        neg_label,
        direction,
        counts,
        sample_weight,
        cluster,
        nan_policy,
        data,
        covariates,
    )
    dataset = read_dataset(y_true, [read_column("y_score", y_score, data)], options, _SUPPORT)
    if dataset.covariates is None:
        raise InputError(
            t"{Parameter('covariates')} must have at least one column",
            parameter="covariates",
            hint=t"use {Function('binormal_roc')}, {Function('roc')} or {Function('ordinal_roc')} "
            t"for a curve without covariates",
        )
    source = (
        OrdinalModel.from_dataset(dataset)
        if model == "ordinal"
        else LinearModel.from_dataset(dataset, is_normal=model == "normal")
    )
    return RocRegression(
        model=model,
        confidence_level=confidence.level,
        _source=source,
        _name=dataset.markers[0].name,
        context=dataset.summarize(),
    )
