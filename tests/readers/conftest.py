import pytest

import rocwise as rw


@pytest.fixture(scope="session")
def compare():
    def compare_frame(data, **options):
        factors = {name: name for name in ("reader", "modality", "case")}
        return rw.compare_readers("y", "rating", data=data, **factors | options)

    return compare_frame


@pytest.fixture
def compare_van_dyke(reference):
    data = reference("vandyke")
    factors = {"reader": "reader", "modality": "treatment", "case": "case"}
    return lambda **options: rw.compare_readers("truth", "rating", data=data, **factors | options)
