import json
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from rocwise.cli import main


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.status, self.err) == (0, "")
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def error(self):
        assert self.status != 0
        assert (self.out, self.err.count("\n")) == ("", 1)
        return self.err


@pytest.fixture
def run(capsys):
    """Runs the command in this process. Text is split at spaces; lists and paths are not."""

    def run_command(*parts):
        arguments = []
        for part in parts:
            words = part.split() if isinstance(part, str) else part
            arguments += words if isinstance(words, list) else [str(part)]
        try:
            status = main(arguments)
        except SystemExit as system_exit:
            status = system_exit.code
        return CommandResult(status, *capsys.readouterr())

    return run_command


@pytest.fixture
def patients():
    rng = np.random.default_rng(5)
    is_ill = np.arange(80) % 5 < 2
    return pd.DataFrame(
        {
            "status": np.where(is_ill, "ill", "well"),
            "psa": np.exp(rng.normal(size=80) + is_ill).round(2),
            "hb": (14 + rng.normal(size=80) - is_ill).round(1),
            "grade": np.clip(np.round(2.5 + rng.normal(size=80) + is_ill), 1, 5).astype(int),
            "scan": np.where(rng.random(80) < 0.2 + 0.6 * is_ill, "Yes", "No"),
            "site": np.where(np.arange(80) < 45, "north", "south"),
            "age": rng.integers(18, 80, 80),
        }
    )


@pytest.fixture
def patients_csv(patients, tmp_path):
    path = tmp_path / "patients.csv"
    patients.to_csv(path, index=False)
    return path
