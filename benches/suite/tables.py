"""Binary tests."""

import rocwise as rw

from .data import generate_sample


class FromCounts:
    params = ("clopper-pearson", "wilson", "medcalc")
    param_names = ("method",)

    def time_diagnostic_table(self, method):
        rw.diagnostic_table(tp=6, fp=7, fn=5, tn=263, prevalence=0.04, method=method)


class Bayes:
    def time_post_test_probability(self):
        rw.post_test_probability(0.15, 4.5, 0.4, 7.5)


class FromRows:
    params = (1_000, 10_000_000)
    param_names = ("n",)

    def setup(self, n):
        self.y, x = generate_sample(n)
        self.tests = (x > 0.5, x > 0.7)

    def time_diagnostic_test(self, n):
        rw.diagnostic_test(self.y, self.tests[0])

    def time_compare_tests(self, n):
        rw.compare_tests(self.y, *self.tests)


class ByThreshold:
    params = (1_000, 1_000_000)
    param_names = ("n",)

    def setup(self, n):
        self.curve = rw.roc(*generate_sample(n))

    def time_at(self, n):
        self.curve.at(0.5)

    def time_table(self, n):
        self.curve.table()

    def time_table_with_intervals(self, n):
        self.curve.table(intervals=True)

    def time_table_with_wilson_intervals(self, n):
        self.curve.table(intervals=True, method="wilson")
