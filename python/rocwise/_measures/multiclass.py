"""The AUC of several classes, and the volume under the ROC surface of three ordered ones."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from rocwise._core import discrimination
from rocwise._data import (
    Column,
    Dataset,
    InputOptions,
    Support,
    check_choice,
    encode_groups,
    read_column,
    read_columns,
    read_dataset,
)
from rocwise._data.design import Design
from rocwise._data.outcome import Outcome, OutcomeColumns
from rocwise._data.support import Feature
from rocwise._display import format_values
from rocwise._errors import InputError, Parameter
from rocwise._inference.linear import LinearEstimate
from rocwise._inference.quantiles import Confidence
from rocwise._measures.intervals import IntervalName, check_interval, compute_interval
from rocwise._results import Estimate, SampleSummary
from rocwise._types import (
    Array,
    ColumnLike,
    ColumnsLike,
    DataSource,
    Direction,
    Directions,
    FloatArray,
    IndexArray,
    Labels,
    NanPolicy,
)

_NAMES = {"hand-till": "multiclass AUC (Hand-Till)", "one-vs-rest": "multiclass AUC (one-vs-rest)"}
_FEATURES: tuple[Feature, ...] = ("counts", "sample_weight", "cluster", "censored", "multiclass")
_AUC_SUPPORT = Support.of_function("estimate_multiclass_auc", *_FEATURES)
_VUS_SUPPORT = Support.of_function("estimate_vus", *_FEATURES)
_MAX_DESCRIBED_CLASSES = 10


class _Classes(NamedTuple):
    """Each row's index into the sorted labels that occur."""

    codes: IndexArray
    labels: list[Hashable]
    #: Whether that order was declared, by an ordered categorical.
    is_ordered: bool

    def select_rows(self, rows: Array, /) -> _Classes:
        return self._replace(codes=self.codes[rows])

    def reorder(self, labels: Sequence[Hashable], parameter: str) -> _Classes:
        """Number the classes in the order of `labels`, which must list each exactly once."""
        labels = [labels] if isinstance(labels, str) else np.array(labels, object).tolist()
        index_by_label = {label: index for index, label in enumerate(labels)}
        if len(index_by_label) < len(labels) or index_by_label.keys() != set(self.labels):
            raise InputError(
                t"{Parameter(parameter)} must list each class of {Parameter('y_true')} once, but "
                t"has {format_values(labels)} for the classes {format_values(self.labels)}",
                parameter=parameter,
                hint="a class without subjects cannot be ranked, so leave it out, with its scores",
            )
        indices = np.array([index_by_label[label] for label in self.labels], np.uint32)
        return _Classes(indices[self.codes], list(labels), True)


class _MulticlassOutcome(Outcome):
    feature = "multiclass"

    def __init__(self, y_true: ColumnLike) -> None:
        self._y_true = y_true

    def _read_columns(
        self, data: DataSource | None, pos_label: Labels | None, neg_label: Labels | None
    ) -> OutcomeColumns:
        column = read_column("y_true", self._y_true, data)
        placeholder = Column(column.argument, np.zeros(len(column.values), np.bool_))
        return OutcomeColumns(placeholder, [column], self._bind)

    def _bind(self, design: Design, columns: Sequence[Column]) -> tuple[Design, _Classes]:
        codes, labels = encode_groups(columns[0])
        if len(labels) < 2:
            raise InputError(
                f"{columns[0].argument} has {len(labels)} classes, but at least two are needed",
                parameter="y_true",
            )
        # Any split into two classes serves the design, which uses it only for effective sizes.
        return design.relabel(codes % 2 == 1), _Classes(codes, labels, columns[0].ordered)


class _MulticlassSummary(SampleSummary):
    """``pos_label`` holds the labels, and ``n_positive`` the number of all subjects."""

    def describe(self) -> str:
        labels = self.pos_label if isinstance(self.pos_label, tuple) else ()
        design = ", with sampling weights" * self.weighted + ", in clusters" * self.clustered
        dropped = f", {self.n_dropped} dropped" if self.n_dropped else ""
        classes = format_values(labels, _MAX_DESCRIBED_CLASSES)
        return f"{self.n_positive} subjects in the classes {classes}{design}{dropped}"


