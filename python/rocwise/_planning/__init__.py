"""Sample size and power."""

from rocwise._planning.auc import sample_size_auc, sample_size_comparison
from rocwise._planning.proportions import sample_size_proportion
from rocwise._planning.results import SampleSize

__all__ = ["SampleSize", "sample_size_auc", "sample_size_comparison", "sample_size_proportion"]
