"""Reading a file into a report, and drawing a long curve."""

import io
import tempfile
from pathlib import Path

import numpy as np

import rocwise as rw

from .data import generate_sample


def write_study_csv(path: Path, rows: int, decimals: int) -> None:
    """A CSV file with an id, a label, two markers and an unused column."""
    import polars as pl

    y, x = generate_sample(rows)
    noise = np.random.default_rng(1).normal(size=(2, rows))
    columns = {"id": np.arange(rows), "status": np.where(y == 1, "ill", "well")}
    values = {"a": x, "b": x + noise[0], "age": 50 + 10 * noise[1]}
    pl.DataFrame(columns | values).write_csv(path, float_precision=decimals)


def plot_curve(curve: rw.Curve) -> None:
    from matplotlib.figure import Figure

    curve.plot(Figure().subplots()).figure.savefig(io.BytesIO(), format="png", dpi=300)


class Report:
    params = ([1000, 1_000_000], [1, 3])
    param_names = ("rows", "decimals")

    def setup(self, rows: int, decimals: int) -> None:
        self.directory = tempfile.TemporaryDirectory()
        self.path = Path(self.directory.name, "study.csv")
        write_study_csv(self.path, rows, decimals)

    def teardown(self, rows: int, decimals: int) -> None:
        self.directory.cleanup()

    def time_report(self, rows: int, decimals: int) -> None:
        str(rw.report(self.path, truth="status", markers=["a", "b"], pos_label="ill"))


class Plot:
    params = (1000, 10_000_000)
    param_names = ("points",)

    def setup(self, points: int) -> None:
        self.curve = rw.roc(*generate_sample(points))

    def time_plot(self, points: int) -> None:
        plot_curve(self.curve)
