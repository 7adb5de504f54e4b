"""The intervals that the concordance index, the multiclass AUC and the VUS share."""

from typing import Literal, get_args

from rocwise._data import check_choice
from rocwise._inference.auc_intervals import compute_auc_interval
from rocwise._inference.interval import Interval
from rocwise._inference.linear import LinearEstimate
from rocwise._inference.quantiles import Confidence

type IntervalName = Literal["adjusted-score", "delong", "delong-logit"]


def check_interval(interval: IntervalName) -> None:
    check_choice("interval", interval, get_args(IntervalName.__value__))


def compute_interval(
    estimate: LinearEstimate, interval: IntervalName, confidence: Confidence
) -> Interval:
    assert estimate.auc_variance is not None
    return compute_auc_interval(estimate.auc_variance, confidence, interval)
