"""The settings and rows behind each file in ``pickles``, which rocwise 0.1.0 wrote."""

import numpy as np
import pandas as pd

_INDEX = np.arange(48)
_Y = _INDEX % 3 == 0
_X = _INDEX * 7 % 19 + 4 * _Y
_GRADES = pd.Categorical.from_codes(_X % 4, ["none", "mild", "moderate", "severe"], ordered=True)

#: For each name: the keywords of ``RocAccumulator``, and those of one ``update``.
STORED_CASES = {
    "exact": ({}, {"y_true": _Y, "y_score": (_X / 10).astype(np.float32)}),
    "binned": ({"max_bins": 6, "direction": "lower"}, {"y_true": _Y, "y_score": _X / 10 - 1}),
    "weighted": ({}, {"y_true": _Y, "y_score": _X, "sample_weight": (_INDEX % 5) * 2.0**100}),
    "counts": ({}, {"y_true": _Y, "y_score": _X, "counts": _INDEX % 4}),
    "int64": ({}, {"y_true": _Y, "y_score": _X - 2**60}),
    "uint64": ({"max_bins": 8}, {"y_true": _Y, "y_score": _X.astype(np.uint64) + 2**63}),
    "categorical": ({}, {"y_true": _Y, "y_score": _GRADES}),
    "text_labels": (
        {"pos_label": ["early", "late"], "nan_policy": "omit"},
        {
            "y_true": np.where(_Y, np.where(_INDEX % 2, "early", "late"), "healthy"),
            "y_score": np.where(_INDEX % 10, _X, np.nan),
        },
    ),
    "one_class": ({}, {"y_true": _Y[_Y], "y_score": _X[_Y]}),
    "empty": ({}, {"y_true": _Y[:0], "y_score": _X[:0]}),
}
