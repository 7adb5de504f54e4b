"""The values of a report's `curve` option, and the models behind them."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from rocwise._curves.base import Curve
from rocwise._curves.bigamma import BigammaCurve
from rocwise._curves.binormal import BinormalCurve
from rocwise._curves.empirical import EmpiricalCurve
from rocwise._curves.kernel import KernelCurve
from rocwise._curves.ordinal import OrdinalCurve
from rocwise._data.support import Feature
from rocwise._errors import Function, InputError, Parameter, Term

type CurveKind = Literal[
    "empirical",
    "binormal",
    "binormal-log",
    "binormal-boxcox",
    "bigamma",
    "kernel",
    "ordinal",
    "proper",
]
type MarkerKind = CurveKind | Literal["binary"]
CURVE_KINDS: tuple[CurveKind, ...] = get_args(CurveKind.__value__)


class _Model(NamedTuple):
    curve_class: type[BinormalCurve | BigammaCurve | KernelCurve | OrdinalCurve]
    options: Mapping[str, Any]


_MODELS: Mapping[MarkerKind, _Model] = {
    "binormal": _Model(BinormalCurve, {}),
    "binormal-log": _Model(BinormalCurve, {"transform": "log"}),
    "binormal-boxcox": _Model(BinormalCurve, {"transform": "boxcox"}),
    "bigamma": _Model(BigammaCurve, {}),
    "kernel": _Model(KernelCurve, {}),
    "ordinal": _Model(OrdinalCurve, {}),
    "proper": _Model(OrdinalCurve, {"proper": True}),
}
#: What a report's user writes for each name of the fitting functions.
_REPORT_TERMS: Mapping[Term, str | Term] = {
    Parameter("y_score"): "the marker",
    Parameter("ratings"): "the marker",
    Function("roc"): Parameter("curve", "empirical"),
    Function("binormal_roc"): Parameter("curve", "binormal"),
    Function("bigamma_roc"): Parameter("curve", "bigamma"),
    Function("kernel_roc"): Parameter("curve", "kernel"),
    Function("ordinal_roc"): Parameter("curve", "ordinal"),
    Function("diagnostic_test"): "its 2x2 table",
    Parameter("transform", "log"): Parameter("curve", "binormal-log"),
    Parameter("transform", "boxcox"): Parameter("curve", "binormal-boxcox"),
    Parameter("proper", True): Parameter("curve", "proper"),
}


def fit_curve(kind: MarkerKind, empirical: EmpiricalCurve, features: Iterable[Feature]) -> Curve:
    """Fit the model `kind` to the ranked sample of `empirical`, if it supports `features`."""
    if kind not in _MODELS:
        return empirical
    curve_class, options = _MODELS[kind]
    curve_class._support.check(features)
    return curve_class._from_sample(empirical._fit.sample, **options)


def use_report_terms(error: InputError) -> InputError:
    """Make `error` name the options of `report`, not the fitting functions."""
    # A term's value may be unhashable.
    items = _REPORT_TERMS.items()
    error.replace_terms(lambda term: next((new for old, new in items if old == term), term))
    return error


def format_note(error: InputError) -> str:
    """Give the reason of `error` in terms that suit Python and the command line alike."""
    return use_report_terms(error).render_reason(
        lambda term: (
            f"the {term.value} curve"
            if isinstance(term, Parameter) and term.name == "curve"
            else str(term)
        )
    )
