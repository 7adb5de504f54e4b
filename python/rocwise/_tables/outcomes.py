"""The 2x2 table of a binary test, for an outcome whose class is unknown for some subjects."""

import numpy as np

from rocwise._data import Column, InputOptions, Support, find_positive_rows, read_column
from rocwise._data.dataset import read_dataset
from rocwise._data.outcome import Outcome
from rocwise._data.support import DESIGN_FEATURES, OUTCOME_FEATURES
from rocwise._data.verification import PartlyVerifiedOutcome
from rocwise._errors import FitError, Parameter
from rocwise._inference.outcome_weights import count_reweighted, fit_class_weights
from rocwise._inference.quantiles import Confidence
from rocwise._results import SampleSummary
from rocwise._tables.cell_sums import CellSums
from rocwise._tables.measures import ConfusionMatrix
from rocwise._tables.predictions import read_predictions
from rocwise._tables.reweighted import EstimatedCells, estimate_cells
from rocwise._types import ColumnLike, Labels

_SUPPORT = Support.of_function("diagnostic_test", *DESIGN_FEATURES, *OUTCOME_FEATURES)


def read_outcome_cells(
    outcome: Outcome,
    y_test: ColumnLike,
    test_label: Labels | None,
    inputs: InputOptions,
    confidence: Confidence,
) -> tuple[CellSums | EstimatedCells, SampleSummary, Labels]:
    """Also return the description of the sample, and the label of a positive result."""
    test = read_column("y_test", y_test, inputs.data)
    has_class_labels = inputs.pos_label is not None or inputs.neg_label is not None
    if test_label is None and has_class_labels and isinstance(outcome, PartlyVerifiedOutcome):
        verified_inputs = inputs._replace(nan_policy="omit")
        _, [(_, test_label)] = read_predictions(
            outcome.y, {"y_test": y_test}, None, verified_inputs
        )
    results = np.zeros(len(test.values), np.bool_)
    has_result = ~results if test.missing is None else ~test.missing
    results[has_result], test_label = find_positive_rows(
        test.select_rows(has_result), test_label, "test_label"
    )
    column = Column(test.argument, results, test.missing, row_labels=test.row_labels)
    dataset = read_dataset(outcome, [column], inputs, _SUPPORT)
    predicted_positive = dataset.markers[0].scores != 0
    weights, context = fit_class_weights(dataset, dataset.summarize()._replace(direction=None))
    if weights is None:
        return CellSums.from_predictions(dataset.design, predicted_positive), context, test_label
    counts = count_reweighted(weights, predicted_positive.astype(np.uint32), 2)
    totals = np.zeros((2, 2))
    totals[counts.kept_indices] = np.column_stack(counts.monotone_totals)
    return estimate_cells(weights, predicted_positive, totals, confidence), context, test_label


def estimate_begg_greenes_cells(
    verified: ConfusionMatrix, unverified: list[int], confidence: Confidence
) -> tuple[CellSums | EstimatedCells, SampleSummary]:
    """From the verified counts and the numbers of unverified subjects with each result."""
    (tp, fp, fn, tn), (unverified_positive, unverified_negative) = verified, unverified
    groups = ("positive", tp + fp, unverified_positive), ("negative", fn + tn, unverified_negative)
    for result, verified_count, unverified_count in groups:
        if unverified_count and not verified_count:
            parameter = f"unverified_{result}"
            raise FitError(
                t"{Parameter(parameter, unverified_count)}, but no subject with a {result} test is "
                t"verified, so their classes cannot be estimated",
                parameter=parameter,
                value=unverified_count,
                hint="verify a sample of them",
            )
    outcome = PartlyVerifiedOutcome(np.array([1, 0, 1, 0, np.nan, np.nan]))
    inputs = InputOptions(counts=np.array([*verified, *unverified]))
    results = np.array([1, 1, 0, 0, 1, 0])
    cells, context, _ = read_outcome_cells(outcome, results, None, inputs, confidence)
    return cells, context._replace(pos_label=None)
