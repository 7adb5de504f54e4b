"""Threads, fork, Ctrl-C, memory and imports."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rocwise as rw

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
SETUP = """
import numpy as np, rocwise as rw
rng = np.random.default_rng(0)
y = rng.integers(0, 2, 300_000)
x = rng.normal(size=len(y)) + y
"""


def run_script(script, setup=SETUP, **variables):
    environment = {
        name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")
    }
    process = subprocess.run(
        [sys.executable, "-c", setup + textwrap.dedent(script)],
        env=environment | {"OPENBLAS_NUM_THREADS": "1"} | variables,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


@pytest.fixture(scope="module")
def large_sample():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 100_000)
    return y, rng.normal(size=len(y)) + y


@pytest.mark.parametrize("design", [None, "sample_weight", "cluster"])
def test_bootstrap_is_independent_of_thread_count(large_sample, design, at_each_thread_count):
    y, x = (column[:3000] for column in large_sample)
    curve = rw.roc(y, x, **({design: np.arange(3000) % 70 + 1} if design else {}))
    first, *others = at_each_thread_count(
        lambda: curve.cutpoint_ci(method="bootstrap", n_resamples=300, rng=1)
    )
    assert others == [first, first]
    assert curve.cutpoint_ci(method="bootstrap", n_resamples=300, rng=2) != first


def test_auc_from_concurrent_threads(large_sample):
    def analyse(_):
        return rw.auc(*large_sample), rw.roc(*large_sample).auc_ci(
            method="bca", n_resamples=40, rng=0
        )

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(analyse, range(24))) == {analyse(0)}


@pytest.mark.parametrize("name", ["y", "x", "sample_weight", "counts", "cluster"])
def test_concurrent_mutation_of_input_does_not_panic(name):
    rng, size = np.random.default_rng(0), 70_000
    columns = {
        "y": rng.random(size) < 0.5,
        "x": rng.normal(size=size),
        "sample_weight": rng.random(size) + 0.5,
        "counts": rng.integers(1, 4, size).astype(float),
        "cluster": rng.integers(0, 500, size, np.uint32),
    }
    array, stop = columns[name], threading.Event()
    y, x = columns.pop("y"), columns.pop("x")
    design = {name: array} if name in columns else {}
    states = [np.roll(array, 1), np.full_like(array, array[0]), array.copy()]

    def mutate_array():
        while not stop.wait(1e-4):
            np.copyto(array, states[0])
            states.append(states.pop(0))

    analyses = [
        lambda: rw.auc(y, x, **design),
        lambda: rw.roc(y, x, **design).auc_ci().value,
        lambda: abs(rw.compare_paired(y, x, -x, **design).difference.value),
    ]
    values = []
    with ThreadPoolExecutor(1) as pool:
        pool.submit(mutate_array)
        try:
            for analyse in analyses * 6:
                # A torn read may be invalid input; a panic would be a RuntimeError.
                with contextlib.suppress(ValueError):
                    values.append(analyse())
        finally:
            stop.set()
    assert values
    assert not any(value < 0 or value > 1 for value in values)


@posix_only
def test_thread_pool_after_fork():
    script = """
        import multiprocessing
        def analyse(_):
            return rw.auc(y, x), rw.roc(y, x).auc_ci(method="bootstrap", n_resamples=20, rng=0)
        rw.set_threads(3)
        before = analyse(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(set(pool.map(analyse, range(4))) == {before})
    """
    assert run_script(script) == "True"


@posix_only
@pytest.mark.parametrize("thread_count", [1, 2])
def test_sigint_stops_long_calls_within_a_second(thread_count):
    script = """
        import json, os, signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        curve = rw.roc(y, x)
        long_y, long_x = np.tile(y == 1, 34), rng.integers(0, 10**6, 34 * len(y), np.int32)
        calls = {
            "bootstrap": lambda **options: curve.auc_ci(method="bootstrap", **options),
            "paired": lambda **options: rw.compare_paired(
                long_y, long_x, long_x[::-1], method="bootstrap", **options
            ),
            "permutation": lambda **options: rw.compare_paired(
                y, x, x[::-1], method="venkatraman", **options
            ),
        }
        delays = {}
        for name, call in calls.items():
            # Process time, unlike wall time, does not depend on the machine's load.
            has_started, signal_times = threading.Event(), []
            def send_signal():
                has_started.wait()
                time.sleep(0.02)
                signal_times.append(time.process_time())
                os.kill(os.getpid(), signal.SIGINT)
            threading.Thread(target=send_signal).start()
            try:
                call(n_resamples=10**7, progress=lambda *_: has_started.set())
            except KeyboardInterrupt:
                delays[name] = (time.process_time() - signal_times[0]) / rw.get_threads()
        print(json.dumps(delays))
    """
    delays = json.loads(run_script(script, ROCWISE_NUM_THREADS=str(thread_count)))
    assert list(delays) == ["bootstrap", "paired", "permutation"]
    assert max(delays.values()) < 1


def test_progress_callback_can_call_rocwise(large_sample):
    curve, aucs = rw.roc(*large_sample), []
    options = {"method": "bootstrap", "n_resamples": 100, "rng": 0}
    actual = curve.auc_ci(progress=lambda *_: aucs.append(rw.roc(*large_sample).auc), **options)
    assert actual == curve.auc_ci(**options)
    assert set(aucs) == {curve.auc}


#: `run_with_limit(call, n)` calls it in a forked child with n MiB of address space left.
MEMORY_SETUP = (
    SETUP
    + """
import json, os, resource, signal

def run_with_limit(call, mebibytes):
    if pid := os.fork():
        exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return {0: "returned", 1: "MemoryError"}.get(exit_code, exit_code)
    exit_code = 2
    try:
        signal.alarm(100)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        limits = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (used + int(mebibytes * 2**20), limits[1]))
        try:
            call()
            outcome = 0
        except MemoryError:
            outcome = 1
        resource.setrlimit(resource.RLIMIT_AS, limits)
        assert rw.roc([0, 0, 1, 1] * 9000, [1, 3, 2, 4] * 9000).auc == 0.75
        exit_code = outcome
    except BaseException:
        import traceback
        traceback.print_exc()
    finally:
        os._exit(exit_code)
