"""What smoothing needs of the scores."""

from rocwise._data import RankedSample
from rocwise._errors import Function, InputError, Parameter

#: Up to this magnitude, sums of scores and of their noise are finite.
_MAX_MAGNITUDE = 1e300


def check_magnitude(parameter: str, sample: RankedSample) -> None:
    """Reject scores that are too large to be smoothed."""
    if max(-sample.values[0], sample.values[-1]) > _MAX_MAGNITUDE:
        raise InputError(
            t"{Parameter(parameter)} has infinite values, or values beyond {_MAX_MAGNITUDE:g}, "
            t"which cannot be smoothed",
            parameter=parameter,
            hint=t"rescale finite values; {Function('roc')} ranks infinite ones",
        )
