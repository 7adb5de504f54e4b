"""Time rocwise against its baselines and print the ratios.

    python -m benches.compare [TOPIC ...] [--only TEXT]

The implementations of a workload run interleaved, and the median time of each is reported.
"""

import argparse
import importlib
import pkgutil
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import rocwise as rw
from benches import baselines
from benches.baselines import Workload

#: A timing repeats a short call until it lasts this long, in seconds.
MIN_TIMING_SECONDS = 0.02
ROUND_COUNT = 7
#: An implementation is not run again once it has used this many seconds.
TIME_BUDGET_SECONDS = 2.0


def time_call(call: Callable[[], Any], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def measure_workload(workload: Workload) -> dict[str, float]:
    calls = {"rocwise": workload.run_rocwise}
    for _, members in workload.baselines.values():
        calls.update(members)
    expected = workload.run_rocwise()
    timings, repeats = {}, {}
    for name, call in calls.items():
        # The first call may import and compile.
        actual = call()
        if workload.tolerance is not None:
            np.testing.assert_allclose(
                actual, expected, rtol=0, atol=workload.tolerance, err_msg=name
            )
        timings[name] = [time_call(call, 1)]
        repeats[name] = max(1, int(MIN_TIMING_SECONDS / timings[name][0]))
    for _ in range(ROUND_COUNT - 1):
        for name, call in calls.items():
            if sum(timings[name]) < TIME_BUDGET_SECONDS:
                timings[name].append(time_call(call, repeats[name]))
    return {name: statistics.median(times) for name, times in timings.items()}


def format_duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def format_result_rows(workload: Workload) -> str:
    times = measure_workload(workload)
    lines = []
    for goal, members in workload.baselines.values():
        fastest = min(members, key=times.__getitem__)
        ratio = times[fastest] / times["rocwise"]
        goal_text = "" if goal is None else f"{goal:g}x" + ("" if ratio >= goal else ", missed")
        baseline_text = f"{fastest} {format_duration(times[fastest])}"
        ratio_text = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
        label = " | " if lines else f"{workload.name} | {format_duration(times['rocwise'])}"
        lines.append(f"| {label} | {baseline_text} | {ratio_text}x | {goal_text} |")
    return "\n".join(lines)


def main() -> None:
    topics = [module.name for module in pkgutil.iter_modules(baselines.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(topics)} (default: all)")
    parser.add_argument(
        "--only", default="", help="run only the workloads whose name has this text"
    )
    arguments = parser.parse_args()

    print(f"rocwise {rw.__version__}, {rw.get_threads()} threads, {rw.simd_level()}\n")
    print("| Workload | rocwise | Fastest baseline | Ratio | Goal |\n|---|---|---|---|---|")
    for topic in arguments.topics or topics:
        for workload in importlib.import_module(
            f"{baselines.__name__}.{topic}"
        ).generate_workloads():
            if arguments.only in workload.name:
                print(format_result_rows(workload), flush=True)


if __name__ == "__main__":
    main()
