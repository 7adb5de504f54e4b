import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from streaming.stored_cases import STORED_CASES

import rocwise as rw


def load_stored(name):
    return pickle.loads((Path(__file__).parent / "pickles" / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", STORED_CASES)
def test_version_1_pickle_equals_its_rows_and_accepts_more(name):
    settings, batch = STORED_CASES[name]
    actual, expected = load_stored(name), rw.RocAccumulator(**settings).update(**batch)
    assert actual.__getstate__() == expected.__getstate__()
    assert actual.update(**batch).__getstate__() == expected.update(**batch).__getstate__()


@pytest.mark.parametrize("name", [n for n in STORED_CASES if n not in ("one_class", "empty")])
def test_version_1_pickle_gives_the_curve_of_its_rows(name):
    settings, batch = STORED_CASES[name]
    options = {key: value for key, value in settings.items() if key != "max_bins"}
    actual, expected = load_stored(name), rw.roc(**batch, **options)
    low, high = actual.auc_bounds
    assert low <= expected.auc <= high
    assert actual.is_exact == ("max_bins" not in settings)
    assert actual.roc().context.describe() == expected.context.describe().replace("True", "1")
    if actual.is_exact:
        assert actual.roc().thresholds.tolist() == expected.thresholds.tolist()
        assert actual.roc().tpr.tolist() == expected.tpr.tolist()


def test_version_1_pickle_keeps_its_negative_label():
    with pytest.raises(ValueError, match="'healthy', 'benign'"):
        load_stored("text_labels").update(["benign"], [1])


def test_version_1_pickle_of_probabilities_uses_the_same_grid():
    # It holds labels i % 2 and scores (i + 20 * (i % 2)) / 100 for i below 100, in 16 bins.
    y = np.arange(200) % 2
    x = (np.arange(200) + 20 * y) / 100
    actual = load_stored("probabilities").update(y[100:], x[100:])
    assert actual.__getstate__() == rw.RocAccumulator(max_bins=16).update(y, x).__getstate__()


def test_pickle_holds_plain_data():
    accumulator = rw.RocAccumulator(pos_label=np.int64(2), neg_label=np.array([0, 1]))
    stored = pickle.dumps(accumulator.update([0, 1, 2], [1, 2, 3]), 2)
    names = {name for opcode, name, _ in pickletools.genops(stored) if opcode.name == "GLOBAL"}
    assert names == {"rocwise RocAccumulator", "_codecs encode"}
    assert pickle.loads(stored).update([1, 0], [4, 5]).auc == 0.5


def test_pickle_of_a_later_version_is_rejected():
    accumulator = rw.RocAccumulator()
    with pytest.raises(ValueError, match="format version 2"):
        accumulator.__setstate__(accumulator.__getstate__() | {"version": 2})
