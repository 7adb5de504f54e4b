"""The rows and folds on which logistic scores are fitted and cross-validated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise._core import folds as core
from rocwise._data import (
    Column,
    Dataset,
    Design,
    InputOptions,
    Marker,
    Resampling,
    Support,
    check_count,
    read_column,
    read_design,
)
from rocwise._data.covariates import Covariates, encode_covariates
from rocwise._data.folds import MAX_FOLDS, Folds
from rocwise._data.outcome import Outcome
from rocwise._errors import FitError, InputError, Parameter
from rocwise._inference.covariance import count_sampling_units
from rocwise._inference.regression import Regression, fit_logistic
from rocwise._types import Array, ColumnLike, FloatArray, IndexArray, RandomState

DEFAULT_FOLD_COUNT = 10
#: Each subject takes one random draw.
_MAX_SUBJECTS = 10**9
#: Per unit of weight. It changes the log odds of the rows that are not separated by about 1e-5.
_RIDGE = 1e-8
#: Log odds that are equal in exact arithmetic must tie, whatever the rounding errors of a fit.
_SCORE_DECIMALS = 9


class FoldOptions(NamedTuple):
    """The user's arguments, not yet validated."""

    n_folds: int
    folds: ColumnLike | None
    rng: RandomState


class TrainingData(NamedTuple):
    """A row whose subjects are in several folds is divided into one row for each fold."""

    design: Design
    covariates: Covariates
    folds: Folds
    #: The position of each row in the user's columns.
    positions: IndexArray

    def to_dataset(self, *scores: FloatArray) -> Dataset:
        """These rows with log odds as their markers."""
        markers = (Marker(values, "higher", None, values.dtype, None) for values in scores)
        return Dataset(self.design, tuple(markers))


def read_training_data(
    y_true: ColumnLike,
    columns: Sequence[Column],
    fold_options: FoldOptions,
    options: InputOptions,
    support: Support,
) -> TrainingData:
    """Validate the predictor `columns` jointly with the others, and assign the folds."""
    n_folds, folds, rng = fold_options
    features = options.features
    support.check([*features, y_true.feature] if isinstance(y_true, Outcome) else features)
    n_folds = check_count("n_folds", n_folds, 2, MAX_FOLDS)
    if folds is not None and (n_folds != DEFAULT_FOLD_COUNT or rng is not None):
        unused = "n_folds" if rng is None else "rng"
        raise InputError(
            t"{Parameter(unused)} applies to random folds, but {Parameter('folds')} is given",
            parameter=unused,
            hint="leave out one of them",
        )
    fold_columns = [] if folds is None else [read_column("folds", folds, options.data)]
    design, keep = read_design(
        y_true,
        [*columns, *fold_columns],
        data=options.data,
        pos_label=options.pos_label,
        neg_label=options.neg_label,
        nan_policy=options.nan_policy,
        counts=options.counts,
        sample_weight=options.sample_weight,
        cluster=options.cluster,
    )
    covariates = encode_covariates(columns, keep)
    positions = np.arange(len(columns[0].values), dtype=np.uint32)
    positions = positions if keep is None else positions[keep]
    if fold_columns:
        user_folds = Folds.from_column(fold_columns[0].select_rows(keep), design)
        return TrainingData(design, covariates, user_folds, positions)
    _check_sample_size(design, n_folds)
    codes, parts = core.assign_folds(design, n_folds, Resampling(0, rng, False).seed)
    if parts is not None:
        rows, counts = parts
        weights = None if design.weights is None else design.weights[rows]
        design = design._replace(positive=design.positive[rows], counts=counts, weights=weights)
        covariates, positions = covariates.select_rows(rows), positions[rows]
    return TrainingData(design, covariates, Folds(codes, range(n_folds)), positions)


def _check_sample_size(design: Design, n_folds: int) -> None:
    sizes = [int(units.size) for units in count_sampling_units(design)]
    if (size := min(sizes)) < n_folds:
        name = "positive" if sizes[1] == size else "negative"
        units = f"{name} subjects" if design.clusters is None else f"clusters with a {name} subject"
        raise InputError(
            t"{Parameter('n_folds', n_folds)} exceeds the number of {units}, {size}",
            parameter="n_folds",
            value=n_folds,
            hint=t"pass {Parameter('n_folds', size)}"
            if size > 1
            else "cross-validation needs at least two",
        )
    if design.clusters is None and sum(sizes) > _MAX_SUBJECTS:
        raise InputError(
            f"random folds have a limit of {_MAX_SUBJECTS:,} subjects, not {sum(sizes):,}",
            parameter="counts",
            hint=t"if the counts are sampling weights, pass them as {Parameter('sample_weight')}",
        )


def round_scores(scores: Array) -> FloatArray:
    """Round log odds in place."""
    return np.round(scores, _SCORE_DECIMALS, out=scores)


def predict_out_of_fold(
    training: TrainingData, covariates: Covariates, start: Regression
) -> tuple[FloatArray, str | None]:
    """Return each row's log odds from the fit without its fold, and a note on any fallback."""
    design, row_count = training.design, len(training.positions)
    all_weights = design.compute_row_weights()
    all_weights = np.broadcast_to(1.0, row_count) if all_weights is None else all_weights
    scores, weights, failures = np.empty(row_count), all_weights.copy(), []
    for rows in training.folds.split_rows():
        weights[rows] = 0
        try:
            fit = fit_logistic(covariates, design.positive, weights, start=start)
        except FitError as error:
            failures.append(error.reason)
            fit = fit_logistic(covariates, design.positive, weights, ridge=_RIDGE * weights.sum())
        scores[rows] = fit.predict(covariates.select_rows(rows).columns)
        weights[rows] = all_weights[rows]
    note = None
    if failures:
        note = (
            f"{len(failures)} of {len(training.folds.labels)} training sets have no unique finite "
            f"fit, and use a small ridge penalty; in the first, {failures[0]}"
        )
    return round_scores(scores), note
