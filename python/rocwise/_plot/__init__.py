"""Figures on matplotlib axes. matplotlib is imported only when one is drawn."""

from rocwise._plot.fagan import plot_fagan
from rocwise._plot.forest import plot_forest
from rocwise._plot.horizons import plot_auc_by_horizon
from rocwise._plot.roc import plot_roc
from rocwise._plot.scores import plot_distributions, plot_qq, plot_thresholds

__all__ = [
    "plot_auc_by_horizon",
    "plot_distributions",
    "plot_fagan",
    "plot_forest",
    "plot_qq",
    "plot_roc",
    "plot_thresholds",
]
