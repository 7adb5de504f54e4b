"""Reader studies."""

import numpy as np

import rocwise as rw


def generate_study(reader_count, case_count):
    """The arguments of `compare_readers` for two modalities with continuous ratings."""
    modality, reader, case = np.indices((2, reader_count, case_count)).reshape(3, -1)
    ratings = case % 2 + np.random.default_rng(0).normal(size=len(case))
    factors = {"modality": modality, "reader": reader, "case": case}
    return {"y_true": case % 2, "ratings": ratings, **factors}


class ReaderStudies:
    params = (100, 10_000, 100_000)
    param_names = ("cases",)

    def setup(self, cases):
        self.crossed = generate_study(20, cases)
        is_read = self.crossed["reader"] % 2 == self.crossed["case"] // 2 % 2
        self.split_plot = {name: column[is_read] for name, column in self.crossed.items()}

    def time_crossed(self, cases):
        rw.compare_readers(**self.crossed)

    def peakmem_crossed(self, cases):
        rw.compare_readers(**self.crossed)

    def time_split_plot(self, cases):
        rw.compare_readers(**self.split_plot, nan_policy="available")

    def time_sensitivity(self, cases):
        rw.compare_readers(**self.crossed, measure="sensitivity", threshold=0.5)
