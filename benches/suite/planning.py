"""Sample size and power."""

import rocwise as rw


class Aucs:
    def time_sample_size_auc(self):
        rw.sample_size_auc(0.75, power=0.9)

    def time_sample_size_comparison(self):
        rw.sample_size_comparison(0.85, 0.75, correlation=0.5)


class Proportions:
    params = (0.1, 0.002)
    param_names = ("distance",)

    def time_exact_power(self, distance):
        rw.sample_size_proportion(0.8 + distance, null=0.8)

    def time_exact_precision(self, distance):
        rw.sample_size_proportion(0.8, half_width=distance)
