"""What calamine does not report of an XLSX or ODS sheet: formulas, extent and ODS merges.

Cell values never come from here. A sheet's XML is parsed only if a search of its bytes shows that
there is something to find.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from rocwise._files.numbers import UNCALCULATED_FORMULA

#: Zero-based row and column.
type CellIndex = tuple[int, int]

#: calamine allocates the rectangle from A1 to the last cell, at about 40 bytes a cell.
_MAX_SPARSE_AREA = 5_000_000
#: A larger rectangle must have a value in at least this proportion of its cells.
_MIN_DENSITY = 0.01
_REFERENCE_PATTERN = re.compile(r"([A-Z]{1,3})(\d{1,9})")
_DIMENSION_PATTERN = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]{1,3}\d{1,9})"')
_NO_RESULT_PATTERN = re.compile(rb"</f>(?:</c>|<v ?/>|<v></v>)")
_ODS_MARKERS = (b"-spanned=", b":formula=")
_ODS_LONG_REPEAT_PATTERN = re.compile(rb'number-rows-repeated="\d{4}')


@dataclass
class SheetDetails:
    #: The text to use in place of the value that calamine reports.
    overrides: dict[CellIndex, str] = field(default_factory=dict)
    merged_ranges: list[tuple[CellIndex, CellIndex]] = field(default_factory=list)
    value_count: int = 0
    last_row: int = 0
    last_column: int = 0

    def add_values(self, last_row: int, last_column: int, count: int = 1) -> None:
        self.value_count += count
        self.last_row = max(self.last_row, last_row)
        self.last_column = max(self.last_column, last_column)

    @property
    def is_too_sparse(self) -> bool:
        area = (self.last_row + 1) * (self.last_column + 1)
        return area > _MAX_SPARSE_AREA and self.value_count < _MIN_DENSITY * area


class WorkbookXml:
    """The XML parts of a workbook. The binary formats XLS and XLSB have none."""

    def __init__(self, content: bytes) -> None:
        self._parts: dict[str, str] = {}
        self._details: dict[str, SheetDetails] = {}
        self.is_ods = self._is_stale = False
        if not content.startswith(b"PK"):
            return
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        members = {name.lower(): name for name in self._archive.namelist()}
        if "content.xml" in members:
            self.is_ods = True
            xml = self._archive.read(members["content.xml"])
            if any(marker in xml for marker in _ODS_MARKERS) or _ODS_LONG_REPEAT_PATTERN.search(
                xml
            ):
                self._details = dict(_scan_ods(xml))
        elif {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= members.keys():
            book = ElementTree.fromstring(self._archive.read(members["xl/workbook.xml"]))
            links = ElementTree.fromstring(
                self._archive.read(members["xl/_rels/workbook.xml.rels"])
            )
            paths = {
                link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links
            }
            for sheet in book.iterfind("{*}sheets/{*}sheet"):
                path = paths.get(_get_attributes(sheet).get("id"), "")
                if member := members.get(posixpath.normpath(path).lstrip("/").lower()):
                    self._parts[sheet.get("name", "")] = member
            # Libraries that cannot calculate ask the next program to do so.
            settings = book.iterfind("{*}calcPr")
            self._is_stale = any(item.get("fullCalcOnLoad") in ("1", "true") for item in settings)

    def get_extent(self, sheet: str) -> SheetDetails:
        """Return details whose `is_too_sparse` is valid."""
        if sheet in self._parts and sheet not in self._details:
            with self._archive.open(self._parts[sheet]) as part:
                match = _DIMENSION_PATTERN.search(part.read(4096))
            row, column = _parse_reference(match[1].decode()) if match else (0, 0)
            # The declared dimension includes cells that are only formatted. A value takes at
            # most about 100 bytes.
            min_count = self._archive.getinfo(self._parts[sheet]).file_size // 100
            if SheetDetails(value_count=min_count, last_row=row, last_column=column).is_too_sparse:
                xml = self._archive.read(self._parts[sheet])
                self._details[sheet] = _scan_xlsx(xml, self._is_stale)
        return self._details.get(sheet, SheetDetails())

    def get_details(self, sheet: str) -> SheetDetails:
        """Return details whose `overrides` and `merged_ranges` are valid."""
        if sheet in self._parts and sheet not in self._details:
            xml = self._archive.read(self._parts[sheet])
            if b":f>" in xml or (
                b"</f>" in xml and (self._is_stale or _NO_RESULT_PATTERN.search(xml))
            ):
                self._details[sheet] = _scan_xlsx(xml, self._is_stale)
        return self._details.get(sheet, SheetDetails())


def _get_local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _get_attributes(element: ElementTree.Element) -> dict[str, str]:
    return {_get_local_name(key): value for key, value in element.attrib.items()}


def _parse_reference(reference: str, default: CellIndex = (0, 0)) -> CellIndex:
    if (match := _REFERENCE_PATTERN.fullmatch(reference)) is None:
        return default
    letters = reversed(match[1])
    return int(match[2]) - 1, sum((ord(x) - 64) * 26**power for power, x in enumerate(letters)) - 1


def _scan_xlsx(xml: bytes, is_stale: bool) -> SheetDetails:
    details, row = SheetDetails(), -1
    zero_results: list[CellIndex] = []
    calculated_columns = set()
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if _get_local_name(element.tag) != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            column = _parse_reference(cell.get("r", ""), (row, column + 1))[1]
            children = {_get_local_name(child.tag): child.text for child in cell}
            if children:
                details.add_values(row, column)
            if "f" not in children:
                continue
            result = children.get("v")
            if result is None and cell.get("t") not in ("str", "inlineStr"):
                details.overrides[row, column] = UNCALCULATED_FORMULA
            elif is_stale and result in (None, "0"):
                zero_results.append((row, column))
            else:
                calculated_columns.add(column)
        element.clear()
    # XlsxWriter stores 0 unless it is given the result.
    uncalculated = (index for index in zero_results if index[1] not in calculated_columns)
    details.overrides |= dict.fromkeys(uncalculated, UNCALCULATED_FORMULA)
    return details


def _scan_ods(xml: bytes) -> Iterator[tuple[str, SheetDetails]]:
    details, row = SheetDetails(), 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        tag = _get_local_name(element.tag)
        if tag == "table":
            yield _get_attributes(element).get("name", ""), details
            details, row = SheetDetails(), 0
        elif tag == "table-row":
            row_count, column = int(_get_attributes(element).get("number-rows-repeated", 1)), 0
            for cell in element:
                attributes = _get_attributes(cell)
                column_count = int(attributes.get("number-columns-repeated", 1))
                text = "".join(cell.itertext())
                if "value-type" in attributes:
                    last_index = row + row_count - 1, column + column_count - 1
                    details.add_values(*last_index, row_count * column_count)
                if attributes.get("value-type") == "error":
                    details.overrides[row, column] = text
                elif "formula" in attributes and not (len(cell) or "value" in attributes):
                    details.overrides[row, column] = UNCALCULATED_FORMULA
                end = (
                    row + int(attributes.get("number-rows-spanned", 1)) - 1,
                    column + int(attributes.get("number-columns-spanned", 1)) - 1,
                )
                if end != (row, column):
                    details.merged_ranges.append(((row, column), end))
                column += column_count
            row += row_count
            element.clear()
