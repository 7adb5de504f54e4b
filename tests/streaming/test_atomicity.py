"""No row is lost or counted twice under threads, forks and exceptions."""

import itertools
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from grouped.oracles import compute_pairwise_auc

import rocwise as rw
from rocwise._core import streaming


def generate_rows(row_count, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(row_count) < 0.5
    return y, rng.normal(size=row_count) + y


def count_binned_rows(accumulator):
    return np.frombuffer(accumulator.__getstate__()["bins"], "<f8").reshape(-1, 4)[:, 2:].sum()


@pytest.fixture
def _switch_threads_often():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("_switch_threads_often")
@pytest.mark.parametrize(("batch_size", "batch_count"), [(150_000, 6), (500, 200)])
def test_accumulator_keeps_all_rows_across_threads(batch_size, batch_count):
    y, x = generate_rows(batch_size * batch_count)
    shared = rw.RocAccumulator(max_bins=2**15)

    def add_batch(index):
        rows = slice(index * batch_size, (index + 1) * batch_size)
        if index % 3:
            shared.update(y[rows], x[rows])
        else:
            shared.merge(rw.RocAccumulator(max_bins=2**15).update(y[rows], x[rows]))
        assert 0.6 < shared.auc < 0.9
        if index % 5 == 0:
            copy = pickle.loads(pickle.dumps(shared))
            assert count_binned_rows(copy) == copy.n_positive + copy.n_negative

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_batch, range(batch_count)))
    assert shared.__getstate__() == rw.RocAccumulator(max_bins=2**15).update(y, x).__getstate__()


@pytest.mark.usefixtures("_switch_threads_often")
def test_merge_in_both_directions_does_not_deadlock():
    first, second = (rw.RocAccumulator().update(*generate_rows(3000, seed)) for seed in (0, 1))
    threads = [
        threading.Thread(target=lambda a=a, b=b: [a.merge(b) for _ in range(12)], daemon=True)
        for a, b in ((first, second), (second, first))
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
        assert not thread.is_alive()
    assert count_binned_rows(first) == first.n_positive + first.n_negative


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_update_in_a_child_forked_during_another_update(monkeypatch):
    accumulator = rw.RocAccumulator().update([0, 1], [1, 2])
    has_started, may_finish = threading.Event(), threading.Event()
    merge_bins = streaming.merge_bins

    def merge_bins_after_fork(*arguments):
        if not has_started.is_set():
            has_started.set()
            may_finish.wait()
        return merge_bins(*arguments)

    monkeypatch.setattr(streaming, "merge_bins", merge_bins_after_fork)
    thread = threading.Thread(target=accumulator.update, args=generate_rows(2**17))
    thread.start()
    has_started.wait()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(30)
            os._exit(0 if accumulator.update([0, 1], [3, 4]).auc == 0.75 else 1)
        finally:
            os._exit(2)
    may_finish.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
    assert count_binned_rows(accumulator) == 2**17 + 2


def call_with_hook(function, line_index, hook):
    """Call `hook` before one line that `function` runs in the package; return whether it did."""
    line_indices = itertools.count()
    calls = []

    def trace(frame, event, _):
        if "_streaming" not in frame.f_code.co_filename:
            return None
        if event == "line" and next(line_indices) == line_index:
            calls.append(line_index)
            hook()
        return trace

    previous_trace = sys.gettrace()
    sys.settrace(trace)
    try:
        function()
    except MemoryError:
        pass
    finally:
        sys.settrace(previous_trace)
    return bool(calls)


@pytest.mark.parametrize("repeat_count", [1, 2**16])
def test_update_interrupted_at_any_line_adds_all_rows_or_none(repeat_count):
    def raise_error():
        raise MemoryError

    y, x = np.tile([0, 1], repeat_count), np.tile([3, 4], repeat_count)
    expected = {
        2: 1.0,
        2 + len(y): compute_pairwise_auc(
            [0, 1, 0, 1], [1, 2, 3, 4], [1, 1, repeat_count, repeat_count]
        ),
    }
    for line_index in itertools.count():
        accumulator = rw.RocAccumulator().update([0, 1], [1, 2])
        was_interrupted = call_with_hook(
            lambda a=accumulator: a.update(y, x), line_index, raise_error
        )
        row_count = accumulator.n_positive + accumulator.n_negative
        assert count_binned_rows(accumulator) == row_count
        assert accumulator.auc == expected[row_count]
        if not was_interrupted:
            break
    assert line_index > 20
    assert row_count == 2 + len(y)


def test_update_can_be_interrupted_by_a_checkpoint():
    for line_index in itertools.count():
        accumulator = rw.RocAccumulator().update([0, 1], [1, 2])
        was_interrupted = call_with_hook(
            lambda a=accumulator: a.update([0, 1], [3, 4]),
            line_index,
            lambda a=accumulator: pickle.dumps(a),
        )
        assert (count_binned_rows(accumulator), accumulator.auc) == (4, 0.75)
        if not was_interrupted:
            break
