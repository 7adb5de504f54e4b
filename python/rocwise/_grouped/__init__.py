"""The AUCs of many markers, in any number of groups."""

from rocwise._grouped.aucs import compute_marker_aucs
from rocwise._grouped.table import auc_table

__all__ = ["auc_table", "compute_marker_aucs"]
