"""Class weights that correct verification bias."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocwise._core import reweighted
from rocwise._data import Design, Marker, RankedSample
from rocwise._data.labels import encode_dense
from rocwise._data.verification import VerificationData, VerificationMethod
from rocwise._errors import FitError, InputError, Parameter
from rocwise._inference.reweighted import ClassWeights
from rocwise._inference.statistics import Statistic
from rocwise._results import SampleSummary
from rocwise._types import BoolArray, FloatArray, IndexArray

#: By default, scores with at most this many values, as on a scale from 0 to 10, are ratings.
_MAX_RATING_COUNT = 11
#: A prefix of this many rows shows that most continuous scores are not ratings.
_PREFIX_LENGTH = 100


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class VerificationWeights(ClassWeights):
    uses_bessel_factor = False

    is_verified: BoolArray
    method: VerificationMethod
    #: Each row's cell for ``"begg-greenes"``, and otherwise the columns of the logistic models.
    cells: IndexArray | None = None
    predictors: tuple[FloatArray, ...] = ()

    @cached_property
    def _fit(self) -> tuple[reweighted.WeightModel, float]:
        """The model and the smallest verification probability."""
        design, is_verified = self.design, self.is_verified
        if self.cells is not None:
            cell_count = int(self.cells.max()) + 1
            return reweighted.fit_cell_weights(design, is_verified, self.cells, cell_count)
        fit = reweighted.fit_logistic_weights(design, is_verified, self.predictors, self.method)
        if fit is None:
            raise FitError(
                "the logistic model of the class or of verification did not converge",
                parameter="y_true",
                hint="use fewer covariates, or transform a skewed marker, as by its logarithm",
            )
        if fit[1] == 0:
            raise FitError(
                "the scores and covariates define a group in which no subject is verified, so its "
                "classes cannot be estimated",
                parameter="y_true",
                hint="verify a sample of that group, or analyse only the other subjects",
            )
        return fit

    @cached_property
    def model(self) -> reweighted.WeightModel:
        return self._fit[0]

    def estimate_unobserved_variance(
        self, score_indices: IndexArray, sample: RankedSample, statistic: Statistic
    ) -> float:
        """The variance due to one more verified subject of a large weight."""
        if self.method in ("fi", "msi"):
            return 0.0
        squared_change, discordant_proportion = self.model.measure_large_weights(
            self.design, score_indices, sample, statistic
        )
        # A cell whose few verified subjects agree shows no variance, so count one that disagrees.
        return squared_change * (discordant_proportion if self.cells is None else 1)

    def describe(self, summary: SampleSummary) -> SampleSummary:
        assert summary.outcome is not None
        return summary._replace(
            outcome=summary.outcome._replace(
                method=self.method, min_verification_probability=self._fit[1]
            )
        )


def fit_verification_weights(
    design: Design, rows: VerificationData, marker: Marker, summary: SampleSummary
) -> VerificationWeights | None:
    """None if every subject is verified. `summary` has the numbers of verified subjects."""
    if 0 in (summary.n_positive, summary.n_negative):
        raise InputError(
            t"{Parameter('y_true')} has {summary.n_positive} positive and {summary.n_negative} "
            t"negative verified subjects",
            parameter="y_true",
            hint="verified subjects of both classes are needed",
        )
    if summary.outcome is None:
        return None
    markers, method = rows.markers or (marker,), rows.method
    if method is None:
        are_ratings = rows.covariates is None and all(map(_is_rating, markers))
        method = "begg-greenes" if are_ratings else "spe"
    uses_cells = method == "begg-greenes"
    return VerificationWeights(
        design=design.copy(),
        is_verified=rows.is_verified,
        method=method,
        cells=_encode_cells(rows, markers) if uses_cells else None,
        predictors=() if uses_cells else _build_predictors(rows, markers),
    )


def _is_rating(marker: Marker) -> bool:
    samples = marker.scores[:_PREFIX_LENGTH], marker.scores
    return all(len(encode_dense(scores)[1]) <= _MAX_RATING_COUNT for scores in samples)


def _encode_cells(rows: VerificationData, markers: tuple[Marker, ...]) -> IndexArray:
    """Cross the scores and covariates, and require a verified subject in each cell."""
    columns = [marker.scores for marker in markers]
    columns += [] if rows.covariates is None else [*rows.covariates.columns]
    cells, _ = encode_dense(columns[0])
    for column in columns[1:]:
        cells, _ = encode_dense(cells.astype(np.uint64) << 32 | encode_dense(column)[0])
    has_verified = np.zeros(int(cells.max()) + 1, np.bool_)
    has_verified[cells[rows.is_verified]] = True
    if has_verified.all():
        return cells
    row = int(has_verified[cells].argmin())
    names = ["score" if marker.name is None else marker.name for marker in markers]
    values = [column[row].item() for column in columns]
    for index, marker in enumerate(markers):
        if marker.categories is not None:
            values[index] = marker.categories[values[index]]
    names += [] if rows.covariates is None else rows.covariates.names
    cell = ", ".join(f"{name} {value!r}" for name, value in zip(names, values, strict=True))
    raise FitError(
        f"no subject with {cell} is verified, so the classes of those subjects cannot be estimated",
        parameter="y_true",
        hint='verify a sample of them, or pass method="spe" to PartlyVerifiedOutcome to assume '
        "logistic trends in the scores",
    )


def _build_predictors(
    rows: VerificationData, markers: tuple[Marker, ...]
) -> tuple[FloatArray, ...]:
    predictors = [marker.scores.astype(np.float64) for marker in markers]
    if not all(np.isfinite(scores).all() for scores in predictors):
        raise InputError(
            "a marker has infinite scores, which the logistic models of a partly verified outcome "
            "cannot fit",
            parameter="y_score",
            hint="pass a finite, increasing transform of the scores, such as their ranks",
        )
    return (*predictors, *([] if rows.covariates is None else rows.covariates.columns))
