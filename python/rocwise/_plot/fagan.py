"""Fagan's nomogram."""

import math
from collections.abc import Iterable

import numpy as np

from rocwise._curves.plot_options import Axes
from rocwise._display import format_number
from rocwise._plot import style
from rocwise._results import Estimate
from rocwise._tables.bayes import post_test_probability
from rocwise._types import FloatArray, Numeric

_PERCENTS = (0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 30, 50, 70, 80, 90, 95, 98, 99, 99.5, 99.9)
_RATIOS = (0.001, 0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 100, 1000)
_MIN_AXIS_LIMIT = math.log(1500)


def _compute_log_odds(probability: Numeric) -> Numeric:
    with np.errstate(divide="ignore"):
        return np.log(probability) - np.log1p(-probability)


def plot_fagan(
    prevalence: float | Estimate,
    lr_positive: float | Estimate,
    lr_negative: float | Estimate,
    ax: Axes | None = None,
) -> Axes:
    """Draw Fagan's nomogram for a positive and a negative result.

    Bayes' rule is a sum in log odds, so a straight line from the pre-test probability through a
    likelihood ratio ends at the post-test probability. A line to 0% or 100% ends in an arrow.

    Parameters
    ----------
    prevalence : float or Estimate
        The pre-test probability, between 0 and 1.
    lr_positive, lr_negative : float or Estimate
        The likelihood ratios, such as those of `diagnostic_table`.
    ax : matplotlib.axes.Axes, optional
        By default the axes of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    References
    ----------
    Fagan (1975), New England Journal of Medicine 293, 257.

    Examples
    --------
    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> ax = rw.plot_fagan(0.2, 4, 0.25, Figure().subplots())
    >>> ax.get_legend_handles_labels()[1]
    ['Positive result (LR 4): 50%', 'Negative result (LR 0.25): 5.88%']
    """
    ratios = {"Positive": lr_positive, "Negative": lr_negative}
    posteriors = {name: post_test_probability(prevalence, ratio) for name, ratio in ratios.items()}
    prior_log_odds, posterior_log_odds = (
        _compute_log_odds(float(prevalence)),
        _compute_log_odds(np.array(list(posteriors.values()))),
    )
    limit = max(
        _MIN_AXIS_LIMIT,
        *(abs(odds) + 0.4 for odds in (prior_log_odds, *posterior_log_odds) if math.isfinite(odds)),
    )

    ax = style.prepare_axes(ax, (4.2, 5.8))
    percents = np.array([*_PERCENTS, 99.99, 99.999])
    heights = _compute_log_odds(percents / 100)
    # The left scale is inverted, so a line crosses the middle one at half the log ratio.
    _draw_scale(ax, 0, -heights, percents, limit, "Pre-test\nprobability (%)")
    _draw_scale(ax, 1, np.log(_RATIOS) / 2, _RATIOS, limit, "Likelihood\nratio")
    _draw_scale(ax, 2, heights, percents, limit, "Post-test\nprobability (%)")
    line_styles = zip((style.POSITIVE_COLOR, style.NEGATIVE_COLOR), style.LINE_STYLES, strict=False)
    for (name, ratio), log_odds, (color, line_style) in zip(
        ratios.items(), posterior_log_odds, line_styles, strict=True
    ):
        percent = format_number(100 * posteriors[name], 3)
        label = f"{name} result (LR {format_number(float(ratio), 3)}): {percent}%"
        height = np.clip(log_odds, -limit, limit)
        ax.plot(
            [0, 2],
            [-prior_log_odds, height],
            color=color,
            linestyle=line_style,
            linewidth=1.6,
            label=label,
        )
        marker = "o" if math.isfinite(log_odds) else "^" if log_odds > 0 else "v"
        ax.plot(2, height, marker, color=color, ms=6, clip_on=False)
    ax.plot(0, -prior_log_odds, "o", color="black", ms=6)
    ax.set(xlim=(-0.45, 2.45), ylim=(-limit * 1.02, limit * 1.15))
    ax.set_axis_off()
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, fontsize="small")
    return ax


def _draw_scale(
    ax: Axes, x: int, heights: FloatArray, values: Iterable[float], limit: float, title: str
) -> None:
    ax.vlines(x, -limit, limit, color="black", linewidth=0.8)
    ax.text(x, limit * 1.03, title, ha="center", va="bottom", fontsize="small")
    offset, alignment = (-0.06, "right") if x == 0 else (0.06, "left")
    last_height = -math.inf
    for height, value in sorted(zip(heights, values, strict=True)):
        if abs(height) <= limit and height - last_height > limit / 19:
            ax.hlines(height, x - 0.03, x + 0.03, color="black", linewidth=0.8)
            ax.text(x + offset, height, f"{value:g}", ha=alignment, va="center", fontsize="x-small")
            last_height = height
