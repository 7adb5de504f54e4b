"""The one input layer: whatever users pass is validated here, once."""

from rocwise._data.arrays import Column
from rocwise._data.columns import read_column, read_columns
from rocwise._data.dataset import Dataset, InputOptions, Marker, read_dataset, read_directions
from rocwise._data.design import Design, find_complete_rows, read_design
from rocwise._data.labels import encode_groups, find_positive_rows, get_unique_labels
from rocwise._data.options import (
    Resampling,
    check_choice,
    check_confidence_level,
    check_count,
    check_direction,
    check_flag,
    check_number,
    check_rates,
)
from rocwise._data.ranked import RankedSample
from rocwise._data.scores import read_scores
from rocwise._data.support import Support

__all__ = [
    "Column",
    "Dataset",
    "Design",
    "InputOptions",
    "Marker",
    "RankedSample",
    "Resampling",
    "Support",
    "check_choice",
    "check_confidence_level",
    "check_count",
    "check_direction",
    "check_flag",
    "check_number",
    "check_rates",
    "encode_groups",
    "find_complete_rows",
    "find_positive_rows",
    "get_unique_labels",
    "read_column",
    "read_columns",
    "read_dataset",
    "read_design",
    "read_directions",
    "read_scores",
]
