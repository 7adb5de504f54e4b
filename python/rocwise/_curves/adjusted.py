"""The covariate-adjusted ROC curve, and its thresholds as functions of the covariates."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, NamedTuple, get_args, overload

import numpy as np

from rocwise._curves.base import Curve
from rocwise._curves.covariate_rows import CovariateRows
from rocwise._curves.residual_fit import AdjustedFit, NormalAdjustedFit, ResidualFit
from rocwise._curves.smooth import Rates, orient_thresholds
from rocwise._data import Dataset, InputOptions, Support, check_choice, read_columns, read_dataset
from rocwise._data.covariates import Encoder
from rocwise._data.dataset import read_directions
from rocwise._data.outcome import Outcome
from rocwise._data.support import DESIGN_FEATURES, OUTCOME_FEATURES
from rocwise._display import Summary, format_number
from rocwise._errors import InputError, Parameter
from rocwise._inference.regression import Regression
from rocwise._results import Cutpoint, CutpointEstimate, Result, result
from rocwise._types import Adjustment, Array, ColumnLike, ColumnsLike, DataSource, FloatArray

#: New values of the covariates. A scalar in a dict applies to every row.
type CovariateValues = ColumnsLike | ColumnLike | Mapping[Any, object] | float

_FORMULA_DIGITS = 7
_SUPPORT = Support(
    "an adjusted AUC", DESIGN_FEATURES | OUTCOME_FEATURES | {"censored", "covariates"}
)


def check_adjustment(adjustment: Adjustment, covariates: object) -> Adjustment:
    """Validate the user's ``adjustment``, which needs ``covariates`` unless it is the default."""
    if adjustment != "empirical":
        check_choice("adjustment", adjustment, get_args(Adjustment.__value__))
        if covariates is None:
            raise InputError(
                t"{Parameter('adjustment', adjustment)} applies only with "
                t"{Parameter('covariates')}",
                parameter="adjustment",
                value=adjustment,
                hint=t"pass the covariates, or leave out {Parameter('adjustment')}",
            )
    return adjustment


class Baseline(NamedTuple):
    """The expected marker of a negative subject, as a function of the covariates."""

    encoder: Encoder
    #: In the marker's units.
    regression: Regression

    def predict(self, covariates: CovariateValues, data: DataSource | None) -> FloatArray:
        values: ColumnsLike = covariates  # type: ignore[assignment]
        return self.regression.predict(self.encoder.encode("covariates", values, data))

    def get_coefficients(self, offset: float = 0.0) -> dict[str, float]:
        intercept, *slopes = self.regression.coefficients.tolist()
        names = self.encoder.column_names
        name = "intercept"
        while name in names:
            name = f"({name})"
        return {name: intercept + offset, **dict(zip(names, slopes, strict=True))}

    def format(self, offset: float = 0.0) -> str:
        """Such as ``21.5 + 0.1 * age - 2 * [sex=M]``, where brackets are 1 if true and else 0."""
        intercept, *slopes = self.regression.coefficients.tolist()
        text = format_number(intercept + offset, _FORMULA_DIGITS)
        if math.isinf(offset):
            return text
        for index, (name, slope) in enumerate(zip(self.encoder.column_names, slopes, strict=True)):
            term = name if self.encoder.get_source(index)[0].levels is None else f"[{name}]"
            text += f" {'-' if slope < 0 else '+'} {abs(slope):.{_FORMULA_DIGITS}g} * {term}"
        return text


@result
class CovariateThreshold(Result):
    """What an adjusted cut-point adds: the threshold as a function of the covariates."""

    _baseline: Baseline

    def _get_offset(self) -> float:
        raise NotImplementedError

    @property
    def formula(self) -> str:
        """The threshold in the marker's units, as text."""
        return self._baseline.format(self._get_offset())

    @property
    def coefficients(self) -> dict[str, float]:
        """The intercept of `formula`, and its slope for each covariate or level."""
        return self._baseline.get_coefficients(self._get_offset())

    def predict(self, covariates: CovariateValues, *, data: DataSource | None = None) -> FloatArray:
        """Return the threshold of each new subject, in the marker's units.

        Parameters
        ----------
        covariates : data frame, dict, 2-D array, or list of column names
            The columns of the fit. In a dict, a single value applies to every row.
        data : data frame or dict, optional
            Where column names are looked up.
        """
        return self._baseline.predict(covariates, data) + self._get_offset()

    def _get_public_values(self) -> dict[str, object]:
        formula = {"formula": self.formula, "coefficients": self.coefficients}
        return super()._get_public_values() | formula

    def _build_summary(self) -> Summary:
        summary = super()._build_summary()
        rows = [("offset" if name == "threshold" else name, *rest) for name, *rest in summary.rows]
        notes = [
            f"threshold = {self.formula}",
            "the offset is that threshold minus the expected marker of a negative subject",
        ]
        return summary._replace(rows=rows, notes=[*notes, *summary.notes])


@result
class AdjustedCutpoint(CovariateThreshold, Cutpoint):
    """The best threshold of an `AdjustedCurve`, which depends on the covariates.

    ``threshold``, ``between`` and ``ties`` are offsets from the expected marker of a negative
    subject. `formula`, `coefficients` and `predict` give the threshold in the marker's units.
    """

    def _get_offset(self) -> float:
        return self.threshold