def estimate_multiclass_auc(
    y_true: ColumnLike,
    scores: ColumnsLike,
    *,
    labels: Sequence[Hashable] | None = None,
    method: Literal["hand-till", "one-vs-rest"] = "hand-till",
    interval: IntervalName = "adjusted-score",
    confidence_level: float = 0.95,
    direction: Directions = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Estimate:
    """Return the mean AUC of a classifier of several classes, with its interval.

    Parameters
    ----------
    y_true : column
        The true class.
    scores : data frame, dict of columns, 2-D array, or list of column names
        A column for each class. Only the order within a column counts, so rows need not sum to 1.
    labels : sequence, optional
        The class of each column. By default the columns' names, if those are the classes. Columns
        without names follow the sorted classes, as from scikit-learn's ``predict_proba``.
    method : {"hand-till", "one-vs-rest"}
        Average the AUC of each class against each other class, which does not depend on the class
        proportions, or against all other rows.
    interval : {"adjusted-score", "delong", "delong-logit"}
        The AUC's default score interval, or the Wald interval on the plain or the logit scale.
    confidence_level : float
        Between 0 and 1.
    direction : {"higher", "lower"}, or one for each column
        Which scores indicate a column's class.
    counts, sample_weight, cluster, nan_policy, data
        As for `roc`.

    Returns
    -------
    Estimate
        Its ``pos_label`` holds the classes in the order of the columns.

    References
    ----------
    Hand and Till (2001), Machine Learning 45, 171-186.

    Examples
    --------
    >>> import rocwise as rw
    >>> scores = {"a": [0.7, 0.3, 0.4, 0.1], "b": [0.2, 0.5, 0.4, 0.2], "c": [0.1, 0.2, 0.2, 0.7]}
    >>> round(rw.estimate_multiclass_auc(["a", "a", "b", "c"], scores).value, 4)
    0.8333
    """
    check_choice("method", method, _NAMES)
    check_interval(interval)
    confidence, columns = (
        Confidence.from_level(confidence_level),
        read_columns("scores", scores, data),
    )
    options = InputOptions(None, None, direction, counts, sample_weight, cluster, nan_policy, data)
    dataset, classes = _read_classes(y_true, columns, options, _AUC_SUPPORT)
    if len(columns) != len(classes.labels):
        raise InputError(
            t"{Parameter('scores')} has {len(columns)} columns, but {Parameter('y_true')} has the "
            t"{len(classes.labels)} classes {format_values(classes.labels)}",
            parameter="scores",
            hint="pass one column for each class that has subjects",
        )
    classes = classes.reorder(
        _infer_labels(columns, classes) if labels is None else labels, "labels"
    )
    markers = [(marker.scores, marker.direction) for marker in dataset.markers]
    value, influence = discrimination.estimate_multiclass_auc(
        dataset.design, classes.codes, markers, method == "hand-till"
    )
    return _build_estimate(_NAMES[method], dataset, classes, value, influence, interval, confidence)


def _infer_labels(columns: Sequence[Column], classes: _Classes) -> list[Hashable]:
    """The class of each column. Names that are not the classes could mean any order."""
    names = [column.name for column in columns]
    if set(names) == set(classes.labels):
        return names
    label_by_text = {str(label): label for label in classes.labels}
    if {str(name) for name in names} == label_by_text.keys():
        return [label_by_text[str(name)] for name in names]
    if names == list(range(len(names))) and not classes.is_ordered:
        return classes.labels
    raise InputError(
        t"the columns {format_values(names)} of {Parameter('scores')} do not say which of the "
        t"classes {format_values(classes.labels)} each is for",
        parameter="labels",
        hint=t"list the class of each column, in the columns' order, as {Parameter('labels')}",
    )


def estimate_vus(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    order: Sequence[Hashable] | None = None,
    interval: IntervalName = "adjusted-score",
    confidence_level: float = 0.95,
    direction: Direction = "higher",
    counts: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    nan_policy: NanPolicy = "raise",
    data: DataSource | None = None,
) -> Estimate:
    """Return the volume under the ROC surface of three ordered classes, with its interval.

    It is the probability that three subjects, one of each class, have their scores in the order of
    the classes: 1/6 for a marker without discrimination, and 1 for a perfect one. A triple with
    one tie counts 1/2, and one that ties entirely 1/6.

    Parameters
    ----------
    y_true, y_score : column
        The true class and the marker.
    order : sequence of three labels, optional
        From the least to the most diseased. It is required unless the classes are numbers or an
        ordered categorical.
    interval : {"adjusted-score", "delong", "delong-logit"}
        The AUC's default score interval, or the Wald interval on the plain or the logit scale.
    confidence_level : float
        Between 0 and 1.
    direction : {"higher", "lower"}
        Which scores indicate the later classes.
    counts, sample_weight, cluster, nan_policy, data
        As for `roc`.

    Returns
    -------
    Estimate
        Its ``pos_label`` holds the classes in their order.

    References
    ----------
    Nakas and Yiannoutsos (2004), Statistics in Medicine 23, 3437-3449.

    Examples
    --------
    >>> import rocwise as rw
    >>> stage = ["benign", "benign", "early", "early", "late", "late"]
    >>> rw.estimate_vus(stage, [1, 3, 2, 4, 5, 6], order=["benign", "early", "late"]).value
    0.75
    """
    check_interval(interval)
    confidence, column = (
        Confidence.from_level(confidence_level),
        read_column("y_score", y_score, data),
    )
    options = InputOptions(None, None, direction, counts, sample_weight, cluster, nan_policy, data)
    dataset, classes = _read_classes(y_true, [column], options, _VUS_SUPPORT)
    if len(classes.labels) != 3:
        raise InputError(
            t"{Parameter('y_true')} must have three classes, but has "
            t"{format_values(classes.labels)}",
            parameter="y_true",
        )
    if order is not None:
        classes = classes.reorder(order, "order")
    elif not (classes.is_ordered or all(isinstance(x, int | float) for x in classes.labels)):
        raise InputError(
            f"the classes {format_values(classes.labels)} have no order",
            parameter="order",
            hint=t"list them from the least to the most diseased as {Parameter('order')}",
        )
    (marker,) = dataset.markers
    codes = classes.codes if marker.direction == "higher" else 2 - classes.codes
    value, influence = discrimination.estimate_vus(dataset.design, codes, marker.scores)
    return _build_estimate("VUS", dataset, classes, value, influence, interval, confidence)


def _read_classes(
    y_true: ColumnLike, columns: Sequence[Column], options: InputOptions, support: Support
) -> tuple[Dataset, _Classes]:
    if isinstance(y_true, Outcome):
        support.check([y_true.feature])
    dataset = read_dataset(_MulticlassOutcome(y_true), columns, options, support)
    assert isinstance(dataset.outcome, _Classes)
    return dataset, dataset.outcome


def _build_estimate(
    name: str,
    dataset: Dataset,
    classes: _Classes,
    value: float,
    influence: FloatArray,
    interval: IntervalName,
    confidence: Confidence,
) -> Estimate:
    design = dataset.design
    sizes = np.sort(np.bincount(classes.codes, design.counts))
    # The variance of a mean over K classes is about that of one AUC whose class sizes are K / 2
    # times the harmonic means of the smaller and of the larger half of the K sizes.
    smaller, larger = len(sizes) / 2 / np.repeat(1 / sizes, 2).reshape(2, -1).mean(axis=1)
    estimate = LinearEstimate.with_score_interval(
        design, value, influence, classes.codes, (float(larger), float(smaller))
    )
    context = _MulticlassSummary._make(
        dataset.summarize()._replace(
            pos_label=tuple(classes.labels),
            direction=None,
            n_positive=int(sizes.sum()),
            n_negative=0,
        )
    )
    return compute_interval(estimate, interval, confidence).to_estimate(name, confidence, context)
