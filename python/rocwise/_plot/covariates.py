"""The AUC and the best threshold of a ROC regression against one covariate."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np

from rocwise._curves.plot_options import Axes
from rocwise._data import Resampling, check_choice
from rocwise._data.covariates import Encoder, Variable
from rocwise._display import format_number, format_values
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._extras import import_optional
from rocwise._inference.statistics import Criterion
from rocwise._plot import style
from rocwise._plot.text import add_fallback_fonts, escape_text
from rocwise._regression.api import RocRegression
from rocwise._regression.curves import format_covariates
from rocwise._regression.ordinal import OrdinalModel
from rocwise._results import Estimate
from rocwise._types import FloatArray, RandomState

#: A model whose thresholds need a bootstrap at each value gets fewer.
_GRID_SIZES = {"normal": 41, "empirical": 13, "ordinal": 13}
_MAX_LINE_COUNT = len(style.COLORS)


class _Line(NamedTuple):
    """The values of the other covariates; those in `label` differ between lines."""

    values: dict[str, object]
    label: str


def _get_column_index(encoder: Encoder, variable: Variable) -> int:
    starts = accumulate((len(item.column_names) for item in encoder.variables), initial=0)
    return list(starts)[encoder.variables.index(variable)]


def _build_lines(
    model: RocRegression, variable: Variable, at: Mapping[str, object]
) -> tuple[list[_Line], dict[str, object]]:
    """A line for each combination of levels that `at` leaves open, and the common values."""
    covariates, weights = model._source.covariates, model._source.design.compute_row_weights()
    others = [item for item in covariates.encoder.variables if item is not variable]
    if unknown := [name for name in at if name not in [item.label for item in others]]:
        raise InputError(
            t"{Parameter('at')} names {format_values(unknown)}, which is not among the other "
            t"covariates",
            parameter="at",
            value=unknown[0],
        )
    common, levels = dict(at), {}
    for item in others:
        if item.label not in at and item.levels is not None:
            levels[item.label] = item.levels
        elif item.label not in at:
            column = covariates.columns[_get_column_index(covariates.encoder, item)]
            common[item.label] = float(format_number(np.average(column, weights=weights)))
    if (line_count := np.prod([float(len(item)) for item in levels.values()])) > _MAX_LINE_COUNT:
        raise InputError(
            f"the levels of {format_values(levels)} give {line_count:.0f} lines, more than the "
            f"limit of {_MAX_LINE_COUNT}",
            parameter="at",
            hint=t"choose levels in {Parameter('at')}",
        )
    choices: list[dict[str, object]] = [
        dict(zip(levels, items, strict=True)) for items in product(*levels.values())
    ]
    return [_Line(common | choice, format_covariates(choice)) for choice in choices], common


def _build_grid(model: RocRegression, variable: Variable) -> Sequence[object]:
    """The levels, or values across the range that both classes cover."""
    if variable.levels is not None:
        return variable.levels
    index = _get_column_index(model._source.covariates.encoder, variable)
    low, high = model._ranges[:, index]
    if low >= high:
        raise InputError(
            f"the two classes have no range of {variable.argument} in common",
            parameter="covariate",
            hint="call predict_curve to extrapolate to chosen values",
        )
    return list(np.linspace(low, high, _GRID_SIZES[model.model]))


def _get_limits(estimates: Sequence[Estimate]) -> Iterator[list[Any]]:
    return ([getattr(item, name) for item in estimates] for name in ("value", "low", "high"))


def _place_thresholds(model: RocRegression, ax: Axes, thresholds: list[list[Any]]) -> FloatArray:
    """Return the coordinates of `thresholds`, and label the axis if they are ratings."""
    if not isinstance(model._source, OrdinalModel):
        return np.array(thresholds, np.float64)
    sample = model._source.sample
    size, sign = len(sample.values), sample.sign
    ticks = range(0, size, -(-size // 12))
    ax.set_yticks(
        [sign * index for index in ticks],
        [escape_text(format_number(sample.score(index)), 16) for index in ticks],
    )
    return sign * (np.array([[*map(sample.find_point, row)] for row in thresholds]) - 0.5)


def _draw_line(
    ax: Axes, x: FloatArray, limits: FloatArray, index: int, label: str, *, kind: str
) -> None:
    value, low, high = limits
    color, name = style.COLORS[index], escape_text(label) if label else None
    value = np.where(np.isfinite(value), value, np.nan)
    if kind == "levels":
        ax.vlines(x, low, high, color=color)
        ax.plot(x, value, "osD^vP*"[index], color=color, label=name)
        return
    is_steps, dashes = kind == "steps", style.LINE_STYLES[index % len(style.LINE_STYLES)]
    step = "mid" if is_steps else None
    ax.fill_between(x, low, high, color=color, alpha=0.15, linewidth=0, step=step)  # type: ignore[arg-type]
    drawstyle = "steps-mid" if is_steps else "default"
    ax.plot(x, value, color=color, linestyle=dashes, drawstyle=drawstyle, label=name)


def _clip_limits(ax: Axes, lines: FloatArray) -> FloatArray:
    """Set the axis to the finite numbers, and move each infinite limit to its edge."""
    finite = lines[np.isfinite(lines)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    margin = 0.05 * (high - low) or 1.0
    ax.set_ylim(low - margin, high + margin)
    lines[:, 1:] = lines[:, 1:].clip(low - margin, high + margin)
    return lines


def _prepare_axes(axes: Sequence[Axes] | None) -> tuple[Axes, Axes]:
    if axes is None:
        pyplot = import_optional("matplotlib.pyplot", "plotting", "plot")
        axes = pyplot.subplots(2, figsize=(5, 5.5), sharex=True, layout="constrained")[1]
    if np.shape(axes) != (2,):  # type: ignore[arg-type]
        raise InputTypeError(
            t"{Parameter('axes')} must be two matplotlib Axes or None", parameter="axes"
        )
    return style.prepare_axes(axes[0], (0, 0)), style.prepare_axes(axes[1], (0, 0))


def plot_covariate(
    model: RocRegression,
    covariate: str | None = None,
    *,
    at: Mapping[str, object] | None = None,
    axes: Sequence[Axes] | None = None,
    criterion: Criterion = "youden",
    at_least: float | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 500,
    rng: RandomState = None,
) -> tuple[Axes, Axes]:
    """Draw the AUC and the best threshold against a covariate, with pointwise bands.

    A numeric covariate runs over the range that both classes cover.

    Parameters
    ----------
    model : RocRegression
    covariate : str, optional
        One of ``model.covariates``; by default the first.
    at : dict, optional
        The values of other covariates. One that it lacks is held at its mean if numeric, and else
        gets a line for each level.
    axes : two matplotlib Axes, optional
        For the AUC and for the threshold.
    criterion, at_least
        As for `Curve.cutpoint`.
    confidence_level, n_resamples, rng
        As for `Curve.cutpoint_ci`. The normal model draws no resamples.

    Returns
    -------
    tuple of Axes
        Those of the AUC and of the threshold.
    """
    if not isinstance(model, RocRegression):
        raise InputTypeError(
            t"{Parameter('model')} must be a result of {Function('fit_roc_regression')}, not "
            t"{type(model).__name__}",
            parameter="model",
        )
    names, encoder = model.covariates, model._source.covariates.encoder
    name = names[0] if covariate is None else check_choice("covariate", covariate, names)
    variable = encoder.variables[names.index(name)]
    (lines, common), grid = _build_lines(model, variable, at or {}), _build_grid(model, variable)
    # One seed for all values makes the band smooth.
    seed = Resampling.create(n_resamples, rng, False).seed
    aucs, thresholds = [], []
    for line in lines:
        points = ((line.values | {name: value}) for value in grid)
        curves = (
            model.predict_curve({item.name: point[item.label] for item in encoder.variables})
            for point in points
        )
        estimates = [
            (
                curve.auc_ci(confidence_level=confidence_level),
                curve.cutpoint_ci(
                    criterion,
                    at_least=at_least,
                    confidence_level=confidence_level,
                    n_resamples=n_resamples,
                    rng=seed,
                ).threshold,
            )
            for curve in curves
        ]
        aucs.append([*_get_limits([auc for auc, _ in estimates])])
        thresholds.append([*_get_limits([threshold for _, threshold in estimates])])

    top, bottom = _prepare_axes(axes)
    placed = _clip_limits(
        bottom, np.array([_place_thresholds(model, bottom, rows) for rows in thresholds])
    )
    is_numeric = variable.levels is None
    x = np.array(grid, np.float64) if is_numeric else np.arange(len(grid), dtype=np.float64)
    for index, line in enumerate(lines):
        shifted = x if is_numeric else x + 0.1 * (index - (len(lines) - 1) / 2)
        kind = "line" if is_numeric else "levels"
        _draw_line(top, shifted, np.array(aucs[index]), index, line.label, kind=kind)
        kind = "steps" if is_numeric and model.model == "ordinal" else kind
        _draw_line(bottom, shifted, placed[index], index, "", kind=kind)

    top.axhline(0.5, **style.REFERENCE_LINE)
    top.set_ylim(top=min(top.get_ylim()[1], 1.01))
    top.set_ylabel(f"AUC with {100 * confidence_level:g}% interval")
    marker = "Threshold" if model._name is None else f"Threshold of {model._name}"
    bottom.set_ylabel(escape_text(f"{marker} ({criterion})", 32))
    held = f" (at {format_covariates(common)})" if common else ""
    bottom.set_xlabel(escape_text(name + held, 60))
    for ax in (top, bottom):
        ax.set_xlim((x[0], x[-1]) if is_numeric else (-0.5, len(x) - 0.5))
        if not is_numeric:
            ax.set_xticks(x, [escape_text(level, 16) for level in grid])
    if len(lines) > 1:
        style.add_legend_above(top)
    add_fallback_fonts(top, bottom)
    return top, bottom
