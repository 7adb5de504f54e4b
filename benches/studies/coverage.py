"""Measure the coverage of every default interval and the size of every default test.

Prints Markdown: for each topic a summary, and each cell that misses a goal. The exit status is 1 if
any does. Each cell has its own seed, so no result depends on the options other than --scale.
"""

import argparse
import math
import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib import import_module

import numpy as np

import rocwise as rw
from benches.studies import topics
from benches.studies.harness import Cell, Goal, Measurement


def find_topics() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(topics.__path__)]


@cache
def get_cells(topic: str) -> list[Cell]:
    return list(import_module(f"{topics.__name__}.{topic}").build_cells())


def measure_cell(topic: str, scale: float, index: int) -> list[Measurement]:
    # A worker process looks the cell up by its index, because closures cannot be pickled.
    return get_cells(topic)[index].measure(scale)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(*(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n", flush=True)


def format_goal(goal: Goal) -> str:
    limits = zip(("at least", "at most"), goal, strict=True)
    return ", ".join(f"{text} {limit:g}" for text, limit in limits if math.isfinite(limit))


def format_mean_width(measurements: Iterable[Measurement]) -> str:
    widths = [item.width for item in measurements if not math.isnan(item.width)]
    return f"{np.mean(widths):.4f}" if widths else ""


def print_measurements(measurements: Iterable[Measurement]) -> None:
    rows = [
        (m.quantity, m.cell_name, f"{m.percent:.1f}", f"{m.se:.1f}", format_goal(m.goal),
         format_mean_width([m]))
        for m in measurements
    ]  # fmt: skip
    print_table(("Quantity", "Cell", "Percent", "SE", "Goal", "Mean width"), rows)


def print_summary(groups: dict[tuple[str, str], list[Measurement]]) -> None:
    rows = []
    for key, measurements in groups.items():
        percents = [item.percent for item in measurements]
        figures = (f"{reduce(percents):.1f}" for reduce in (min, np.mean, max))
        rows.append((*key, len(percents), *figures, format_mean_width(measurements)))
    print_table(("Group", "Quantity", "Cells", "Min", "Mean", "Max", "Mean width"), rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", choices=find_topics(), help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of runs")
    parser.add_argument("--match", default="", help="only cells with this text in group or name")
    parser.add_argument("--verbose", action="store_true", help="print every cell")
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")
    arguments = parser.parse_args()
    if not arguments.scale > 0:
        parser.error(f"--scale must be positive, not {arguments.scale}")
    return arguments


def main() -> None:
    arguments, cell_count, miss_count = parse_arguments(), 0, 0
    with ProcessPoolExecutor(arguments.jobs, initializer=rw.set_threads, initargs=(1,)) as pool:
        for topic in arguments.topics or find_topics():
            cells = {
                index: cell
                for index, cell in enumerate(get_cells(topic))
                if arguments.match in f"{cell.group}: {cell.name}"
            }
            if not cells:
                continue
            print(f"## {topic}\n", flush=True)
            results = list(pool.map(partial(measure_cell, topic, arguments.scale), cells))
            groups = defaultdict(list)
            for cell, result in zip(cells.values(), results, strict=True):
                for measurement in result:
                    groups[cell.group, measurement.quantity].append(measurement)
            measurements = [measurement for result in results for measurement in result]
            if arguments.verbose:
                print_measurements(measurements)
            print_summary(groups)
            misses = [measurement for measurement in measurements if measurement.misses_goal]
            print(f"Missed goals: {len(misses)}\n", flush=True)
            if misses:
                print_measurements(misses)
            cell_count += len(cells)
            miss_count += len(misses)
    if not cell_count:
        raise SystemExit(f"--match {arguments.match!r} selects no cell")
    print(f"{cell_count} cells, {miss_count} missed goals")
    raise SystemExit(int(miss_count > 0))


if __name__ == "__main__":
    main()
