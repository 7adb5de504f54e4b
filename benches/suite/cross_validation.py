"""Combined markers and cross-validated AUCs."""

import numpy as np

import rocwise as rw


def generate_markers(row_count, marker_count):
    rng = np.random.default_rng(0)
    y = rng.random(row_count) < 0.3
    markers = rng.normal(size=(row_count, marker_count))
    markers += 0.5 * y[:, None]
    return y, markers


class CombinedMarkers:
    params = ((100, 10_000, 1_000_000), (4, 10))
    param_names = ("n", "marker_count")

    def setup(self, n, marker_count):
        self.y, self.markers = generate_markers(n, marker_count)

    def time_combine_markers(self, n, marker_count):
        rw.combine_markers(self.y, self.markers, rng=0)

    def peakmem_combine_markers(self, n, marker_count):
        rw.combine_markers(self.y, self.markers, rng=0)

    def time_compare_nested_models(self, n, marker_count):
        rw.compare_nested_models(self.y, self.markers[:, :2], self.markers[:, 2:], rng=0)


class OutOfFoldScores:
    params = (1_000, 1_000_000, 10_000_000)
    param_names = ("n",)

    def setup(self, n):
        self.y, markers = generate_markers(n, 2)
        self.scores, self.folds = markers.T.copy(), np.arange(n) % 10

    def time_estimate_cv_auc(self, n):
        rw.estimate_cv_auc(self.y, self.scores[0], folds=self.folds)

    def time_compare_paired(self, n):
        rw.compare_paired(self.y, *self.scores, folds=self.folds)
