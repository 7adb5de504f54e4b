"""What is drawn is read back from the axes and compared with direct counts on the raw data."""

import inspect
import io
import math
import sys
import typing
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import integrate, special, stats

import rocwise as rw
from rocwise._plot import style


def create_axes():
    return Figure().subplots()


def get_curve_lines(ax):
    return [line for line in ax.lines if line.get_gid() == "roc"]


def get_legend_labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def compute_shaded_area(collection):
    x, y = collection.get_paths()[0].vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def render_svg(ax):
    import matplotlib

    content = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(content, format="svg")
    return content.getvalue()


def test_plot_roc_interval_in_legend(prostate):
    curve = rw.roc(*prostate)
    (text,) = rw.plot_roc(curve, Figure().subplots(), interval=True).get_legend().texts
    assert text.get_text() == f"AUC 0.725 ({curve.auc_ci().low:.3f} to {curve.auc_ci().high:.3f})"


def test_plot_roc_draws_curve_band_and_cutpoint(prostate):
    curve = rw.roc(*prostate)
    band = curve.band(rng=1)
    ax = curve.plot(create_axes(), band=band, cutpoint=True)
    np.testing.assert_array_equal(get_curve_lines(ax)[0].get_xydata(), np.c_[curve.fpr, curve.tpr])
    assert compute_shaded_area(ax.collections[0]) == pytest.approx(
        integrate.trapezoid(band.high - band.low, band.fpr)
    )
    np.testing.assert_allclose(ax.lines[-1].get_xydata(), [[9 / 33, 16 / 20]])
    assert [text.get_text() for text in ax.texts] == ["> 66.5"]
    assert get_legend_labels(ax) == ["AUC 0.725"]


@pytest.mark.parametrize("axis", ["fpr", "tpr"])
@pytest.mark.parametrize("bounds", [(0, 0.2), (0.15, 0.8), (0.85, 1)])
def test_plot_roc_shading_equals_partial_auc(prostate, axis, bounds):
    curve = rw.roc(*prostate)
    ax = curve.plot(create_axes(), **{axis: bounds})
    assert compute_shaded_area(ax.collections[0]) == pytest.approx(
        curve.partial_auc(**{axis: bounds})
    )


def test_plot_roc_styles_differ_across_calls(prostate):
    ax = rw.plot_roc([rw.roc(*prostate), rw.binormal_roc(*prostate)], create_axes())
    rw.kernel_roc(*prostate).plot(ax, label="smooth")
    assert len({line.get_color() for line in get_curve_lines(ax)}) == 3
    assert get_curve_lines(ax)[0].get_linestyle() != get_curve_lines(ax)[1].get_linestyle()
    assert get_legend_labels(ax) == ["empirical, AUC 0.725", "binormal, AUC 0.643", "smooth"]


def test_plot_roc_accepts_line_property_aliases(prostate):
    (line,) = get_curve_lines(rw.roc(*prostate).plot(create_axes(), c="red", lw=3, ls=":"))
    assert (line.get_color(), line.get_linewidth(), line.get_linestyle()) == ("red", 3, ":")


def test_plot_roc_rating_fit_is_linear_on_normal_scale(ct_ratings):
    curve = rw.ordinal_roc(*ct_ratings)
    ax = curve.plot(create_axes(), scale="normal")
    points = get_curve_lines(ax)[0].get_xydata()
    inner = points[((points > 0.001) & (points < 0.999)).all(axis=1)]
    x, y = ax.transScale.transform(inner).T
    # The published fit of Hanley and McNeil's ratings.
    np.testing.assert_allclose(y, 1.656782 + 0.713002 * x, atol=1e-4)
    observed = np.c_[np.array([2, 13, 19, 25]) / 58, np.array([33, 44, 46, 48]) / 51]
    np.testing.assert_allclose(ax.lines[-1].get_xydata(), observed)


@pytest.mark.parametrize("shift", [0, 1, 5])
def test_plot_roc_downsampling_error_is_bounded(shift):
    rng = np.random.default_rng(shift)
    y = rng.random(300_000) < 0.3
    curve = rw.roc(y, np.maximum(rng.normal(size=len(y)) + shift * y, -1))
    x, height = get_curve_lines(curve.plot(create_axes()))[0].get_data()
    assert len(x) < 5 * style.RESOLUTION
    # Along the anti-diagonal a ROC curve is a function, so the two can be subtracted.
    drawn = np.interp(curve.fpr + curve.tpr, x + height, height)
    assert np.abs(drawn - curve.tpr).max() < 1 / style.RESOLUTION


score_lists = st.lists(
    st.one_of(st.integers(1, 30), st.floats(0.5, 40).map(lambda x: round(x, 2))),
    min_size=4,
    max_size=40,
)


