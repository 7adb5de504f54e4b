"""Settings of the process: threads and vector instructions."""

import operator
import os
from typing import Literal

from rocwise._core import runtime
from rocwise._errors import InputError, InputTypeError

runtime.limit_simd(os.environ.get("ROCWISE_SIMD") or "avx512")


def set_threads(n: int | None) -> None:
    """Set the number of threads for all later calls. No result depends on it.

    Parameters
    ----------
    n : int or None
        ``None`` restores the default: ``ROCWISE_NUM_THREADS``, else ``OMP_NUM_THREADS``, else all
        cores.
    """
    if n is not None:
        if isinstance(n, bool) or not hasattr(n, "__index__"):
            raise InputTypeError(t"n must be an integer or None, not {n!r}", parameter="n", value=n)
        if not 1 <= n <= runtime.MAX_THREADS:
            raise InputError(
                t"n must be from 1 to {runtime.MAX_THREADS} threads, not {n}",
                parameter="n",
                value=n,
                hint="pass None for the default",
            )
    runtime.set_threads(0 if n is None else operator.index(n))


def get_threads() -> int:
    """Return the number of threads that large jobs use.

    Returns
    -------
    int
        The number given to `set_threads`, or else the default.
    """
    return runtime.get_threads()


def simd_level() -> Literal["avx512", "avx2", "portable"]:
    """Return the vector instruction set in use. No result depends on it.

    Returns
    -------
    {"avx512", "avx2", "portable"}
        Setting ``ROCWISE_SIMD`` to one of these before the import excludes wider ones.
    """
    return runtime.get_simd_level()
