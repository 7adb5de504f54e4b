"""The exception for each variant of the Rust enum `Error`."""

from rocwise._errors import Function, InputError, Parameter


def build_exception(variant: tuple[object, ...]) -> InputError:
    """Return the exception for a tuple of a variant's name and fields."""
    match variant:
        case ("NanScore",):
            return InputError(
                t"{Parameter('y_score')} contains NaN",
                parameter="y_score",
                hint=t"pass {Parameter('nan_policy', 'omit')} to drop those rows",
            )
        case ("TooManyRows", row_count, limit):
            return InputError(
                t"one call ranks at most {limit} rows, not {row_count}",
                parameter="y_true",
                value=row_count,
                hint=t"use {Function('RocAccumulator')} or {Function('dask')}",
            )
        case ("TooManyReplicates", int(resample_count), int(output_len), int(limit)):
            return InputError(
                t"{Parameter('n_resamples', resample_count)} with {output_len} values each is "
                t"more than the limit of {limit} values",
                parameter="n_resamples",
                value=resample_count,
                hint=t"pass at most {Parameter('n_resamples', limit // output_len)}",
            )
        case ("TooManySubjectsToPermute", subject_count, limit):
            return InputError(
                t"{Parameter('method', 'venkatraman')} takes at most {limit} subjects, "
                t"not {subject_count:.0f}",
                parameter="method",
                value="venkatraman",
                hint=t"compare the AUCs with {Parameter('method', 'delong')}",
            )
        case ("UnknownName", "instruction set", name):
            return InputError(
                t"ROCWISE_SIMD must be portable, avx2 or avx512, not {name!r}", value=name
            )
        case ("UnknownName", str(kind), name):
            return InputError(t"unknown {kind} {name!r}", parameter=kind, value=name)
        case ("Precondition", str(message)):
            return InputError(message)
    raise AssertionError(f"unknown error variant {variant!r}")
