"""Coverage of the default intervals and bands of binormal, bigamma and kernel curves.

Parametric fits are simulated where their model holds, and kernel curves on three families.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from scipy import stats

import rocwise as rw
from benches.studies.designs import Design, build_grid
from benches.studies.harness import NO_GOAL, Outcome, SimulatedCell, check_coverage
from benches.studies.populations import Population

_SIZES = ((30, 30), (150, 30))
#: The (shape, scale) of the positives in Letón and Molanes (2009).
_PUBLISHED_GAMMAS = [(1.5, scale) for scale in (2.4828, 4.3565, 9.7847, 19.8020)]
_PUBLISHED_GAMMAS += [(2.0, scale) for scale in (1.6622, 2.7650, 5.6517, 10.3842)]


def create_interval_cell(
    group: str, fit: Callable[..., rw.Curve], design: Design, transform: Callable = np.asarray
) -> SimulatedCell:
    """Fit the scores after the increasing function `transform`."""

    @cache
    def get_true_values() -> dict[str, float]:
        truth, cutpoint = design.truth, design.truth.cutpoint()
        values = {
            "AUC": truth.auc,
            "partial AUC": truth.partial_auc(fpr=(0, 0.2)),
            "Se at Sp 0.9": truth.sensitivity_at(0.9),
            "J": cutpoint.youden,
        }
        if design.auc == 0.5 and cutpoint.youden < 1e-3:
            # Equal distributions have no true cut-point.
            return values
        threshold = transform(cutpoint.min_threshold)
        return values | {
            "threshold": threshold,
            "Se": cutpoint.sensitivity,
            "Sp": cutpoint.specificity,
        }

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        sample, options = design.draw_sample(rng), {"n_resamples": 199, "rng": rng}
        curve = fit(sample.y, transform(sample.x))
        cutpoint = curve.cutpoint_ci(**options)
        intervals = {
            "AUC": curve.auc_ci(**options),
            "partial AUC": curve.partial_auc_ci(fpr=(0, 0.2), **options),
            "Se at Sp 0.9": curve.sensitivity_at_ci(0.9, **options),
            "threshold": cutpoint.threshold,
            "Se": cutpoint.sensitivity,
            "Sp": cutpoint.specificity,
            "J": cutpoint.youden,
        }
        return {
            name: check_coverage(intervals[name], true) for name, true in get_true_values().items()
        }

    return SimulatedCell(group, f"{group}, {design}", simulate, 400)


def create_band_cell(group: str, fit: Callable[..., rw.Curve], design: Design) -> SimulatedCell:
    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        band = fit(*design.draw_sample(rng)[:2]).band(simultaneous=True)
        return {
            "simultaneous band": check_coverage(band, design.truth.sensitivity_at(1 - band.fpr))
        }

    return SimulatedCell(group, f"{group}, {design}", simulate, 1000)


def create_published_cell(shape: float, scale: float) -> SimulatedCell:
    y = np.repeat([0, 1], 50)
    true = Population(stats.gamma(1.5), stats.gamma(shape, scale=scale)).cutpoint()

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        curve = rw.bigamma_roc(y, rng.gamma(np.where(y, shape, 1.5), np.where(y, scale, 1)))
        default, delta = curve.cutpoint_ci(rng=rng), curve.cutpoint_ci(method="delta", rng=rng)
        return {
            "threshold": check_coverage(default.threshold, true.min_threshold),
            "J": check_coverage(default.youden, true.youden),
            "threshold, delta": check_coverage(delta.threshold, true.min_threshold, NO_GOAL),
            "J, delta": check_coverage(delta.youden, true.youden, NO_GOAL),
        }

    return SimulatedCell(
        "published gammas", f"shape {shape}, scale {scale}, 50 + 50", simulate, 400
    )


def build_cells() -> Iterator[SimulatedCell]:
    aucs = (0.5, 0.6, 0.8, 0.97)
    for group, fit, families, slopes in [
        ("binormal", rw.binormal_roc, ["normal"], (1.0, 0.5)),
        ("equal variances", partial(rw.binormal_roc, equal_variance=True), ["normal"], [1.0]),
        ("bigamma", rw.bigamma_roc, ["gamma"], (1.0, 0.5)),
        ("common shape", partial(rw.bigamma_roc, common="shape"), ["gamma"], [1.0]),
        ("kernel", rw.kernel_roc, ["normal", "gamma", "heavy"], [1.0]),
    ]:
        for design in build_grid(families, aucs, _SIZES, slopes):
            yield create_interval_cell(group, fit, design)
    for design in build_grid(["normal", "heavy"], [0.8], [(3000, 3000), (6000, 40)], [0.7]):
        yield create_interval_cell("kernel, binned", rw.kernel_roc, design)
    fit_box_cox = partial(rw.binormal_roc, transform="boxcox")
    for design in build_grid(["normal"], aucs, _SIZES):
        yield create_interval_cell("Box-Cox", fit_box_cox, design, lambda x: np.exp(x / 2))
    for group, fit, family in [
        ("binormal", rw.binormal_roc, "normal"),
        ("bigamma", rw.bigamma_roc, "gamma"),
        ("kernel", rw.kernel_roc, "heavy"),
    ]:
        for design in build_grid([family], (0.6, 0.9), _SIZES, [0.5]):
            yield create_band_cell(group, fit, design)
    for shape, scale in _PUBLISHED_GAMMAS:
        yield create_published_cell(shape, scale)
