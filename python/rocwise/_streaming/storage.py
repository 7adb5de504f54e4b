"""The pickle format of an accumulator: plain data, with names that never change."""

from typing import Any

import numpy as np

from rocwise._errors import InputError
from rocwise._streaming.batches import BatchMetadata
from rocwise._streaming.encoding import ScoreEncoding
from rocwise._streaming.state import StreamState

#: Increase it, and keep reading the old versions, if a field or the grids change their meaning.
FORMAT_VERSION = 1


def encode_state(state: StreamState, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the stored form of a flushed `state` and the constructor's arguments."""
    metadata = state.metadata
    return {
        "version": FORMAT_VERSION,
        "settings": settings,
        "traits": {
            "n_positive": metadata.n_positive,
            "n_negative": metadata.n_negative,
            "n_dropped": metadata.n_dropped,
            "negative_labels": metadata.unlisted_labels,
            "categories": metadata.encoding.categories,
            "carrier": metadata.encoding.dtype,
            "float_bytes": metadata.float_bytes,
            "max_weight": metadata.max_weight,
        },
        "grid": state.grid_level,
        "bins": state.bins.astype("<i8", copy=False).tobytes(),
    }


def decode_state(stored: dict[str, Any]) -> tuple[StreamState, dict[str, Any]]:
    """Invert `encode_state`."""
    if stored.get("version") != FORMAT_VERSION:
        raise InputError(
            f"this accumulator was stored in format version {stored.get('version')!r}, but this "
            f"rocwise reads version {FORMAT_VERSION}",
            value=stored.get("version"),
            hint="upgrade rocwise",
        )
    fields, settings = stored["traits"], stored["settings"]
    metadata = BatchMetadata(
        n_positive=fields["n_positive"],
        n_negative=fields["n_negative"],
        n_dropped=fields["n_dropped"],
        unlisted_labels=fields["negative_labels"],
        encoding=ScoreEncoding(fields["carrier"], fields["categories"]),
        float_bytes=fields["float_bytes"],
        max_weight=fields["max_weight"],
    )
    bins = np.frombuffer(stored["bins"], "<i8").astype(np.int64)
    return StreamState(settings["max_bins"], metadata, bins, stored["grid"]), settings
