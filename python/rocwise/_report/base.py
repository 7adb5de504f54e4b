"""The output methods that every kind of report shares."""

import json
import os
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from rocwise._core import VERSION
from rocwise._curves.plot_options import Figure
from rocwise._plot.text import add_fallback_fonts
from rocwise._report import output
from rocwise._report.document import MAX_PAGE_ROWS, MAX_SHEET_ROWS, Document, Methods, Section
from rocwise._report.images import ignore_missing_glyphs, render_figure
from rocwise._report.page import render_page
from rocwise._report.text import render_notebook_html, render_text
from rocwise._report.workbook import render_workbook
from rocwise._results import Result, result


@result
class BaseReport(Result):
    """A result that can be written as a document.

    A subclass supplies `_build_summary` (the header), `_build_sections`, `_write_methods` and
    `_draw_main_figure`. A new output format is one method here and one renderer of `Document`.
    """

    source: str | None
    _input_path: Path | None

    def _build_sections(self) -> list[Section]:
        raise NotImplementedError

    def _build_appendix(self, max_row_count: int) -> list[Section]:
        """The long tables that only files show, each cut to `max_row_count` rows."""
        return []

    def _write_methods(self) -> Methods:
        raise NotImplementedError

    def _draw_main_figure(self) -> Figure:
        raise NotImplementedError

    @cached_property
    def _methods(self) -> Methods:
        return self._write_methods()

    def _build_document(self, max_appendix_rows: int = 0) -> Document:
        appendix = self._build_appendix(max_appendix_rows) if max_appendix_rows else []
        return Document(self._build_summary(), self._build_sections() + appendix, self._methods)

    @property
    def methods(self) -> str:
        """A paragraph for a paper, whose numbered citations are in `references`."""
        return self._methods.text

    @property
    def references(self) -> tuple[str, ...]:
        """The literature that `methods` cites, in order."""
        return self._methods.references

    def figure(self) -> Figure:
        """Draw the main figure.

        Returns
        -------
        matplotlib.figure.Figure
            The ROC curves and, for a single marker, its distributions. pyplot does not manage it.
        """
        with ignore_missing_glyphs():
            figure = self._draw_main_figure()
        # One warning for the figure replaces one for each of its plots.
        add_fallback_fonts(*figure.axes)
        return figure

    def save_figure(self, path: str | os.PathLike[str]) -> None:
        """Write `figure` to a file, which is replaced atomically.

        Parameters
        ----------
        path : str or path
            The suffix gives the format: PDF, SVG, or PNG, TIFF or JPEG at 300 dpi.
        """
        target = output.check_output_path(path, output.FIGURE, self._input_path)
        file_format = output.get_suffix(target)
        with ignore_missing_glyphs() if file_format == "svg" else nullcontext():
            figure = self.figure()
        output.write_atomically(target, render_figure(figure, file_format))

    def to_html(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        on_figure: Callable[[int], object] | None = None,
    ) -> str:
        """Render one self-contained page with all tables and figures.

        Parameters
        ----------
        path : str or path, optional
            An ``.html`` or ``.htm`` file to write, which is replaced atomically.
        on_figure : callable, optional
            Called after each figure with the number drawn so far.

        Returns
        -------
        str
            The page.
        """
        if path is not None:
            path = output.check_output_path(path, output.HTML, self._input_path)
        page = render_page(self._build_document(MAX_PAGE_ROWS), on_figure)
        if path is not None:
            output.write_atomically(path, page.encode(errors="replace"))
        return page

    def to_docx(self, path: str | os.PathLike[str]) -> None:
        """Write a Word document with the methods, tables, figures and references.

        Parameters
        ----------
        path : str or path
            A ``.docx`` file, which is replaced atomically.
        """
        target = output.check_output_path(path, output.WORD, self._input_path)
        # The module imports python-docx, which is optional.
        from rocwise._report.word import render_word

        output.write_atomically(target, render_word(self._build_document(MAX_PAGE_ROWS)))

    def to_xlsx(self, path: str | os.PathLike[str]) -> None:
        """Write an Excel workbook with every table, whose numbers are not rounded.

        Parameters
        ----------
        path : str or path
            An ``.xlsx`` file, which is replaced atomically.
        """
        target = output.check_output_path(path, output.WORKBOOK, self._input_path)
        output.write_atomically(target, render_workbook(self._build_document(MAX_SHEET_ROWS)))

    def to_json(self) -> str:
        """Serialize `to_dict`.

        Returns
        -------
        str
            Strict JSON, with no NaN or Infinity literal.
        """
        return format_json(self)

    def _get_public_values(self) -> dict[str, Any]:
        shared = {"methods": self.methods, "references": self.references, "version": VERSION}
        return super()._get_public_values() | shared

    def __repr__(self) -> str:
        return render_text(self._build_document())

    def _repr_html_(self) -> str:
        return render_notebook_html(self._build_document())


def format_json(value: Result) -> str:
    return json.dumps(value.to_dict(), allow_nan=False, indent=2)
