"""Faster ranking metrics, with scikit-learn's signatures, results and errors."""

from rocwise.metrics._precision import average_precision_score, precision_recall_curve
from rocwise.metrics._ranking import roc_auc_score, roc_curve

__all__ = ["average_precision_score", "precision_recall_curve", "roc_auc_score", "roc_curve"]
