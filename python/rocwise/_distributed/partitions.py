"""Dask columns as delayed batches in which the values of each row stay together.

Dask optimizes each collection separately. Two columns of a merged frame then get a shuffle each,
and the row order of a shuffle varies between runs. So all columns are computed from one task graph,
in which they must depend on the same tasks that reorder rows.
"""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import dask.array as da
import dask.dataframe as dd
from dask.base import collections_to_expr
from dask.delayed import Delayed, delayed
from dask.highlevelgraph import HighLevelGraph
from dask.tokenize import tokenize

from rocwise._data import InputOptions
from rocwise._display import format_values
from rocwise._errors import Function, InputError, InputTypeError, Parameter, RocwiseError
from rocwise._streaming.batches import Batch, BatchMetadata, read_batch

#: Names of the tasks of data frame shuffles and joins. Array indexing, whose order is fixed, has
#: tasks that start with "shuffle".
_SHUFFLE_TASK = re.compile(r"\w+shuffle-|hashjoin|broadcastjoin")
#: The row order of this merge is deterministic, but depends on the boundaries of the partitions.
_PARTITIONWISE_MERGE_TASK = re.compile(r"blockwisemerge-")
#: The operations that import partitions whose history is unknown, such as persisted ones.
_OPAQUE_SOURCES = frozenset({"FromGraph"})
_SEPARATE_SHUFFLES = "the columns are merged, shuffled, sorted or persisted separately"

type _Columns = dict[str, Any]


def read_partitions(columns: _Columns, data: Any, options: InputOptions) -> list[Delayed]:
    """Return the delayed `read_batch` of each partition; `columns` has an entry per parameter."""
    for parameter, column in columns.items():
        _check_column(parameter, column, data)
    names = {parameter: name for parameter, name in columns.items() if _is_name(name, data)}
    if len(names) == len(columns):
        frame = data[list(dict.fromkeys(names.values()))]
        read_frame = delayed(_read_frame_partition)
        arguments = delayed((names, options), traverse=False)
        return [read_frame(partition, arguments) for partition in frame.to_delayed()]

    columns = columns | {parameter: data[name] for parameter, name in names.items()}
    if all(isinstance(column, da.Array) for column in columns.values()):
        partitions, needs_unique_index = _split_arrays(columns), False
    else:
        partitions, needs_unique_index = _split_series(columns)
    if len({len(parts) for parts in partitions}) > 1:
        counts = ", ".join(
            f"{p} has {len(parts)}" for p, parts in zip(columns, partitions, strict=True)
        )
        raise _build_pairing_error(f"the columns differ in their numbers of partitions ({counts})")
    read_parts = delayed(_read_column_partitions)
    arguments = delayed((tuple(columns), needs_unique_index, options), traverse=False)
    return [read_parts(arguments, *parts) for parts in zip(*partitions, strict=True)]


def _is_name(column: object, data: object) -> bool:
    return isinstance(column, str) or (data is not None and isinstance(column, int))


def _check_column(parameter: str, column: Any, data: Any) -> None:
    if not _is_name(column, data):
        if not (isinstance(column, da.Array | dd.Series) and column.ndim == 1):
            raise InputTypeError(
                t"{Parameter(parameter)} must be a one-dimensional Dask array or a Dask series, "
                t"not {type(column).__name__}",
                parameter=parameter,
                hint=t"select one column; for data in memory, use {Function('auc')}",
            )
    elif not isinstance(data, dd.DataFrame):
        raise InputTypeError(
            t"{Parameter(parameter, column)} names a column, but {Parameter('data')} is not a "
            t"Dask data frame",
            parameter="data",
            hint=t"pass one; for data in memory, use {Function('auc')}",
        )
    elif column not in data.columns:
        raise InputError(
            t"{Parameter(parameter)}: {Parameter('data')} has no column {column!r}",
            parameter=parameter,
            value=column,
            hint=f"it has {format_values(data.columns)}",
        )


def _build_pairing_error(reason: str) -> InputError:
    return InputError(
        f"{reason}, so their rows cannot be paired",
        parameter="y_score",
        hint=t"pass the names of columns of one Dask data frame, with that frame as "
        t"{Parameter('data')}. Merge separate frames on a key that identifies the row",
    )


def _split_arrays(columns: _Columns) -> list[list[Delayed]]:
    """Return the chunks of each array, with equal boundaries where the chunk sizes are known."""
    arrays = list(columns.values())
    patterns = [_SHUFFLE_TASK]
    if all(array.size == array.size for array in arrays):
        if len({array.size for array in arrays}) > 1:
            sizes = ", ".join(f"{name} has {array.size}" for name, array in columns.items())
            raise InputError(
                f"the columns must have the same length, but {sizes}", parameter="y_score"
            )
        if len({array.chunks for array in arrays}) > 1:
            patterns.append(_PARTITIONWISE_MERGE_TASK)
        arrays = [array.rechunk(columns["y_score"].chunks) for array in arrays]
    if not _share_tasks([array.__dask_graph__() for array in arrays], patterns):
        raise _build_pairing_error(_SEPARATE_SHUFFLES)
    keys = [array.__dask_keys__() for array in arrays]
    graph = HighLevelGraph.merge(*(array.__dask_graph__() for array in arrays))
    return _wrap_keys(da.Array.__dask_optimize__(graph, keys), keys)


