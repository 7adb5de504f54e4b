"""A small, seeded version of the coverage study's comparisons.

A variance that is half the truth makes a 5% test reject 17% of the time, and one that is twice
the truth 0.6%. The bounds lie between those and the nominal rates.
"""

import pytest

from benches.studies.designs import SAMPLINGS, Design
from benches.studies.topics import comparisons, readers

SIMPLE = Design("normal", 0.7, 40, 40, 0.5)
CELLS = {
    **{
        name: comparisons.create_paired_cell("", Design("normal", 0.7, 80, 80, 0.5, name))
        for name in SAMPLINGS
    },
    "interval": comparisons.create_paired_cell("", SIMPLE, Design("normal", 0.85, 40, 40)),
    "independent": comparisons.create_independent_cell("", SIMPLE),
    "markers": comparisons.create_omnibus_cell("", SIMPLE, 5),
    "readers": readers.create_cell(SIMPLE, 6),
    "fixed readers": readers.create_cell(SIMPLE, 4, readers="fixed"),
    "venkatraman": comparisons.create_paired_cell(
        "", SIMPLE, SIMPLE, method="venkatraman", n_resamples=199
    ),
}


@pytest.mark.parametrize("name", CELLS)
def test_comparison_error_rate_is_near_five_percent(name):
    measurement = CELLS[name].measure(0.2, rerun=False)[0]
    is_coverage = measurement.quantity.startswith("coverage")
    assert 2 <= (100 - measurement.percent if is_coverage else measurement.percent) <= 9
