"""The AUC of each of several markers."""

import numpy as np

from rocwise._core import grouped
from rocwise._data import InputOptions
from rocwise._errors import Function, InputError, Parameter
from rocwise._grouped.markers import read_markers
from rocwise._grouped.matrix import read_marker_matrix
from rocwise._types import ColumnLike, ColumnsLike, FloatArray


def compute_marker_aucs(
    y_true: ColumnLike, y_score: ColumnLike | ColumnsLike, options: InputOptions
) -> FloatArray:
    markers = read_markers("y_score", y_score, options.data)
    aucs, dropped_counts = grouped.compute_aucs(read_marker_matrix(y_true, markers, [], options))
    if options.nan_policy == "raise" and dropped_counts.any():
        markers.check_complete()
    if undefined_names := markers.names[np.isnan(aucs)].tolist():
        raise InputError(
            t"{Parameter('y_score')} (column {undefined_names[0]!r}) has only one class once its "
            t"missing scores are left out",
            parameter="y_score",
            hint=t"drop that column, or use {Function('auc_table')}, which gives it NaN and a note",
        )
    return aucs
