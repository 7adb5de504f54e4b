"""A document as a Word file, with real tables, captions and headings."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Emu, Inches, Mm, Pt, RGBColor
from docx.table import Table

from rocwise._display import Summary
from rocwise._plot.text import to_single_line
from rocwise._report.document import CaptionedFigure, Document, capitalize_header, is_wide
from rocwise._report.formatting import split_cell
from rocwise._report.images import render_figure

_PAGE_SIZE = Mm(210), Mm(297)
_MARGIN = Mm(20)
_FONT = "Arial"
#: The size in points, and the space before and after, of each paragraph style.
_STYLES = {
    "Normal": (10, 0, 6),
    "Title": (16, 0, 10),
    "Heading 1": (13, 16, 4),
    "Heading 2": (11, 12, 4),
    "Caption": (9, 10, 4),
    "Table Text": (8, 1.5, 1.5),
    "Table Note": (8, 2, 0),
    "List Number": (9, 0, 2),
}
_CHARACTER_WIDTH, _CELL_PADDING = Pt(4.45), Pt(13)
#: A longer cell or header wraps.
_MAX_CELL_LENGTH, _MAX_HEADER_LENGTH = 60, 14
#: A table with more rows may break across pages.
_MAX_UNBROKEN_ROWS = 20


def render_word(document: Document) -> bytes:
    writer = _Writer(document.header.title)
    writer.file.add_paragraph(document.header.title, "Title")
    writer.add_table(document.header, has_caption=False)
    writer.file.add_heading("Methods")
    writer.file.add_paragraph(document.methods.text)
    for section in document.sections:
        if section.tables:
            writer.set_orientation(any(map(is_wide, section.tables)))
        writer.file.add_heading(to_single_line(section.title), 2 if section.is_supplement else 1)
        for table in section.tables:
            writer.add_table(table)
        for figure in section.draw_figures():
            writer.set_orientation(False)
            writer.add_figure(figure)
    writer.set_orientation(False)
    writer.file.add_heading("References")
    for reference in document.methods.references:
        writer.file.add_paragraph(reference, "List Number")
    content = io.BytesIO()
    writer.file.save(content)
    return content.getvalue()


def _append_element(parent: BaseOxmlElement, tag: str, **attributes: str) -> BaseOxmlElement:
    """Add the WordprocessingML for which python-docx has no method."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
    parent.append(element)
    return element


def _measure_text(text: str) -> float:
    """Approximate the width of `text`, in widths of a digit."""
    return sum(0.55 if character in " .,()[]/-fijlrt" else 1 for character in text)


