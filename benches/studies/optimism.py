"""The error of three estimates of the true accuracy at the reported Youden threshold.

Run it as ``python -m benches.studies.optimism``.
"""

from collections.abc import Callable

import numpy as np

import rocwise as rw
from benches.studies.designs import Design

_RUN_COUNT = 400
_CELLS = [
    (rw.roc, Design("normal", 0.8, 500, 500)),
    (rw.roc, Design("normal", 0.6, 30, 30)),
    (rw.roc, Design("gamma", 0.9, 150, 30, 0.5)),
    (rw.roc, Design("bimodal", None, 100, 100)),
    (rw.roc, Design("detection limit", None, 200, 40)),
    (rw.roc, Design("near-1", None, 500, 25)),
    (rw.roc, Design("heavy", 0.8, 80, 80, sampling="weights")),
    (rw.roc, Design("normal", 0.8, 40, 40, sampling="mixed clusters")),
    (rw.kernel_roc, Design("gamma", 0.8, 50, 50)),
    (rw.ordinal_roc, Design("normal", 0.8, 120, 120)),
]


def measure_errors(fit: Callable[..., rw.Curve], design: Design) -> np.ndarray:
    """Return the RMSE of Se, Sp and J (columns) for each of the three estimates (rows)."""
    rng, errors = design.create_rng(), []
    negative, positive = design.truth.distributions
    for _ in range(_RUN_COUNT):
        y, x, options, _ = design.draw_sample(rng)
        result = fit(y, x, **options).cutpoint_ci(n_resamples=100, rng=rng)
        rates = positive.sf(result.threshold.value), negative.cdf(result.threshold.value)
        apparent = result.sensitivity.value, result.specificity.value, result.youden.value
        estimates = np.array([apparent, result.out_of_bag, result.expected_accuracy])
        errors.append(estimates - [*rates, sum(rates) - 1])
    return np.sqrt(np.square(errors).mean(axis=0))


def main() -> None:
    print("| RMSE of Se / Sp / J | Apparent | `out_of_bag` | `expected_accuracy` |")
    print("|---|---|---|---|")
    for fit, design in _CELLS:
        cells = (" / ".join(f"{error:.3f}" for error in row) for row in measure_errors(fit, design))
        print(f"| `{fit.__name__}`: {design} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
