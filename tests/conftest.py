import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import rocwise as rw

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

DEFAULT_REFERENCE_DIRECTORY = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def reference_path():
    """Return a function that gives the path of a public data set that the project may not ship."""
    return find_reference_file


def find_reference_file(name, default_directory=DEFAULT_REFERENCE_DIRECTORY):
    """Skip the test only if the data are neither configured nor, in CI, beside the checkout."""
    data_directory = os.environ.get("ROCWISE_REFERENCE_DATA")
    if not data_directory:
        if os.environ.get("CI") and default_directory.is_dir():
            pytest.fail(
                f"The reference data in {default_directory} are unused: "
                "set ROCWISE_REFERENCE_DATA to that directory",
                pytrace=False,
            )
        pytest.skip("needs the reference data sets: set ROCWISE_REFERENCE_DATA to their directory")
    path = Path(data_directory) / f"{name}.csv"
    if not path.is_file():
        pytest.fail(f"ROCWISE_REFERENCE_DATA={data_directory} has no {path.name}", pytrace=False)
    return path


@pytest.fixture(scope="session")
def reference(reference_path):
    """Return a function that reads such a data set as a pandas frame: `reference("asah")`."""
    return lambda name: pd.read_csv(reference_path(name), na_values="?")


@pytest.fixture
def prostate():
    data = rw.datasets.prostate()
    return data["nodes"], data["acid_phosphatase"]


@pytest.fixture
def ct_ratings():
    """Return the true class and the rating, with a row per image."""
    data = rw.datasets.ct_ratings()
    return data["abnormal"].repeat(data["count"]), data["rating"].repeat(data["count"])


@pytest.fixture
def at_each_thread_count():
    """Return a function that calls its argument with 1, 2 and 5 threads and lists the results."""

    def call_at_each_thread_count(function):
        results = []
        for thread_count in (1, 2, 5):
            rw.set_threads(thread_count)
            results.append(function())
        return results

    yield call_at_each_thread_count
    rw.set_threads(None)
