"""The options of every 2x2 table."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from rocwise._data import check_choice, check_number
from rocwise._inference.interval import Interval
from rocwise._inference.quantiles import Confidence
from rocwise._tables.effective_counts import EffectiveCounts
from rocwise._tables.intervals import LogIntervals, TableIntervals, WilsonIntervals
from rocwise._tables.medcalc import MedCalcIntervals
from rocwise._types import Numeric

type TableMethod = Literal["clopper-pearson", "wilson", "log", "medcalc"]

DEFAULT_METHOD: TableMethod = "clopper-pearson"
_METHODS: dict[TableMethod, type[TableIntervals]] = {
    DEFAULT_METHOD: TableIntervals,
    "wilson": WilsonIntervals,
    "log": LogIntervals,
    "medcalc": MedCalcIntervals,
}


class TableOptions(NamedTuple):
    """Validated options."""

    prevalence: float | None
    method: TableMethod
    confidence: Confidence

    @classmethod
    def create(
        cls, prevalence: object, method: TableMethod | None, confidence_level: object
    ) -> TableOptions:
        """Validate the user's arguments."""
        return cls(
            None if prevalence is None else check_number("prevalence", prevalence, 0, 1),
            check_choice("method", DEFAULT_METHOD if method is None else method, _METHODS),
            Confidence.from_level(confidence_level),
        )

    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def compute_intervals(
        self, values: Mapping[str, Numeric], effective: EffectiveCounts
    ) -> dict[str, Interval]:
        """The interval of each measure in `values`; NaN where the value is."""
        builder = _METHODS[self.method](values, effective, self.confidence)
        return {
            name: Interval(values[name], *interval[1:]).extend_to_value()
            for name, interval in builder.compute_all(self.prevalence).items()
        }
