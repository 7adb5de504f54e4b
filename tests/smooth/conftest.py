import numpy as np
import pytest


@pytest.fixture
def skewed_sample():
    """Scores above zero, valid for every smooth model: 60 negatives, then 45 positives."""
    rng = np.random.default_rng(7)
    scores = np.r_[rng.gamma(3, 1, 60), rng.gamma(4, 1.6, 45)]
    return np.repeat([0, 1], [60, 45]), scores


@pytest.fixture
def heart(reference):
    frame = reference("heart_cleveland")
    return frame.assign(disease=frame["num"] > 0)
