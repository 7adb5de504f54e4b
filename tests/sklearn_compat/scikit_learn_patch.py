"""A pytest plugin that puts rocwise's functions in place of scikit-learn's."""

import sklearn.metrics

import rocwise.metrics

for name in rocwise.metrics.__all__:
    setattr(sklearn.metrics, name, getattr(rocwise.metrics, name))