def _split_series(columns: _Columns) -> tuple[list[list[Delayed]], bool]:
    """Return the partitions of each series or array, and whether only their index pairs them."""
    series = {name: column for name, column in columns.items() if isinstance(column, dd.Series)}
    original = [column.expr for column in series.values()]
    # A joint simplification reads only the columns in use. But it can duplicate a shuffle, to push
    # a different filter into each copy, or fuse the partitions of each source differently. The
    # original expressions do neither.
    simplified = collections_to_expr(list(series.values())).simplify()
    for expressions in (simplified.operands if len(series) > 1 else [simplified], original):
        lowered = (expression.lower_completely() for expression in expressions)
        sources = list((columns | dict(zip(series, lowered, strict=True))).values())
        graphs = [source.__dask_graph__() for source in sources]
        shares_shuffles = _share_tasks(graphs, [_SHUFFLE_TASK])
        if shares_shuffles and len({source.npartitions for source in sources}) == 1:
            break
    shares_sources = len({_find_opaque_sources(expression) for expression in original}) == 1
    needs_unique_index = not (shares_shuffles and shares_sources)
    if needs_unique_index:
        # A column that `set_index` sorted by has a name, and identifies rows if it is unique.
        is_indexed = len(series) == len(columns) and all(
            column.known_divisions and (shares_shuffles or column.index.name is not None)
            for column in series.values()
        )
        if not is_indexed:
            raise _build_pairing_error(_SEPARATE_SHUFFLES)
    tasks = {key: task for graph in graphs for key, task in graph.items()}
    return _wrap_keys(tasks, [source.__dask_keys__() for source in sources]), needs_unique_index


def _find_opaque_sources(expression: Any) -> frozenset[str]:
    nodes = expression.walk()
    return frozenset(node._name for node in nodes if type(node).__name__ in _OPAQUE_SOURCES)


def _share_tasks(graphs: list[Mapping[Hashable, Any]], patterns: list[re.Pattern[str]]) -> bool:
    """Whether all `graphs` have the same tasks among those whose names match `patterns`."""
    matches = {
        frozenset(
            name
            for name in set(_iterate_task_names(graph))
            if any(pattern.match(name) for pattern in patterns)
        )
        for graph in graphs
    }
    return len(matches) == 1


def _iterate_task_names(graph: Mapping[Hashable, Any]) -> Iterator[str]:
    for key, task in graph.items():
        yield str(key[0] if isinstance(key, tuple) else key)
        # A fused task holds its subgraph as its first argument.
        match getattr(task, "args", None):
            case (dict() as subgraph, *_):
                yield from _iterate_task_names(subgraph)


def _wrap_keys(tasks: Mapping[Any, Any], keys: list[list[Hashable]]) -> list[list[Delayed]]:
    """Return a delayed value for each key, all on one graph, so that each task runs once."""
    layer = f"rocwise-columns-{tokenize(keys)}"
    graph = HighLevelGraph.from_collections(layer, dict(tasks))
    return [[Delayed(key, graph, layer=layer) for key in column_keys] for column_keys in keys]


def _read_frame_partition(
    frame: Any, arguments: tuple[_Columns, InputOptions]
) -> tuple[Batch, BatchMetadata]:
    names, options = arguments
    return _read_columns(names, options._replace(data=frame))


def _read_column_partitions(
    arguments: tuple[tuple[str, ...], bool, InputOptions], *parts: Any
) -> tuple[Batch, BatchMetadata]:
    parameters, needs_unique_index, options = arguments
    if len({len(part) for part in parts}) > 1:
        raise _build_pairing_error("the partitions of the columns differ in length")
    index, *other_indexes = [part.index for part in parts if hasattr(part, "index")] or [None]
    if not all(index.equals(other) for other in other_indexes):
        raise _build_pairing_error("the columns have different indexes")
    if needs_unique_index and not index.is_unique:
        raise _build_pairing_error(f"{_SEPARATE_SHUFFLES} and their index has duplicates")
    return _read_columns(dict(zip(parameters, parts, strict=True)), options)


def _read_columns(columns: _Columns, options: InputOptions) -> tuple[Batch, BatchMetadata]:
    options = options._replace(
        counts=columns.get("counts"), sample_weight=columns.get("sample_weight")
    )
    try:
        return read_batch(columns["y_true"], columns["y_score"], options)
    except RocwiseError as error:
        # Positions and counts in the message are those within the partition.
        error.add_prefix("in one partition")
        raise