@settings(max_examples=25)
@given(score_lists, st.sampled_from(["higher", "lower"]), st.booleans(), st.integers(1, 30))
def test_plot_distributions_bars_sum_to_rates(values, direction, log, threshold):
    x, y = np.array(values, float), np.arange(len(values)) % 2 == 0
    curve = rw.roc(y, x, direction=direction)
    ax = rw.plot_distributions(curve, create_axes(), threshold=threshold, log=log)
    if "beyond" in ax.get_xlabel():
        return
    sign = 1 if direction == "higher" else -1
    for bars, members in zip(ax.containers, (x[y], x[~y]), strict=True):
        heights = np.abs([bar.get_height() for bar in bars])
        beyond = sign * (np.array([bar.get_center()[0] for bar in bars]) - threshold) > 1e-9
        assert heights.sum() == pytest.approx(1)
        assert heights[beyond].sum() == pytest.approx(np.mean(sign * members > sign * threshold))


def test_plot_distributions_omits_and_counts_outliers():
    x = np.r_[np.linspace(-3, 3, 97), 1e300, math.inf, -math.inf]
    ax = rw.plot_distributions(rw.roc(np.arange(100) % 2, x), create_axes())
    assert ax.get_xlabel() == "Score (3% lie beyond the axis)"
    assert max(map(abs, ax.get_xlim())) < 5


def test_plot_distributions_keeps_category_order():
    grades = ["mild", "moderate", "severe"]
    x = pd.Categorical(np.repeat(grades * 2, [5, 2, 1, 1, 1, 6]), grades, ordered=True)
    ax = rw.plot_distributions(rw.roc([0] * 8 + [1] * 8, x), create_axes())
    assert [text.get_text() for text in ax.get_xticklabels()] == grades
    assert [bar.get_height() for bar in ax.containers[0]] == [1 / 8, 1 / 8, 6 / 8]
    assert ax.lines[-1].get_xdata()[0] == 1.5


