"""Run one large-data workload in its own process, and report its peak memory (Linux).

python -m benches.studies.large {memory,stream,dask}
"""

import argparse
import resource
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import rocwise as rw

BATCH_SIZE = 10**6


def get_peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def generate_batch(seed: int):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=BATCH_SIZE, dtype=np.bool_)
    return y, rng.normal(size=BATCH_SIZE) + y


def generate_all_rows(batch_count: int):
    y, x = np.empty((batch_count, BATCH_SIZE), np.bool_), np.empty((batch_count, BATCH_SIZE))
    for seed in range(batch_count):
        y[seed], x[seed] = generate_batch(seed)
    return y.ravel(), x.ravel()


def run_in_memory() -> None:
    y, x = generate_all_rows(100)
    initial_peak, auc = get_peak_megabytes(), rw.auc(y, x)
    added = (get_peak_megabytes() - initial_peak) * 1e6 / len(y)
    print(f"1e8 rows in memory: AUC {auc:.6f}, {added:.1f} bytes added for each row")


def run_stream() -> None:
    accumulator = rw.RocAccumulator()
    for seed in range(1000):
        accumulator.update(*generate_batch(seed))
    low, high = accumulator.auc_bounds
    print(
        f"1e9 rows streamed: AUC {accumulator.auc:.6f}, bounds {high - low:.1e} wide, "
        f"peak of the whole process {get_peak_megabytes():.0f} MB"
    )


def run_dask() -> None:
    import dask.array as da
    from dask import delayed
    from distributed import Client, LocalCluster

    batch_count, limit = 120, 1000e6
    parts = [delayed(generate_batch, nout=2)(seed) for seed in range(batch_count)]
    y, x = (
        da.concatenate([da.from_delayed(part[index], (BATCH_SIZE,), dtype) for part in parts])
        for index, dtype in enumerate((np.bool_, np.float64))
    )
    settings = {"host": "127.0.0.1", "memory_limit": limit}
    settings["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        Client(cluster) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        run = thread.submit(rw.dask.auc, y, x)
        while not run.done() and client.run_on_scheduler(_count_shuffled_parts) < 10:
            time.sleep(0.1)
        restarted = not run.done()
        client.restart_workers(list(client.nthreads())[:1])
        auc, peak = run.result(), get_peak_megabytes()
    print(
        f"Dask, {(y.nbytes + x.nbytes) / 1e6:.0f} MB on workers of {limit / 1e6:.0f} MB, restart "
        f"during the shuffle: {restarted}; differs from rw.auc by "
        f"{abs(auc - rw.auc(*generate_all_rows(batch_count))):.1e}; client peak {peak:.0f} MB"
    )


def _count_shuffled_parts(dask_scheduler) -> int:
    tasks = dask_scheduler.tasks.values()
    return sum(task.state == "memory" and "transfer" in str(task.key) for task in tasks)


if __name__ == "__main__":
    runs = {"memory": run_in_memory, "stream": run_stream, "dask": run_dask}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=runs)
    runs[parser.parse_args().run]()
