"""Size and coverage of `compare_readers`."""

from collections.abc import Iterator
from itertools import product
from types import SimpleNamespace

import numpy as np
from scipy import special

import rocwise as rw
from benches.studies.designs import Design, build_grid
from benches.studies.harness import Outcome, SimulatedCell, check_coverage, check_rejection

#: The variances of case, modality x case, reader x case and residual effects.
_CASE_VARIANCES = (0.3, 0.3, 0.2, 0.2)
#: The variance of the reader effect, and that of the modality x reader effect.
_READER_VARIANCE = 0.03
#: Which readings exist, from the indices of modality, reader and case.
_LAYOUTS = {
    "crossed": lambda modality, reader, case: case >= 0,
    "standalone": lambda modality, reader, case: (modality == 0) | (reader == 0),
    "split-plot": lambda modality, reader, case: reader % 2 == case % 2,
    "10% missing": lambda modality, reader, case: np.random.default_rng(0).random(case.shape) > 0.1,
    "nested": lambda modality, reader, case: reader % 2 == modality,
    "partly nested": lambda modality, reader, case: (modality == 0) | (reader > 0),
}


def create_cell(
    design: Design,
    reader_count: int,
    other_auc: float | None = None,
    readers: str = "random",
    layout: str = "crossed",
    measure: str = "auc",
) -> SimulatedCell:
    """Simulate two modalities by the model of Roe and Metz (1997).

    For a sensitivity, the threshold is chosen so that the true value equals the stated AUC.
    """
    indices = np.indices((2, reader_count, design.n_negative + design.n_positive))
    y, truths = indices[2] >= design.n_negative, np.array([design.auc, other_auc or design.auc])
    exists, is_standalone = _LAYOUTS[layout](*indices), layout == "standalone"
    options = dict(zip(("modality", "reader", "case"), indices[:, exists], strict=True))
    options |= {"readers": readers, "nan_policy": "available", "measure": measure}
    options |= {"standalone": 1} if is_standalone else {}
    options |= {"threshold": {0: 0.0, 1: 0.0}} if measure == "sensitivity" else {}
    reader_variances = _READER_VARIANCE * (readers == "random") * np.array([1, not is_standalone])
    scale = np.where(y, 1 / design.slope, 1)
    # Averaged over readers, the endpoint is Phi(shift / sqrt(total variance)).
    variances = (measure == "auc") + design.slope**-2 + 2 * reader_variances
    shifts, reader_sds = special.ndtri(truths) * variances**0.5, reader_variances**0.5
    shapes = [(1, 1, y.shape[2]), (2, 1, y.shape[2]), (1, *y.shape[1:]), y.shape]

    def simulate(rng: np.random.Generator) -> dict[str, Outcome]:
        reader_effects = sum(rng.standard_normal((count, reader_count, 1)) for count in (1, 2))
        components = zip(_CASE_VARIANCES, shapes, strict=True)
        noise = sum(variance**0.5 * rng.standard_normal(shape) for variance, shape in components)
        means = shifts[:, None, None] + reader_sds[:, None, None] * reader_effects
        test = rw.compare_readers(y[exists], (y * means + scale * noise)[exists], **options)
        outcomes = {"mean": check_coverage(test.estimates[0], truths[0])}
        if other_auc is None:
            return {"size": check_rejection(test)} | outcomes
        interval = SimpleNamespace(low=test.pairs["low"][0], high=test.pairs["high"][0])
        return {"coverage": check_coverage(interval, truths[0] - truths[1])} | outcomes

    group = f"{layout}, {readers} readers, {measure}"
    name = f"{group}: {design} against {truths[1]:g}, {reader_count} readers"
    return SimulatedCell(group, name, simulate)


def build_cells() -> Iterator[SimulatedCell]:
    def create_design(auc: float, size: int = 50) -> Design:
        return Design("normal", auc, size, size, 0.5)

    for design in build_grid(["normal"], (0.5, 0.8, 0.97), [(30, 30), (150, 30)], [0.5]):
        yield create_cell(design, 5)
    for layout, count in product(("crossed", "standalone", "split-plot"), (4, 10)):
        yield create_cell(create_design(0.8), count, layout=layout)
        yield create_cell(create_design(0.95), count, layout=layout)
        yield create_cell(create_design(0.85), count, 0.95, layout=layout)
    for layout in ("crossed", "standalone", "split-plot"):
        yield create_cell(create_design(0.8), 6, readers="fixed", layout=layout)
        yield create_cell(create_design(0.8), 6, layout=layout, measure="sensitivity")
    for layout, count in product(("10% missing", "nested", "partly nested"), (4, 8)):
        yield create_cell(create_design(0.8), count, layout=layout)
