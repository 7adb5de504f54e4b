"""Figures without pyplot, so that they need no display and leave no open windows."""

import io
import warnings
from contextlib import AbstractContextManager
from typing import cast

from rocwise._curves.plot_options import Figure
from rocwise._extras import import_optional
from rocwise._plot.text import MissingGlyphWarning

_DPI = 300


def create_figure(width: float, height: float) -> Figure:
    module = import_optional("matplotlib.figure", "a figure", "report")
    return cast(Figure, module.Figure(figsize=(width, height), layout="constrained"))


def ignore_missing_glyphs() -> AbstractContextManager[None]:
    """Suppress the warning for fonts, as for an SVG, whose text the viewer's fonts draw."""
    return warnings.catch_warnings(action="ignore", category=MissingGlyphWarning)


def render_figure(figure: Figure, file_format: str) -> bytes:
    """Return the content of an image file. In SVG and PDF, text stays editable, as journals ask."""
    from matplotlib import rc_context

    content = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "rocwise", "pdf.fonttype": 42}):
        if file_format == "svg":
            metadata = dict.fromkeys(("Date", "Creator", "Type", "Format"))
            figure.savefig(content, format=file_format, dpi=_DPI, metadata=metadata)
        elif file_format in ("tif", "tiff"):
            from PIL import Image

            # Journals ask for LZW compression, and for no alpha channel.
            with Image.open(io.BytesIO(render_figure(figure, "png"))) as image:
                image.convert("RGB").save(content, "TIFF", compression="tiff_lzw", dpi=(_DPI, _DPI))
        else:
            figure.savefig(content, format=file_format, dpi=_DPI)
    return content.getvalue()
