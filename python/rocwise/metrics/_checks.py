"""Input by scikit-learn's rules. Messages keep the phrases by which its users match its errors."""

import warnings
from collections.abc import Mapping, Set
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from rocwise._core import lists, rank
from rocwise._data import Column, encode_groups, read_column
from rocwise._data.arrays import as_contiguous_scores, check_row_count, is_native_number, to_array
from rocwise._errors import Function, InputError, InputTypeError, Parameter
from rocwise._types import Array, BoolArray, FloatArray


class InvalidParameterError(InputError, InputTypeError):
    """An option has the wrong type or value."""


def check_option(function: str, name: str, value: Any, is_valid: bool, expected: str) -> None:
    if not is_valid:
        raise InvalidParameterError(
            f"The {name!r} parameter of {function} must be {expected}. Got {value!r} instead.",
            parameter=name,
            value=value,
        )


def warn_undefined(message: str) -> None:
    try:
        from sklearn.exceptions import UndefinedMetricWarning  # type: ignore[import-untyped]
    except ImportError:
        UndefinedMetricWarning = UserWarning
    warnings.warn(message, UndefinedMetricWarning, skip_file_prefixes=(str(Path(__file__).parent),))


def check_row_limits(**arrays: object) -> None:
    """Raise, before anything is converted or copied, if an argument has too many rows."""
    for name, value in arrays.items():
        if value is None or (type(value) is np.ndarray and value.size <= rank.MAX_ROWS):
            continue
        try:
            check_row_count(name, value)
        except InputError as error:
            raise InputError(
                error.reason,
                parameter=name,
                hint=t"combine equal rows with {Parameter('sample_weight')}, or use "
                t"{Function('RocAccumulator')} or {Function('dask')}",
            ) from None


def _convert_array_like(name: str, value: object) -> Array:
    if isinstance(value, list) and (numbers := lists.convert_numbers(value)) is not None:
        return numbers
    # As a 0-d array, an unordered collection gets scikit-learn's error.
    return np.asarray(value) if isinstance(value, Mapping | Set) else to_array(name, value)


