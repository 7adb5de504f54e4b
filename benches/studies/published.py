"""Rerun two published simulation studies at full size, and print our figures beside theirs.

    python benches/studies/published.py

Letón and Molanes (2009), "Verosimilitud empírica aplicada a las curvas ROC": intervals for the
Youden threshold and index. Castro Capelo (2022), "Curvas ROC", table 3.2: estimates of the AUC.
"""

import time

import numpy as np
from scipy import stats

import rocwise as rw

HEALTHY_SHAPE = 1.5
#: The diseased gamma (shape, scale), then coverage and mean width for c and for J: delta, then EL.
YOUDEN_STUDY = [
    ((1.5, 2.4828), (94.3, 1.1748, 94.2, 0.2773), (89.6, 1.3335, 94.5, 0.2988)),
    ((1.5, 4.3565), (93.3, 0.9998, 93.9, 0.2445), (96.5, 1.7301, 94.0, 0.2519)),
    ((1.5, 9.7847), (93.7, 1.3767, 92.5, 0.1793), (98.3, 2.4271, 92.9, 0.1785)),
    ((1.5, 19.8020), (94.0, 1.9729, 90.8, 0.1218), (94.2, 2.9930, 90.4, 0.1222)),
    ((2.0, 1.6622), (95.3, 1.7671, 93.1, 0.2801), (91.7, 1.1244, 94.4, 0.3045)),
    ((2.0, 2.7650), (97.5, 1.1625, 93.1, 0.2485), (96.2, 1.4935, 93.8, 0.2573)),
    ((2.0, 5.6517), (95.5, 1.4250, 91.9, 0.1800), (96.7, 2.1673, 91.5, 0.1837)),
    ((2.0, 10.3842), (95.7, 1.9728, 90.5, 0.1215), (95.4, 2.7118, 89.9, 0.1277)),
]
#: Diseased, healthy, and by class size the mean AUC: binormal, empirical and the two kernel curves.
AUC_STUDY = {
    "N(3, 1.72) vs N(0, 1.72)": (
        stats.norm(3, 1.72),
        stats.norm(0, 1.72),
        {50: (0.888, 0.878, 0.854, 0.854), 150: (0.891, 0.882, 0.869, 0.869)},
    ),
    "N(3, 1.72) vs t(2)": (
        stats.norm(3, 1.72),
        stats.t(2),
        {50: (0.847, 0.864, 0.849, 0.849), 150: (0.837, 0.866, 0.858, 0.858)},
    ),
    "chi2(5) vs t(2)": (
        stats.chi2(5),
        stats.t(2),
        {50: (0.896, 0.919, 0.901, 0.901), 150: (0.885, 0.921, 0.911, 0.911)},
    ),
}
AUC_ESTIMATORS = {
    "binormal": rw.binormal_roc,
    "empirical": rw.roc,
    "Polansky-Baker": lambda y, x: rw.kernel_roc(y, x, bandwidth="polansky-baker"),
    "Altman-Leger": lambda y, x: rw.kernel_roc(y, x, bandwidth="altman-leger"),
}


def draw_scores(healthy, diseased, size, run_count, rng):
    """Return the labels, and a row of scores for each run."""
    scores = [
        distribution.rvs((run_count, size), random_state=rng)
        for distribution in (healthy, diseased)
    ]
    return np.repeat([0, 1], size), np.hstack(scores)


def compute_coverage_and_width(cutpoints, truth):
    """Return coverage in percent and mean width, for the threshold and then for J."""
    figures = []
    for name in ("threshold", "youden"):
        low, high = np.array(
            [(getattr(cutpoint, name).low, getattr(cutpoint, name).high) for cutpoint in cutpoints]
        ).T
        target = getattr(truth, name)
        figures += [100 * np.mean((low <= target) & (target <= high)), np.mean(high - low)]
    return figures


def print_row(*cells, widths):
    print("".join(f"{cell:<{width}}" for cell, width in zip(cells, widths, strict=True)).rstrip())


def run_youden_study(rng):
    print("Letón and Molanes (2009): 50 + 50 subjects, 1,000 runs, 299 resamples, 95% intervals")
    print("Cells are coverage in percent / mean width; the healthy are gamma(1.5, 1).\n")
    widths = (7, 6, 21, 16, 16, 16, 16)
    print_row("shape", "J", "method", "c: ours", "published", "J: ours", "published", widths=widths)
    for (shape, scale), published_delta, published_el in YOUDEN_STUDY:
        healthy, diseased = stats.gamma(HEALTHY_SHAPE), stats.gamma(shape, scale=scale)
        truth = rw.roc_from_distributions(healthy, diseased).cutpoint()
        y, samples = draw_scores(healthy, diseased, 50, 1000, rng)
        for method, published in [
            ("delta", published_delta),
            ("smoothed-bootstrap", published_el),
            ("centroid-bootstrap", None),
        ]:
            if method == "delta":
                cutpoints = [rw.bigamma_roc(y, x).cutpoint_ci(method=method) for x in samples]
            else:
                cutpoints = [
                    rw.el_youden(y, x, method=method, n_resamples=299, rng=rng) for x in samples
                ]
            ours = compute_coverage_and_width(cutpoints, truth)
            cells = [
                f"{figures[index]:5.1f} / {figures[index + 1]:.3f}" if figures else ""
                for index in (0, 2)
                for figures in (ours, published)
            ]
            print_row(shape, f"{truth.youden:.1f}", method, *cells, widths=widths)

    print("\nProstate threshold; published: 60.67 (51.40, 67.50)")
    data = rw.datasets.prostate()
    for method in ("smoothed-bootstrap", "centroid-bootstrap"):
        cutpoint = rw.el_youden(
            "nodes", "acid_phosphatase", data=data, method=method, rng=rng
        ).threshold
        print(f"{method}: {cutpoint.value:.2f} ({cutpoint.low:.2f}, {cutpoint.high:.2f})")


def run_auc_study(rng):
    print("\nCastro Capelo (2022): mean AUC in 500 runs; cells are ours (published)\n")
    widths = (26, 5, 7, *[16] * len(AUC_ESTIMATORS))
    print_row("diseased vs healthy", "n", "true", *AUC_ESTIMATORS, widths=widths)
    for name, (diseased, healthy, by_size) in AUC_STUDY.items():
        truth = rw.roc_from_distributions(healthy, diseased).auc
        for size, published in by_size.items():
            y, samples = draw_scores(healthy, diseased, size, 500, rng)
            means = [np.mean([fit(y, x).auc for x in samples]) for fit in AUC_ESTIMATORS.values()]
            cells = [
                f"{actual:.3f} ({expected:.3f})"
                for actual, expected in zip(means, published, strict=True)
            ]
            print_row(name, size, f"{truth:.3f}", *cells, widths=widths)


if __name__ == "__main__":
    started, generator = time.perf_counter(), np.random.default_rng(2009)
    run_youden_study(generator)
    run_auc_study(generator)
    print(f"\nFinished in {time.perf_counter() - started:.0f} s.")
