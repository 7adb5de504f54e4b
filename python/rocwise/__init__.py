"""Fast, exact ROC curves and diagnostic accuracy, with intervals that cover.

``__init__.pyi`` lists the public names. Each is imported on first use.
"""

import lazy_loader

from rocwise import _runtime  # noqa: F401 (applies ROCWISE_SIMD)
from rocwise._core import VERSION as __version__  # noqa: F401

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# A star import must work without the optional dependencies of the submodules.
__all__ = [name for name in _names if name not in ("dask", "datasets", "metrics")]
