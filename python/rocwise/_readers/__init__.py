"""Multi-reader, multi-case studies.

`study` arranges the rows, `estimates` computes each reader's accuracy with its covariances over
cases, `anova` adds the variation over readers, and `comparison` builds the public `results`.
"""

from rocwise._readers.comparison import compare_readers
from rocwise._readers.planning import ReaderPlan, ReaderVariances, plan_reader_study
from rocwise._readers.results import ReaderComparison

__all__ = [
    "ReaderComparison",
    "ReaderPlan",
    "ReaderVariances",
    "compare_readers",
    "plan_reader_study",
]