class _Writer:
    def __init__(self, title: str) -> None:
        self.file = docx.Document()
        self._table_count = self._figure_count = 0
        properties = self.file.core_properties
        properties.title, properties.author, properties.comments = title[:255], "", ""
        properties.created = properties.modified = datetime.now(UTC)
        self._define_styles()
        page = self.file.sections[0]
        page.page_width, page.page_height = _PAGE_SIZE
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        _append_element(footer._p, "fldSimple", instr="PAGE")

    def _define_styles(self) -> None:
        styles = self.file.styles
        for name, (size, before, after) in _STYLES.items():
            if name not in styles:
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
            font, spacing = styles[name].font, styles[name].paragraph_format
            # The template's theme fonts would take precedence over a name.
            styles[name].element.get_or_add_rPr().remove_all("w:rFonts")
            font.name, font.size, font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
            spacing.line_spacing = 1.15 if name == "Normal" else 1.0
        styles["Caption"].font.bold = False

    @property
    def _is_landscape(self) -> bool:
        return self.file.sections[-1].orientation == WD_ORIENT.LANDSCAPE

    @property
    def _text_width(self) -> int:
        return _PAGE_SIZE[self._is_landscape] - 2 * _MARGIN

    def set_orientation(self, is_landscape: bool) -> None:
        if is_landscape != self._is_landscape:
            page = self.file.add_section()
            page.orientation = WD_ORIENT.LANDSCAPE if is_landscape else WD_ORIENT.PORTRAIT
            page.page_width, page.page_height = _PAGE_SIZE[:: -1 if is_landscape else 1]

    def _add_caption(self, label: str, text: str, *, keep_with_next: bool) -> None:
        paragraph = self.file.add_paragraph(style="Caption")
        paragraph.add_run(f"{label}. ").bold = True
        paragraph.add_run(text)
        paragraph.paragraph_format.keep_with_next = keep_with_next

    def add_table(self, summary: Summary, *, has_caption: bool = True) -> None:
        if has_caption:
            self._table_count += 1
            self._add_caption(f"Table {self._table_count}", summary.title, keep_with_next=True)
        if summary.rows:
            self._add_grid(summary)
        for note in summary.notes:
            self.file.add_paragraph(note, "Table Note")

    def _add_grid(self, summary: Summary) -> None:
        header = [[cell] for cell in capitalize_header(summary.header)]
        has_stacked_cells = is_wide(summary)
        body = [
            [split_cell(cell) if has_stacked_cells else [cell] for cell in row]
            for row in summary.rows
        ]
        rows = [header, *body] if header else body
        widths = self._compute_widths(summary.header, body)
        table = self.file.add_table(len(rows), len(widths))
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        style_id = self.file.styles["Table Text"].style_id
        for index, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
            is_header, is_last = bool(header) and index == 0, index == len(rows) - 1
            stays_with_next = bool(summary.notes) if is_last else len(rows) <= _MAX_UNBROKEN_ROWS
            _append_element(row._tr.get_or_add_trPr(), "cantSplit")
            for cell, lines, width in zip(row.cells, texts, widths, strict=False):
                cell.width, paragraph = width, cell.paragraphs[0]
                # Assigning `paragraph.style` searches all styles for each cell.
                paragraph._p.style = style_id
                paragraph.paragraph_format.keep_with_next = is_header or stays_with_next
                paragraph.add_run("\n".join(lines)).bold = is_header or None
        _draw_rules(table, has_header=bool(header))

    def _compute_widths(self, header: Sequence[str], body: list[list[list[str]]]) -> list[Emu]:
        lengths = [0.0] * max(len(header), *map(len, body))
        for index, title in enumerate(header):
            lengths[index] = min(1.15 * _measure_text(title), _MAX_HEADER_LENGTH)
        for row in body:
            for index, lines in enumerate(row):
                length = min(max(map(_measure_text, lines)), _MAX_CELL_LENGTH)
                lengths[index] = max(lengths[index], length)
        widths = [length * _CHARACTER_WIDTH + _CELL_PADDING for length in lengths]
        scale = min(self._text_width / sum(widths), 1.4)
        return [Emu(int(width * scale)) for width in widths]

    def add_figure(self, item: CaptionedFigure) -> None:
        caption, paragraph = to_single_line(item.caption), self.file.add_paragraph()
        paragraph.paragraph_format.keep_with_next = True
        paragraph.paragraph_format.space_before = Pt(12)
        width, height = map(Inches, item.figure.get_size_inches())
        # The rest of the page is for a heading and the caption.
        scale = min(0.9, self._text_width / width, 0.75 * _PAGE_SIZE[1] / height)
        image = io.BytesIO(render_figure(item.figure, "png"))
        picture = paragraph.add_run().add_picture(image, Emu(int(width * scale)))
        picture._inline.docPr.set("descr", caption)
        self._figure_count += 1
        self._add_caption(f"Figure {self._figure_count}", caption, keep_with_next=False)


def _draw_rules(table: Table, *, has_header: bool) -> None:
    """Draw a journal's three horizontal rules, and repeat the header on each page."""
    rows = list(table.rows)
    if has_header:
        _append_element(rows[0]._tr.get_or_add_trPr(), "tblHeader")
    for row in dict.fromkeys([rows[0], rows[-1]]):
        edges = ["top"] * (row is rows[0]) + ["bottom"] * (row is rows[-1] or has_header)
        for cell in row.cells:
            borders = _append_element(cell._tc.get_or_add_tcPr(), "tcBorders")
            for edge in edges:
                _append_element(borders, edge, val="single", sz="6", color="000000")