def read_array(name: str, value: Any) -> Array:
    """Return a non-empty array without masked, NaN or infinite values."""
    if hasattr(value, "toarray"):
        raise InputTypeError(
            f"Sparse data was passed for {name}", parameter=name, hint="convert it with .toarray()"
        )
    array = value if type(value) is np.ndarray else _convert_array_like(name, value)
    is_masked = type(array) is not np.ndarray and np.ma.is_masked(array)
    if is_masked or (array.dtype.kind in "mM" and np.isnat(array).any()):
        raise InputError(
            f"Input {name} contains masked values or NaT", parameter=name, hint="drop those rows"
        )
    array = np.asarray(array)
    if array.ndim == 0:
        raise InvalidParameterError(
            f"The {name!r} parameter must be an array-like. Got {value!r}.", parameter=name
        )
    if array.dtype.kind == "c":
        raise InputError(f"Complex data not supported in {name}", parameter=name)
    if array.size == 0:
        raise InputError(
            f"Found array with 0 sample(s) in {name} while a minimum of 1 is required.",
            parameter=name,
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        problem = "NaN" if np.isnan(array).any() else "infinity or a value too large"
        raise InputError(f"Input {name} contains {problem}.", parameter=name)
    return array


def _convert_to_numbers(name: str, value: object, array: Array) -> Array:
    """Return `array`, which was read from `value`, in a dtype that the core ranks."""
    is_text_list = isinstance(value, list | tuple) and isinstance(array.flat[0], str | bytes)
    if array.dtype.kind in "US" or is_text_list:
        raise InputError(
            f"{name} must be numeric, not strings", parameter=name, hint="convert it to numbers"
        )
    if array.dtype.kind in "mM":
        array = array.astype(np.int64)
    elif not is_native_number(array):
        with np.errstate(over="ignore"):
            array = read_array(name, array.astype(np.float64))
    return as_contiguous_scores(array)


class Scores(NamedTuple):
    """Finite scores, in the shape given."""

    #: Rounded to float64 where the core does not rank their dtype.
    values: Array
    #: Numbers in exactly the order of the scores: `values`, unless rounding merged some.
    ranks: Array
    #: What `ranks` index, if they are not `values`.
    unique_scores: Array | None = None


def read_scores(value: object) -> Scores:
    array = read_array("y_score", value)
    values = _convert_to_numbers("y_score", value, array)
    if array.dtype.kind == "O":
        items = set(array.ravel().tolist())
        is_exact = any(isinstance(item, str | bytes) for item in items)
        is_exact = is_exact or len(items) == len(np.unique(values))
    else:
        is_exact = array.dtype.itemsize <= 8 or bool((values == array).all())
    if is_exact:
        return Scores(values, values)
    unique_scores, ranks = np.unique(array, return_inverse=True)
    return Scores(values, ranks.reshape(array.shape), unique_scores)


def flatten_column(name: str, array: Array) -> Array:
    if array.shape[1:] not in ((), (1,)):
        raise InputError(
            f"{name} should be a 1d array, got an array of shape {array.shape} instead.",
            parameter=name,
        )
    return array.ravel()


def read_weights(value: Any) -> FloatArray | None:
    if value is None:
        return None
    numbers = _convert_to_numbers("sample_weight", value, read_array("sample_weight", value))
    weights = flatten_column("sample_weight", numbers).astype(float, copy=False)
    minimum, maximum = weights.min(), weights.max()
    if minimum < 0:
        raise InputError(
            "Negative values in sample_weight are not supported", parameter="sample_weight"
        )
    if maximum == 0:
        raise InputError(
            "Sample weights must contain at least one non-zero number.", parameter="sample_weight"
        )
    # A power of two changes no digit, and keeps products in range.
    return weights if 1e-15 < maximum < 1e15 else np.ldexp(weights, -np.frexp(maximum)[1])


def check_lengths(*arrays: Array | None) -> None:
    lengths = [len(array) for array in arrays if array is not None]
    if len(set(lengths)) > 1:
        raise InputError(f"Found input variables with inconsistent numbers of samples: {lengths}")


class Target(NamedTuple):
    """The labels, as indices into their sorted distinct values."""

    kind: Literal["binary", "multiclass", "multilabel-indicator"]
    codes: Array
    classes: list[Any]


def _read_text_column(y_true: Any) -> Column | None:
    """A complete list or series of strings as codes, without building an array of them."""
    if isinstance(y_true, list):
        may_be_text = bool(y_true) and isinstance(y_true[0], str)
    else:
        is_series = hasattr(y_true, "to_list") and hasattr(y_true, "dtype")
        may_be_text = is_series and getattr(y_true.dtype, "kind", "O") == "O" and len(y_true) > 0
    column = read_column("y_true", y_true) if may_be_text else None
    if column is None or column.missing is not None or column.categories is None:
        return None
    # scikit-learn sorts the labels, whatever order a categorical has.
    return column._replace(ordered=False) if set(map(type, column.categories)) == {str} else None


def _encode_target(column: Column) -> Target:
    codes, classes = encode_groups(column)
    return Target("binary" if len(classes) <= 2 else "multiclass", codes, classes)


def read_target(y_true: Any) -> Target:
    if (text := _read_text_column(y_true)) is not None:
        return _encode_target(text)
    labels = read_array("y_true", y_true)
    kind, flat = labels.dtype.kind, labels.ravel()
    if labels.ndim == 1 and is_native_number(flat):
        ones = rank.parse_binary_labels(as_contiguous_scores(flat))
        if ones is not None and 0 < np.count_nonzero(ones) < len(ones):
            return Target("binary", ones, [flat[ones.argmin()].item(), flat[ones.argmax()].item()])
    if kind == "S" or (kind == "O" and isinstance(flat[0], bytes)):
        raise InputTypeError(
            "Support for labels represented as bytes is not supported",
            parameter="y_true",
            hint="decode them to strings",
        )
    if labels.ndim > 2 or (kind == "O" and not isinstance(flat[0], str)):
        raise InputError("unknown format is not supported", parameter="y_true")
    is_multioutput = labels.size > len(labels)
    suffix = "-multioutput" if is_multioutput else ""
    if kind == "f" and (flat != np.floor(flat)).any():
        raise InputError(f"continuous{suffix} format is not supported", parameter="y_true")
    column = read_column("y_true", flat)
    if column.missing is not None:
        raise InputError("Input y_true contains NaN.", parameter="y_true")
    if not is_multioutput:
        return _encode_target(column)
    codes, classes = encode_groups(column)
    if len(classes) > 2 or kind not in "biuf":
        raise InputError("multiclass-multioutput format is not supported", parameter="y_true")
    return Target("multilabel-indicator", codes.reshape(labels.shape), classes)


def check_pos_label(function: str, pos_label: object, *, allow_none: bool) -> None:
    is_label = isinstance(pos_label, Real | str | np.bool_) or (allow_none and pos_label is None)
    expected = "a number, a str, a bool or None" if allow_none else "a number, a str or a bool"
    check_option(function, "pos_label", pos_label, is_label, expected)


def find_label(target: Target, label: object) -> BoolArray:
    """The rows that have `label`, if any."""
    classes = target.classes
    mask: BoolArray = target.codes == (classes.index(label) if label in classes else len(classes))
    return mask


def read_curve_rows(
    function: str,
    y_true: object,
    y_score: object,
    pos_label: object,
    sample_weight: object,
    drop_intermediate: object,
) -> tuple[tuple[BoolArray, Array, FloatArray | None], Array | None]:
    """Return the labels, ranks and weights of the rows with weight, and `Scores.unique_scores`."""
    is_flag = isinstance(drop_intermediate, bool | np.bool_)
    check_option(function, "drop_intermediate", drop_intermediate, is_flag, "a bool")
    check_pos_label(function, pos_label, allow_none=True)
    check_row_limits(y_true=y_true, y_score=y_score, sample_weight=sample_weight)
    kind, _, classes = target = read_target(y_true)
    if kind != "binary" and (kind != "multiclass" or pos_label is None):
        raise InputError(f"{kind} format is not supported")
    if pos_label is None and classes not in ([0, 1], [-1, 1], [0], [-1], [1]):
        raise InputError(
            f"y_true takes value in {{{', '.join(map(repr, classes))}}} and pos_label is not "
            "specified: either make y_true take value in {0, 1} or {-1, 1} or pass pos_label "
            "explicitly."
        )
    positive = find_label(target, 1 if pos_label is None else pos_label)
    _, ranks, unique_scores = read_scores(y_score)
    scores, weights = flatten_column("y_score", ranks), read_weights(sample_weight)
    check_lengths(positive, scores, weights)
    if weights is not None and not weights.all():
        rows = weights > 0
        positive, scores, weights = positive[rows], scores[rows], weights[rows]
    return (positive, scores, weights), unique_scores
