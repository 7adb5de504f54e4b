"""Two small published data sets, as dicts of columns for ``data=``."""

from importlib.resources import files

import numpy as np

from rocwise._types import Array

__all__ = ["ct_ratings", "prostate"]


def _read_csv(name: str) -> dict[str, Array]:
    header, *lines = (files(__name__) / name).read_text(encoding="ascii").splitlines()
    columns = np.loadtxt(lines, delimiter=",", dtype=np.int64, unpack=True)
    return dict(zip(header.split(","), np.ascontiguousarray(columns), strict=True))


def prostate() -> dict[str, Array]:
    """Return serum ``acid_phosphatase`` (x 100) and involvement of the ``nodes`` in 53 patients.

    From Le (2006), Statistical Methods in Medical Research 15, 571-584.
    """
    return _read_csv("prostate.csv")


def ct_ratings() -> dict[str, Array]:
    """Return the ``count`` of CT images by ``rating`` (1 to 5) and truth (``abnormal``).

    From Hanley and McNeil (1982), Radiology 143, 29-36.
    """
    return _read_csv("ct_ratings.csv")
