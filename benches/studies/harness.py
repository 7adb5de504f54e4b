"""The cells of the coverage study, their goals, and the Monte Carlo loop."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

#: A cell within two standard errors of a goal gets this many times its runs in all.
_RERUN_FACTOR = 4
#: The true values come from polygons, which have this error.
_TRUTH_TOLERANCE = 1e-6


class Goal(NamedTuple):
    """The accepted range of a rate, in percent."""

    low: float = -math.inf
    high: float = math.inf


#: Of a 95% interval.
COVERAGE_GOAL = Goal(low=92)
AUC_COVERAGE_GOAL = Goal(low=93)
#: Of a 5% test.
SIZE_GOAL = Goal(high=6.5)
#: For power, and for a published method that is shown beside a default.
NO_GOAL = Goal()


class Outcome(NamedTuple):
    """Whether one interval covered, or one test rejected, in one run."""

    event: bool
    goal: Goal
    width: float = math.nan


def check_coverage(interval: Any, true_value: Any, goal: Goal = COVERAGE_GOAL) -> Outcome:
    """Check `interval.low` and `interval.high`; arrays of limits must all cover."""
    low, high = interval.low, interval.high
    covers = (low - _TRUTH_TOLERANCE <= true_value) & (true_value <= high + _TRUTH_TOLERANCE)
    if isinstance(covers, np.ndarray):
        return Outcome(bool(covers.all()), goal, float(np.mean(high - low)))
    return Outcome(bool(covers), goal, high - low)


def check_rejection(test: Any, goal: Goal = SIZE_GOAL) -> Outcome:
    """Check whether `test.pvalue` is below 5%."""
    return Outcome(test.pvalue < 0.05, goal)


class Measurement(NamedTuple):
    """The rate of one quantity in one cell."""

    quantity: str
    cell_name: str
    percent: float
    goal: Goal
    #: Of `percent`; 0 for an exact rate.
    se: float = 0.0
    #: The mean over the finite intervals.
    width: float = math.nan

    @property
    def misses_goal(self) -> bool:
        return not self.goal.low <= self.percent <= self.goal.high


class Cell(Protocol):
    """The unit of work of a topic. Cells of one `group` share rows of the summary."""

    @property
    def group(self) -> str: ...

    @property
    def name(self) -> str: ...

    def measure(self, scale: float) -> list[Measurement]:
        """Compute the rates, with `scale` times the usual number of runs."""


def create_rng(name: str) -> np.random.Generator:
    """Seed a generator by a cell's name, so that no result depends on the other cells."""
    return np.random.default_rng(zlib.crc32(name.encode()))


@dataclass(frozen=True)
class SimulatedCell:
    """A cell whose rates are estimated by simulation."""

    group: str
    name: str
    #: Draws one data set and returns the outcome of each quantity that it defines.
    simulate: Callable[[np.random.Generator], Mapping[str, Outcome]]
    run_count: int = 2000

    def measure(self, scale: float = 1.0, *, rerun: bool = True) -> list[Measurement]:
        rng, outcomes = create_rng(self.name), defaultdict(list)
        for _ in range(_RERUN_FACTOR if rerun else 1):
            for _ in range(math.ceil(scale * self.run_count)):
                for quantity, outcome in self.simulate(rng).items():
                    outcomes[quantity].append(outcome)
            measurements = [self._summarize(*item) for item in outcomes.items()]
            if not any(abs(m.percent - end) < 2 * m.se for m in measurements for end in m.goal):
                break
        return measurements

    def _summarize(self, quantity: str, outcomes: list[Outcome]) -> Measurement:
        percent = 100 * sum(outcome.event for outcome in outcomes) / len(outcomes)
        se = math.sqrt(percent * (100 - percent) / len(outcomes))
        widths = [outcome.width for outcome in outcomes if math.isfinite(outcome.width)]
        width = float(np.mean(widths)) if widths else math.nan
        return Measurement(quantity, self.name, percent, outcomes[0].goal, se, width)
