"""Tests of whether markers or curves differ in accuracy."""

from rocwise._compare.from_stats import compare_from_stats
from rocwise._compare.independent import compare_independent
from rocwise._compare.markers import MarkerComparison, compare_markers
from rocwise._compare.paired import compare_paired
from rocwise._compare.results import PartialComparison

__all__ = [
    "MarkerComparison",
    "PartialComparison",
    "compare_from_stats",
    "compare_independent",
    "compare_markers",
    "compare_paired",
]