@pytest.mark.parametrize("sign", [1, -1])
def test_plot_thresholds_rates_match_counts(prostate, sign):
    y, x = prostate
    direction = "higher" if sign > 0 else "lower"
    lines = rw.plot_thresholds(rw.roc(y, x, direction=direction), create_axes()).lines
    grid, sensitivity = lines[0].get_data()
    predicted_positive = sign * x[:, None] > sign * grid
    np.testing.assert_allclose(sensitivity, predicted_positive[y == 1].mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(
        lines[1].get_ydata(), 1 - predicted_positive[y == 0].mean(axis=0), atol=1e-12
    )

    fitted = rw.plot_thresholds(rw.binormal_roc(y, x, direction=direction), create_axes()).lines[0]
    z = (x[y == 1].mean() - fitted.get_xdata()) / x[y == 1].std(ddof=1)
    np.testing.assert_allclose(fitted.get_ydata(), special.ndtr(sign * z), atol=1e-12)


@pytest.mark.parametrize("transform", [None, "log"])
def test_plot_qq_points_and_lines(prostate, transform):
    y, x = prostate
    curve = rw.binormal_roc(y, x, transform=transform, direction="lower")
    points, line = rw.plot_qq(curve, create_axes()).lines[:2]
    cases = np.sort(np.log(x[y == 1]) if transform else x[y == 1])
    normal = stats.norm.ppf((np.arange(20) + 0.5) / 20)
    np.testing.assert_allclose(points.get_xydata(), np.c_[normal, cases])
    np.testing.assert_allclose(line.get_ydata(), cases.mean() + cases.std(ddof=1) * normal[[0, -1]])


def test_plot_qq_large_class_keeps_extremes():
    x = np.random.default_rng(0).normal(size=20_000)
    y = np.arange(len(x)) % 2
    drawn = rw.plot_qq(rw.roc(y, x), create_axes()).lines[0].get_ydata()
    assert (len(drawn), drawn[0], drawn[-1]) == (1000, x[y == 1].min(), x[y == 1].max())


@pytest.mark.parametrize("convert", [lambda table: table, lambda table: table.to_pandas()])
def test_plot_forest_with_undefined_row(prostate, convert):
    y, x = prostate
    table = rw.auc_table(y, {"acid": x}, by=np.where((y == 0) & (x < 45), "b", "a"))
    ax = rw.plot_forest(convert(table), create_axes())
    assert [text.get_text() for text in ax.get_yticklabels()] == ["acid, a", "acid, b"]
    segment = ax.collections[0].get_segments()[0]
    np.testing.assert_array_equal(segment, [[table.low[0], 0], [table.high[0], 0]])
    assert ">undefined<" in render_svg(ax)


@pytest.mark.parametrize(("prevalence", "ratios"), [(0.04, (21, 0.47)), (1e-6, (1e4, 1e-3))])
def test_plot_fagan_lines_follow_bayes_rule(prevalence, ratios):
    ax = rw.plot_fagan(prevalence, *ratios, create_axes())
    lines = [line for line in ax.lines if "result" in line.get_label()]
    for line, ratio in zip(lines, ratios, strict=True):
        start, end = line.get_ydata()
        assert special.expit(-start) == pytest.approx(prevalence)
        assert math.exp(start + end) == pytest.approx(ratio)
    # Each tick's position matches its label.
    for text in ax.texts:
        (x, height), label = text.get_position(), text.get_text()
        if label[0].isdigit():
            expected = (
                100 * special.expit(-height),
                math.exp(2 * height),
                100 * special.expit(height),
            )
            assert expected[round(x)] == pytest.approx(float(label))


def test_plot_fagan_with_zero_and_infinite_ratios():
    table = rw.diagnostic_table(tp=9, fp=0, fn=0, tn=9)
    ax = rw.plot_fagan(0.1, table.lr_positive, table.lr_negative, create_axes())
    assert get_legend_labels(ax) == ["Positive result (LR inf): 100%", "Negative result (LR 0): 0%"]


@pytest.mark.parametrize("name", [r"$\frac{cost$ in $", "_hidden", "a<b>&c"])
def test_plots_escape_names(prostate, name):
    from html import escape

    y, x = prostate
    curve = rw.roc("y", name, data={"y": y, name: x})
    for plot in (rw.plot_roc, rw.plot_distributions, rw.plot_thresholds, rw.plot_qq):
        assert escape(name) in render_svg(plot(curve, create_axes()))
    assert escape(name) in render_svg(rw.plot_forest(rw.auc_table(y, {name: x}), create_axes()))


def test_plot_roc_creates_axes_by_default(prostate):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    ax = rw.roc(*prostate).plot()
    assert ax is pyplot.gca()
    pyplot.close(ax.figure)


def test_plots_reject_invalid_input(prostate, monkeypatch):
    curve, true_curve = rw.roc(*prostate), rw.roc_from_distributions(stats.norm(), stats.norm(1))
    large_table = dict.fromkeys(("marker", "group", "auc", "low", "high"), np.zeros(201))
    for call, message in [
        (lambda: rw.plot_roc(*prostate), "expected a curve"),
        (lambda: rw.plot_roc([], create_axes()), "empty"),
        (lambda: rw.plot_roc(curve, Figure()), "ax must be"),
        (lambda: rw.plot_roc(curve, create_axes(), band="wide"), "band must be"),
        (lambda: rw.plot_roc([curve, curve], create_axes(), label="a"), "applies to one curve"),
        (lambda: rw.plot_distributions(true_curve, create_axes()), "observed scores"),
        (
            lambda: rw.plot_distributions(rw.roc([0, 1], [0, 1]), create_axes(), log=True),
            "positive",
        ),
        (lambda: rw.plot_qq(rw.roc([0, 1], [0, math.inf]), create_axes()), "finite"),
        (lambda: rw.plot_forest(large_table, create_axes()), "1 to 200 rows"),
        (lambda: rw.plot_fagan(4, 2, 0.5, create_axes()), "prevalence"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"rocwise\[plot\]"):
        curve.plot()


def draw_every_plot(name, prostate):
    y, x = prostate
    curve = rw.roc("y", name, data={"y": y, name: x})
    for plot in (rw.plot_roc, rw.plot_distributions, rw.plot_thresholds, rw.plot_qq):
        yield lambda plot=plot: plot(curve, create_axes())
    yield lambda: rw.plot_forest(rw.auc_table(y, {name: x}), create_axes())
    grades = pd.Categorical([name, name, "b", "b"], [name, "b"], ordered=True)
    yield lambda: rw.plot_distributions(rw.roc([0, 1, 0, 1], grades), create_axes())


def test_plots_use_installed_font_for_missing_glyphs(prostate):
    """matplotlib ships STIX, which has this letter; its default font does not."""
    name = "\N{MATHEMATICAL SCRIPT CAPITAL A}"
    for draw in draw_every_plot(name, prostate):
        with warnings.catch_warnings(action="error"):
            content = render_svg(draw())
        assert name in content
        assert "Last Resort" not in content


def test_plots_warn_once_if_no_font_has_glyphs(prostate):
    """No font has the letters of Egyptian Hieroglyphs Extended-A."""
    for draw in draw_every_plot("\U00013460\U00013461", prostate):
        with pytest.warns(UserWarning, match="install a font") as caught:
            draw().figure.savefig(io.BytesIO(), format="png")
        assert len(caught) == 1


@pytest.mark.parametrize("name", [name for name in rw.__all__ if name.startswith("plot_")])
def test_plot_annotations_resolve(name):
    assert "Any" not in str(inspect.signature(getattr(rw, name)))
    assert "return" in typing.get_type_hints(getattr(rw, name))


def test_curve_plot_has_keywords_of_plot_roc():
    options = typing.get_args(typing.get_type_hints(rw.Curve.plot)["options"])[0]
    hints = typing.get_type_hints(rw.plot_roc)
    keywords = hints.keys() - {"curves", "ax", "line", "return"}
    line_properties = typing.get_args(hints["line"])[0].__optional_keys__
    assert options.__optional_keys__ == keywords | line_properties