"""
)


@linux_only
def test_roc_and_bootstrap_raise_memory_error():
    script = """
        y, x = rng.integers(0, 2, 4_000_000), rng.normal(size=4_000_000)
        curve = rw.roc(y[:50], x[:50])
        options = {"specificity": np.linspace(0.05, 0.95, 19), "n_resamples": 10**7}
        print(run_with_limit(lambda: rw.roc(y, x), 12))
        print(run_with_limit(lambda: curve.sensitivity_at_ci(method="bootstrap", **options), 500))
    """
    assert run_script(script, MEMORY_SETUP).split() == ["MemoryError", "MemoryError"]


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "rw.auc(y, x)",
        "rw.auc(y, x, sample_weight=weights, counts=y + 1)",
        "rw.auc(y_list, x_list)",
        "rw.roc(y, x).cutpoint_ci(n_resamples=4)",
        "rw.roc(y, x, sample_weight=weights).partial_auc_ci(fpr=(0, 0.2))",
        "rw.roc(y, x, cluster=clusters).auc_ci()",
        "rw.roc(y, x).auc_ci(method='bca', n_resamples=4)",
        "rw.compare_paired(y, x, weights, cluster=clusters)",
        "rw.compare_paired(y, x, weights, method='bootstrap', n_resamples=4)",
        "rw.compare_paired(y, x, weights, method='venkatraman', n_resamples=4)",
    ],
)
def test_call_returns_or_raises_memory_error_at_any_limit(call):
    script = f"""
        def prepare_call(size):
            y, x = rng.integers(0, 2, size), rng.normal(size=size)
            weights, clusters = rng.random(size) + 0.5, rng.integers(0, size // 3, size)
            y_list, x_list = y.tolist(), x.tolist()
            return lambda: {call}
        prepare_call(100)()  # Imports the modules that the call needs.
        call = prepare_call(700_000)
        print(json.dumps([run_with_limit(call, n) for n in (0, 3, 9, 18, 30, 45, 65, 1000)]))
    """
    # A fixed threshold stops glibc from keeping freed arrays in its heap.
    variables = {"ROCWISE_NUM_THREADS": "2", "MALLOC_MMAP_THRESHOLD_": "131072"}
    outcomes = json.loads(run_script(script, MEMORY_SETUP, **variables))
    assert set(outcomes) == {"MemoryError", "returned"}, outcomes
    assert outcomes[-1] == "returned"


@linux_only
def test_auc_runs_serially_if_threads_cannot_be_spawned():
    script = """
        expected = rw.auc(y, x)
        def check_auc():
            rw.set_threads(1024)
            assert rw.auc(y, x) == expected
        print(run_with_limit(check_auc, 40))
    """
    assert run_script(script, MEMORY_SETUP) == "returned"


def test_progress_reports_and_propagates_errors(large_sample, capsys):
    curve, reports = rw.roc(*large_sample), []
    curve.auc_ci(method="bca", n_resamples=300, progress=lambda *step: reports.append(step))
    assert len(reports) > 1
    assert reports == sorted(reports)
    assert reports[-1] == (300, 300)
    curve.auc_ci(method="bca", n_resamples=50, progress=True)
    assert capsys.readouterr().err.endswith("50 of 50 (100%)\n")
    with pytest.raises(ZeroDivisionError):
        curve.auc_ci(method="bca", progress=lambda done, total: 1 / 0)


@linux_only
def test_auc_peak_memory_per_row():
    script = """
        import re
        def read_kilobytes(field):
            return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
        rw.set_threads(2)
        rw.auc(y, x)
        y, x = np.tile(y, 50), rng.normal(size=50 * len(y))
        before = read_kilobytes("VmRSS")
        rw.auc(y, x)
        print((read_kilobytes("VmHWM") - before) * 1024 / len(y))
    """
    assert float(run_script(script)) <= 10


@pytest.mark.parametrize(
    ("variables", "threads"),
    [
        ({"OMP_NUM_THREADS": "3,1"}, "3"),
        ({"OMP_NUM_THREADS": "3", "ROCWISE_NUM_THREADS": "7"}, "7"),
    ],
)
def test_get_threads_reads_environment(variables, threads):
    script = "import rocwise as rw; print(rw.get_threads(), rw.simd_level())"
    assert run_script(script, "", ROCWISE_SIMD="portable", **variables) == f"{threads} portable"


@pytest.mark.parametrize(
    ("threads", "error"), [(0, ValueError), (10**6, ValueError), (1.5, TypeError)]
)
def test_set_threads_rejects_invalid_counts(threads, error):
    with pytest.raises(error, match="n must be"):
        rw.set_threads(threads)


def test_roc_imports_only_numpy():
    script = """
        import sys
        rw.roc(y, x).auc_ci()
        print(sorted({"scipy", "narwhals", "pandas", "matplotlib"} & set(sys.modules)))
    """
    assert run_script(script) == "[]"
