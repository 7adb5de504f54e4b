"""Seeded inputs for the benchmarks."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray


def _append_outlier(scores: NDArray) -> NDArray:
    return np.append(scores[:-1], 1e300)


#: Shapes of real scores, each made from normal ones.
SHAPES: dict[str, Callable[[NDArray], NDArray]] = {
    "normal": lambda x: x,
    "log-normal": lambda x: np.exp(2 * x),
    "probabilities near 0 and 1": lambda x: 1 / (1 + np.exp(-12 * (x - 0.5))),
    "1% positives": lambda x: x,
    "float32": lambda x: x.astype(np.float32),
    "integers": lambda x: (x * 1e6).astype(np.int64),
    "sorted": lambda x: x,
    "one huge outlier": _append_outlier,
    "mostly zeros": lambda x: np.maximum(x - 1, 0),
    "heavy ties": lambda x: np.round(x, 1),
}


def generate_sample(n: int, shape: str = "normal", seed: int = 0) -> tuple[NDArray, NDArray]:
    """Integer labels and scores with an AUC of about 0.76."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < (0.01 if shape == "1% positives" else 0.5)).astype(np.int64)
    y[:2] = 0, 1
    x = SHAPES[shape](rng.normal(size=n) + y)
    order = np.argsort(x) if shape == "sorted" else slice(None)
    return y[order], x[order]
