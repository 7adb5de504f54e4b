"""The result objects that several analyses share."""

from rocwise._results.base import Result, SampleSummary, result
from rocwise._results.comparison import Comparison
from rocwise._results.cutpoints import Cutpoint, CutpointEstimate, ExpectedAccuracy, OutOfBag
from rocwise._results.estimates import Estimate, Estimates, build_interval_header, collect_notes
from rocwise._results.outcome import OutcomeSummary
from rocwise._results.tables import Table, Tabular

__all__ = [
    "Comparison",
    "Cutpoint",
    "CutpointEstimate",
    "Estimate",
    "Estimates",
    "ExpectedAccuracy",
    "OutOfBag",
    "OutcomeSummary",
    "Result",
    "SampleSummary",
    "Table",
    "Tabular",
    "build_interval_header",
    "collect_notes",
    "result",
]
