"""Measures a zipped workbook before it is read.

The reader lays a sheet out as one rectangle and copies a text into every cell that uses it, so a few kilobytes can
take gigabytes. The size that a sheet declares is no guide: it may be absent, or count cells that only have a colour.
"""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from string import ascii_uppercase, digits
from xml.etree import ElementTree
from xml.parsers import expat

from linecheck.limits import check_limit

# What the reader takes for each cell of the rectangle, filled or not.
CELL_BYTES = 32
WINDOW_BYTES = 1_000_000
# These meet every cell, so each tries the usual spelling first, and none reads a tag twice.
_CELL = rb"<(?:c|\w{1,20}+:c)"
_ADDRESS = rb"""(?>\s(?:[^<>]*?\s)??r\s*=\s*["']([A-Za-z]{1,7}\d{1,10}))"""
FILLED_CELL = re.compile(_CELL + _ADDRESS + rb"[^<>]*+(?<!/)>(?!\s*</)")
UNPLACED_CELL = re.compile(_CELL + rb"(?! r=)(?=[\s/>])(?![^<>]*?\sr\s*=)")
ROW = re.compile(rb"""<(?:\w{1,20}:)?row\b(?:[^<>]*?\sr\s*=\s*["'](\d{1,10}))?""")
SHARED_TEXT = re.compile(rb"<(?:\w{1,20}:)?si[\s/>]")
SHARED_TEXT_USE = re.compile(rb"""t(?<=\st)\s*=\s*["']s["'][^<>]*+(?:>\s*<(?:v|\w{1,20}:v)>(\d{1,10}))?""")


def check_workbook(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_limit("max_workbook_bytes", size, "bytes in the unzipped workbook", "/file", "Save it as CSV or Parquet.")
        # All the sheets of an OpenDocument file are read as it is opened.
        if "content.xml" in archive.namelist():
            sheets = _OpenDocumentSize()
            sheets.measure(archive.read("content.xml"))
            _check_size(sheets.cells, sheets.text_bytes, "Delete cells that lie far from the tables")


def check_sheet(content: bytes, name: str) -> None:
    """Measures one sheet of an xlsx file, by the cells that hold something."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {member.lower(): member for member in archive.namelist()}
        if "xl/workbook.xml" not in members:
            return
        sheet = archive.read(members[_sheet_path(archive, members, name).lower()])
        shared = archive.read(members["xl/sharedstrings.xml"]) if "xl/sharedstrings.xml" in members else b""
    height, width = _extent(sheet)
    way_out = f"Delete stray cells, which reach row {height:,} and column {_letters(width)}"
    _check_size(height * width, _shared_text_bytes(sheet, shared), way_out)


def _check_size(cells: int, text_bytes: int, way_out: str) -> None:
    way_out += ", or save the sheet as CSV."
    check_limit("max_values", cells, "cells, counting empty ones", "/file", way_out)
    check_limit("max_workbook_bytes", cells * CELL_BYTES, "bytes once the cells are laid out", "/file", way_out)
    check_limit("max_workbook_bytes", text_bytes, "bytes of text in the cells", "/file", "Delete the long texts.")


def _sheet_path(archive: zipfile.ZipFile, members: dict[str, str], name: str) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(members[part]))
        for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    sheets = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}
    link = next((value for key, value in sheets[name].items() if key.endswith("}id")), None)
    target = {each.get("Id"): each.get("Target", "") for each in links}[link].lstrip("/")
    return posixpath.normpath(target if target.startswith("xl/") else f"xl/{target}")


def _find_all(pattern: re.Pattern[bytes], xml: bytes) -> Iterator[list[bytes]]:
    """The matches, some rows at a time, so that they never take much memory."""
    start = 0
    while start < len(xml):
        end = xml.find(b"row>", start + WINDOW_BYTES, start + 2 * WINDOW_BYTES)
        end = end if end >= 0 else xml.find(b"<", start + WINDOW_BYTES)
        end = end if end >= 0 else len(xml)
        yield pattern.findall(xml, start, end)
        start = end


def _extent(sheet: bytes) -> tuple[int, int]:
    """The last row and the last column that hold anything."""
    height = width = 0
    for cells in filter(None, _find_all(FILLED_CELL, sheet)):
        addresses = b" ".join(cells).upper()
        letters, rows = (set(addresses.translate(None, other.encode()).split()) for other in (digits, ascii_uppercase))
        height, width = max(height, *map(int, rows)), max(width, *map(_column_number, letters))
    if UNPLACED_CELL.search(sheet):
        # Some programs give no addresses, and each cell follows the one before.
        row = start = longest = 0
        for match in ROW.finditer(sheet):
            row = int(match[1] or row + 1)
            height, longest = max(height, row), max(longest, len(UNPLACED_CELL.findall(sheet, start, match.start())))
            start = match.start()
        width += max(longest, len(UNPLACED_CELL.findall(sheet, start)))
    return height, width


def _shared_text_bytes(sheet: bytes, shared: bytes) -> int:
    starts = [*(match.start() for match in SHARED_TEXT.finditer(shared)), len(shared)]
    total = 0
    for uses in _find_all(SHARED_TEXT_USE, sheet):
        for use, times in Counter(uses).items():
            if use and (index := int(use)) + 1 < len(starts):
                total += times * (starts[index + 1] - starts[index])
    return total


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


class _OpenDocumentSize:
    """Adds up the sheets of an ods file, in which one element can stand for any number of equal rows or cells."""

    def __init__(self) -> None:
        self.cells = self.text_bytes = 0
        self._row = self._column = self._height = self._width = 0
        self._row_repeats = self._repeats = 1

    def measure(self, xml: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        parser.Parse(xml, True)
        self._start("table:table", {})

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.cells += self._height * self._width
            self._row = self._height = self._width = 0
        elif tag == "table:table-row":
            self._row_repeats = int(attributes.get("table:number-rows-repeated", 1))
            self._row, self._column = self._row + self._row_repeats, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns = int(attributes.get("table:number-columns-repeated", 1))
            self._column, self._repeats = self._column + columns, columns * self._row_repeats
            if any(name.startswith("office:") for name in attributes):
                self._height, self._width = self._row, max(self._width, self._column)
                self._text(attributes.get("office:string-value", ""))
        elif tag == "text:s":
            self.text_bytes += int(attributes.get("text:c", 1)) * self._repeats

    def _text(self, text: str) -> None:
        self.text_bytes += len(text) * self._repeats
