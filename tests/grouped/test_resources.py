"""Ctrl-C and exhausted memory, each in a process of its own."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and interval timers")

SETUP = """
import resource, signal, time
import numpy as np
import rocwise as rw
rw.set_threads(1)
group, y = np.divmod(np.arange(ROW_COUNT), 2)
x = np.random.default_rng(0).normal(size=ROW_COUNT)
"""


def run_script(script, row_count):
    source = f"ROW_COUNT = {row_count}\n{SETUP}{textwrap.dedent(script)}"
    process = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout.split()


def test_auc_table_handles_signals_within_a_second():
    script = """
    times = [time.process_time()]
    signal.signal(signal.SIGPROF, lambda *_: times.append(time.process_time()))
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    rw.auc_table(y, x, group, method="delong")
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(np.diff([*times, time.process_time()]).max())
    """
    [max_delay] = run_script(script, 4_000_000)
    assert float(max_delay) < 1


def test_large_calls_raise_memory_error():
    script = """
    accumulator = rw.RocAccumulator().update([0, 1], [1, 2])
    calls = [
        lambda: rw.auc_table(y, x, group // 2, method="delong"),
        lambda: rw.metrics.roc_curve(y, x),
        lambda: accumulator.update(y, x),
    ]
    rw.auc_table([0, 1], [1, 2]), rw.metrics.roc_curve([0, 1], [1, 2])
    for call in calls:
        outcomes = set()
        for headroom in (4, 8, 16, 24, 32, 48, 64, 96, 512):
            with open("/proc/self/statm") as file:
                used = int(file.read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + headroom * 2**20, -1))
            try:
                call()
                outcomes.add("result")
                break
            except MemoryError:
                outcomes.add("error")
            finally:
                resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
        print("+".join(sorted(outcomes)))
    print(accumulator.n_positive)
    """
    assert run_script(script, 2_000_000) == ["error+result"] * 3 + ["1000001"]
