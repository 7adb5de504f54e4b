"""The tables by reader, whose intervals are over cases."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from rocwise._inference.differences import run_paired_test
from rocwise._inference.hypothesis import Hypothesis
from rocwise._inference.quantiles import Confidence
from rocwise._readers.estimates import Endpoint, ReaderEstimates
from rocwise._readers.study import ReaderStudy
from rocwise._results import Table
from rocwise._types import Array


def tabulate_readers(
    study: ReaderStudy, estimates: ReaderEstimates, endpoint: Endpoint, confidence: Confidence
) -> Table:
    """A row for each marker."""
    errors = np.empty(len(study.dataset.markers))
    for indices, covariance in zip(study.marker_indices.T, estimates.within_reader, strict=True):
        errors[indices[indices >= 0]] = np.sqrt(covariance.variances.diagonal())
    rows, positive = [], study.dataset.design.positive
    for index, labels in enumerate(study.list_marker_labels()):
        value, low, high, _, method, _ = estimates.families[index](confidence)
        is_observed = study.dataset.markers[index].is_observed
        classes = positive if is_observed is None else positive[is_observed]
        n_positive = np.count_nonzero(classes)
        rows.append(
            (*labels, value, errors[index], low, high, n_positive, len(classes) - n_positive)
        )
    numbers = (endpoint.measure, "se", "low", "high", "n_positive", "n_negative")
    return Table(
        title=f"Each reader's {endpoint.name} with its {100 * confidence.level:g}% interval",
        _data=_build_columns(rows, ("modality", "reader"), numbers),
        _method=method,
        _confidence_level=confidence.level,
        context=study.dataset.summarize(),
    )


def tabulate_reader_differences(
    study: ReaderStudy, estimates: ReaderEstimates, endpoint: Endpoint, hypothesis: Hypothesis
) -> Table:
    """A row for each pair of modalities and each reader who has both."""
    rows, notes = [], []
    for pair in combinations(range(len(study.modalities)), 2):
        for reader, indices in enumerate(study.marker_indices.T):
            if (markers := indices[list(pair)]).min() < 0:
                continue
            joint = estimates.within_reader[reader]
            positions = (np.cumsum(indices >= 0) - 1)[list(pair)]
            covariance = joint._replace(
                estimates=[joint.estimates[position] for position in positions],
                variances=joint.variances[np.ix_(positions, positions)],
            )
            families = [estimates.families[marker] for marker in markers]
            test, _ = run_paired_test(covariance, families, "mover", hypothesis)
            labels = (*(study.modalities[row] for row in pair), study.readers[reader])
            rows.append((*labels, *test.interval[:4], test.pvalue))
            if test.interval.note:
                notes.append(f"{labels[0]} - {labels[1]}, reader {labels[2]}: {test.interval.note}")
    level, numbers = hypothesis.confidence.level, ("difference", "low", "high", "se", "pvalue")
    return Table(
        title=f"Each reader's difference in {endpoint.name} with its {100 * level:g}% interval",
        _data=_build_columns(rows, ("first", "second", "reader"), numbers),
        notes=tuple(notes),
        _method="mover",
        _confidence_level=level,
        context=study.dataset.summarize(),
    )


def _build_columns(
    rows: Sequence[Sequence[Any]], label_names: Sequence[str], number_names: Sequence[str]
) -> dict[str, Array]:
    """Each row has its labels first."""
    columns: dict[str, Array] = {}
    for index, name in enumerate((*label_names, *number_names)):
        values = [row[index] for row in rows]
        columns[name] = np.fromiter(values, object) if name in label_names else np.array(values)
    return columns