@result
class AdjustedCutpointEstimate(CovariateThreshold, CutpointEstimate):
    """An `AdjustedCutpoint` with intervals; that of ``threshold`` is for the offset."""

    def _get_offset(self) -> float:
        return self.threshold.value


def _attach_baseline[**P, R: CovariateThreshold](
    method: Callable[Concatenate[Curve, P], Result], result_type: type[R]
) -> Callable[Concatenate[AdjustedCurve, P], R]:
    """Wrap a method of `Curve` so that it returns `result_type`."""

    @wraps(method)
    def call_method(self: AdjustedCurve, /, *args: P.args, **kwargs: P.kwargs) -> R:
        fields = method(self, *args, **kwargs).__getstate__()
        return result_type(**fields, _baseline=self._baseline)

    return call_method


@result
class ResidualCurve(Curve):
    """A step curve of scores that a regression on covariates has shifted."""

    _fit: ResidualFit

    @property
    def _marker_name(self) -> object:
        return self._fit.rows.name

    @overload
    def rates(self, threshold: float) -> Rates[float]: ...
    @overload
    def rates(self, threshold: Sequence[float] | Array) -> Rates[FloatArray]: ...
    def rates(self, threshold: object) -> Rates[float] | Rates[FloatArray]:
        """Return the sensitivity and specificity at one threshold, or at an array of them.

        Parameters
        ----------
        threshold : number or array
            On the scale of `thresholds`.
        """
        oriented = orient_thresholds(threshold, self._fit.sign)
        rates = self._fit.compute_rates(oriented.ravel())
        if oriented.ndim:
            return Rates(*(np.reshape(array, oriented.shape) for array in rates))
        return Rates(float(rates[0][0]), float(rates[1][0]))


@result
class AdjustedCurve(ResidualCurve):
    """The covariate-adjusted curve (Janes and Pepe 2009); made by `roc` with ``covariates``.

    It is the curve of the marker minus its expected value in a negative subject with the same
    covariates, so its `thresholds` are offsets from that value. The AUC's interval is analytic, and
    the others resample; all allow for the regression.
    """

    method = "covariate-adjusted"

    _fit: AdjustedFit

    cutpoint = _attach_baseline(Curve.cutpoint, AdjustedCutpoint)
    cutpoint_ci = _attach_baseline(Curve.cutpoint_ci, AdjustedCutpointEstimate)

    @classmethod
    def _from_dataset(cls, dataset: Dataset, index: int, adjustment: Adjustment) -> AdjustedCurve:
        rows = CovariateRows.from_dataset(dataset, index, fits_positives=False)
        fit_type = NormalAdjustedFit if adjustment == "normal" else AdjustedFit
        fit = fit_type(rows=rows, negative=rows.fit_class(0, is_normal=fit_type.is_normal))
        return cls(_fit=fit, context=rows.context)

    @property
    def _baseline(self) -> Baseline:
        rows, regression = self._fit.rows, self._fit.negative.regression
        coefficients = regression.standardized_coefficients.copy()
        coefficients[0] += rows.offset
        in_marker_units = regression._replace(standardized_coefficients=rows.sign * coefficients)
        return Baseline(rows.covariates.encoder, in_marker_units)

    @property
    def adjustment(self) -> Adjustment:
        """The distribution of the negatives' residuals."""
        return "normal" if self._fit.is_normal else "empirical"

    @property
    def covariates(self) -> tuple[str, ...]:
        """The names of the covariates."""
        return tuple(variable.label for variable in self._fit.rows.covariates.encoder.variables)

    @property
    def coefficients(self) -> dict[str, float]:
        """The regression of the marker on the covariates among the negative subjects."""
        return self._baseline.get_coefficients()

    @property
    def residual_sd(self) -> float:
        """The standard deviation of that regression's residuals."""
        return self._fit.negative.sd

    def _get_parameters(self) -> dict[str, object]:
        return {
            "adjustment": self.adjustment,
            "covariates": self.covariates,
            "residual_sd": self.residual_sd,
        }

    def _get_public_values(self) -> dict[str, object]:
        return super()._get_public_values() | {"coefficients": self.coefficients}

    def _build_summary(self) -> Summary:
        notes = [
            f"expected marker of a negative subject = {self._baseline.format()}",
            "thresholds are offsets from that value",
        ]
        return super()._build_summary()._replace(notes=notes)


def compute_adjusted_aucs(
    y_true: ColumnLike | Outcome,
    y_score: ColumnLike | ColumnsLike,
    options: InputOptions,
    adjustment: Adjustment,
) -> FloatArray:
    """The adjusted AUC of each marker, on the rows that have that marker."""
    check_adjustment(adjustment, options.covariates)
    columns = read_columns("y_score", y_score, options.data)
    directions = read_directions(options.direction, len(columns), [item.name for item in columns])
    datasets = (
        read_dataset(y_true, [column], options._replace(direction=direction), _SUPPORT)
        for column, direction in zip(columns, directions, strict=True)
    )
    return np.array([AdjustedCurve._from_dataset(item, 0, adjustment).auc for item in datasets])
