import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def study():
    """Two markers and a rating that depend on age and sex, which differ between the classes."""
    rng = np.random.default_rng(11)
    y = rng.permutation(np.repeat([0, 1], [130, 90]))
    age = rng.normal(50 + 10 * y, 10)
    sex = np.where(rng.random(len(y)) < 0.4 + 0.2 * y, "M", "F")
    noise = rng.normal(size=(2, len(y)))
    x = 0.05 * age + 0.5 * (sex == "M") + y + (1 + 0.3 * y) * noise[0]
    return pd.DataFrame(
        {
            "y": y,
            "age": age,
            "sex": sex,
            "x": x,
            "other": 0.02 * age + 0.5 * y + 0.6 * noise[0] + 0.8 * noise[1],
            "rating": np.digitize(x, [2.2, 3, 3.8, 4.8]) + 1,
            "count": rng.integers(1, 4, len(y)),
            "weight": rng.uniform(0.5, 3, len(y)),
            "site": rng.integers(0, 60, len(y)),
        }
    )


@pytest.fixture
def matrix(study):
    """The design matrix of `study`, with its intercept."""
    return np.column_stack([np.ones(len(study)), study.age, study.sex == "M"])


@pytest.fixture
def endosyn(reference):
    data = reference("endosyn")
    return data.assign(product=(data.gender == "Women") * data.age)
