"""The report on a reader study: `source` reads the rows, and `api` analyzes them."""

from rocwise._report.readers.api import report_readers
from rocwise._report.readers.reader_report import ReaderReport

__all__ = ["ReaderReport", "report_readers"]
