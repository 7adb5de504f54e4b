"""From a file or a data frame to a finished analysis.

`api` reads the rows, `analysis` computes `results`, and `tables`, `figures` and `methods`
describe those as a `Document`, which `text` and `page` render.
"""

from rocwise._report.accuracy_report import Report
from rocwise._report.api import report

__all__ = ["Report", "report"]
