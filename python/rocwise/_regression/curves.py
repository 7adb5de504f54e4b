"""The curves that `RocRegression.predict_curve` returns."""

from typing import Any

from rocwise._curves.adjusted import ResidualCurve
from rocwise._curves.base import Curve
from rocwise._curves.smooth import SmoothCurve
from rocwise._display import Summary, format_number
from rocwise._results import result


def format_covariates(values: dict[str, object]) -> str:
    return ", ".join(f"{name} = {format_number(value, 7)}" for name, value in values.items())


@result
class ConditionalCurve(Curve):
    """The curve of subjects with given covariates; made by `RocRegression.predict_curve`.

    Its thresholds are in the marker's units, and its intervals allow for the regression.
    """

    _name: Any
    _values: dict[str, object]
    _notes: tuple[str, ...] = ()

    @property
    def _marker_name(self) -> object:
        return self._name

    @property
    def covariates(self) -> dict[str, object]:
        """The value of each covariate."""
        return dict(self._values)

    def _get_public_values(self) -> dict[str, object]:
        return super()._get_public_values() | {"covariates": self.covariates, "notes": self._notes}

    def _build_summary(self) -> Summary:
        notes = [f"at {format_covariates(self._values)}", *self._notes]
        return super()._build_summary()._replace(notes=notes)


@result
class ConditionalNormalCurve(SmoothCurve, ConditionalCurve):
    """The binormal curve with the two regressions' means and residual standard deviations."""

    method = "conditional binormal"


@result
class ConditionalEmpiricalCurve(ResidualCurve, ConditionalCurve):
    """The empirical curve of each class's predicted mean plus its residuals."""

    method = "conditional empirical"


@result
class ConditionalOrdinalCurve(SmoothCurve, ConditionalCurve):
    """The binormal curve of the latent values behind the ratings."""

    method = "conditional ordinal binormal"
