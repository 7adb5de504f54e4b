"""Interrupts and allocation failures in every model-based estimator."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest

import rocwise as rw

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs timers and RLIMIT_AS")

#: All durations are CPU seconds, so that the load of the machine does not matter.
SIGNAL_DELAY = 0.25
MAX_LATENCY = 0.5


def draw_sample(row_count):
    y = np.arange(row_count) % 2
    return y, np.random.default_rng(0).gamma(2 + y)


def prepare_proper_cutpoint():
    # The default method approximates the refits, and ends before the signal.
    return partial(rw.ordinal_roc(*draw_sample(1000), proper=True).cutpoint_ci, method="bootstrap")


def prepare_proper_fit():
    y, x = draw_sample(400_000)
    return lambda: rw.ordinal_roc(y, x, proper=True)


def prepare_profile_band():
    curve = rw.ordinal_roc(*draw_sample(100), proper=True)
    return lambda: curve.band(fpr=np.linspace(0, 1, 200_000))


def prepare_kernel_quadrature():
    curve = rw.kernel_roc(*draw_sample(500_000), bandwidth=1e-6)
    return lambda: curve.partial_auc(fpr=(0, 1))


def prepare_kernel_cutpoint():
    y, x = draw_sample(500_000)
    # Identical classes make every threshold optimal, so the search can prune nothing.
    return rw.kernel_roc(y, x[::2].repeat(2), bandwidth=1e-6).cutpoint


def prepare_bigamma_rates():
    curve = rw.bigamma_roc(*draw_sample(100))
    return lambda: curve.sensitivity_at_ci(np.linspace(0, 1, 50_000), method="bootstrap")


def prepare_el_quantile():
    x = draw_sample(200_000)[1]
    return lambda: rw.el_quantile(x, np.linspace(0.1, 0.9, 20_000))


def prepare_smoothed_bootstrap():
    y, x = draw_sample(100)
    return lambda: rw.el_youden(y, x, counts=np.full(100, 50_000), method="smoothed-bootstrap")


@pytest.fixture
def single_thread():
    rw.set_threads(1)
    yield
    rw.set_threads(None)


@pytest.mark.usefixtures("single_thread")
@pytest.mark.parametrize(
    "prepare",
    [
        prepare_proper_cutpoint,
        prepare_proper_fit,
        prepare_profile_band,
        prepare_kernel_quadrature,
        prepare_kernel_cutpoint,
        prepare_bigamma_rates,
        prepare_el_quantile,
        prepare_smoothed_bootstrap,
    ],
)
def test_long_call_interrupt_latency(prepare):
    call = prepare()
    previous_handler = signal.signal(signal.SIGPROF, signal.default_int_handler)
    start = time.thread_time()
    signal.setitimer(signal.ITIMER_PROF, SIGNAL_DELAY)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous_handler)
    assert time.thread_time() - start < SIGNAL_DELAY + MAX_LATENCY


@pytest.mark.usefixtures("single_thread")
def test_proper_cutpoint_ci_reports_progress_within_one_second():
    def interrupt(done, total):
        assert 0 < done < total
        raise KeyboardInterrupt

    cutpoint_ci, start = prepare_proper_cutpoint(), time.thread_time()
    with pytest.raises(KeyboardInterrupt):
        cutpoint_ci(progress=interrupt)
    assert time.thread_time() - start < 1


# Raises the address-space limit in steps until the call succeeds. Buffers of one value per subject
# of a class exceed 4 MiB, the size up to which the emergency reserve would hide an infallible one.
MEMORY_SWEEP = """
import resource, sys
import numpy as np
import rocwise as rw

def call(row_count):
    y, x = labels[:row_count], scores[:row_count]
    eval(sys.argv[1])

labels = np.arange(1_100_000) % 2
scores = np.random.default_rng(0).gamma(2 + labels)
call(100)
with open("/proc/self/statm") as file:
    limit = int(file.read().split()[0]) * resource.getpagesize()
for failure_count in range(100):
    limit += 8 << 20
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
    try:
        call(len(labels))
    except MemoryError:
        continue
    print(failure_count)
    break
"""


@pytest.mark.parametrize(
    "expression",
    [
        "rw.binormal_roc(y, x, transform='log')",
        "rw.kernel_roc(y, x, kernel='biweight', bandwidth='altman-leger').sensitivity_at(0.9)",
        "rw.ordinal_roc(y, x)",
        "rw.el_youden(y, x, n_resamples=2)",
    ],
)
def test_fit_raises_memory_error_at_any_limit(expression):
    # A fixed mmap threshold makes glibc return freed buffers, so that each step starts equal.
    environment = os.environ | {"ROCWISE_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "1000000"}
    result = subprocess.run(
        [sys.executable, "-c", MEMORY_SWEEP, expression],
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 0
