"""The point estimates of one 2x2 table, or of an array of tables."""

from typing import NamedTuple

import numpy as np

from rocwise._types import Numeric

#: The attribute that holds each measure, and its display name.
MEASURES = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "auc": "AUC",
    "youden": "Youden's J",
    "lr_positive": "positive likelihood ratio",
    "lr_negative": "negative likelihood ratio",
    "odds_ratio": "odds ratio",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "accuracy": "accuracy",
    "prevalence": "prevalence",
}


class ConfusionMatrix(NamedTuple):
    """The count, total weight or estimated total of each cell: NumPy floats or arrays."""

    tp: Numeric
    fp: Numeric
    fn: Numeric
    tn: Numeric


@np.errstate(divide="ignore", invalid="ignore")
def compute_measures(matrix: ConfusionMatrix, prevalence: float | None) -> dict[str, Numeric]:
    """Each of `MEASURES`; NaN where it is 0 / 0."""
    tp, fp, fn, tn = matrix
    positives, negatives = tp + fn, fp + tn
    tpr, fpr, fnr, tnr = tp / positives, fp / negatives, fn / positives, tn / negatives
    values = {
        "sensitivity": tpr,
        "specificity": tnr,
        "auc": (tpr + tnr) / 2,
        "youden": tpr - fpr,
        "lr_positive": tpr / fpr,
        "lr_negative": fnr / tnr,
        "odds_ratio": tp * tn / (fp * fn),
    }
    if prevalence is None:
        total = positives + negatives
        values |= {"accuracy": (tp + tn) / total, "prevalence": positives / total}
    else:
        tp, fn = prevalence * tpr, prevalence * fnr
        fp, tn = (1 - prevalence) * fpr, (1 - prevalence) * tnr
        values |= {"accuracy": tp + tn, "prevalence": np.full(np.shape(tp), prevalence)}
    return values | {"ppv": tp / (tp + fp), "npv": tn / (tn + fn)}


def explain_undefined(measure: str, matrix: ConfusionMatrix) -> str:
    """The reason why `measure` is NaN in one table."""
    tp, fp, fn, tn = matrix
    if tp + fp + fn + tn == 0:
        return "undefined because the table is empty"
    if tp + fp == 0 and measure in ("lr_positive", "ppv", "odds_ratio"):
        return "undefined because no subject tested positive"
    if fn + tn == 0 and measure in ("lr_negative", "npv", "odds_ratio"):
        return "undefined because no subject tested negative"
    return f"undefined because {'no' if tp + fn == 0 else 'every'} subject has the condition"
