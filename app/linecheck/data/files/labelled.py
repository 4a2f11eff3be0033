"""An SPSS or Stata file → a table, with its value labels and its codes for missing values."""

import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from linecheck.data.arrow import column_content
from linecheck.data.cells import cell_text
from linecheck.data.collation import alphabetical
from linecheck.data.column import Category, Numeric
from linecheck.data.content import CellSource, Content, Typed
from linecheck.data.files.labelled_dates import Format, as_dates, moments, periods
from linecheck.data.table import Table, check_size
from linecheck.errors import DataError
from linecheck.limits import check_limit, current_limits
from linecheck.prose import listing, quote
from linecheck.schemas.base import Note
from linecheck.schemas.files import FileReading

SIGNATURES: dict[Format, re.Pattern[bytes]] = {
    "spss": re.compile(rb"\$FL[23]@"),
    # Before Stata 13 a file opened with its version, its byte order and a 1.
    "stata": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
}
TITLES: dict[Format, str] = {"spss": "SPSS", "stata": "Stata"}
# Both formats are stored by row, so a pass costs about as much for one column as for a block of this many values.
BLOCK_VALUES = 2_000_000
# Where an SPSS header holds its layout code, 2 or 3, which shows the byte order, and the place of the weight.
SPSS_LAYOUT, SPSS_WEIGHT = slice(64, 68), slice(76, 80)


def format_of(content: bytes) -> Format | None:
    return next((kind for kind, signature in SIGNATURES.items() if signature.match(content)), None)


def read(content: bytes, kind: Format, encoding: str | None) -> tuple[Table, FileReading]:
    file, reading = _File(content, kind, encoding), FileReading(format=kind, encoding=encoding)
    if weight := file.active_weight():
        reading.notes.append(
            f"SPSS weights the cases by {quote(weight)}. A model here is weighted only if it names its weights: for "
            "SPSS's results, declare that column as frequency weights; for a survey, as sampling weights."
        )
    columns: dict[str, CellSource] = {name: partial(file.column, name) for name in file.names}
    return Table(columns, "/file", np.arange(file.n_rows) + 1), reading


class _File:
    def __init__(self, content: bytes, kind: Format, encoding: str | None) -> None:
        self.content, self.kind, self.encoding = content, kind, encoding
        # Stata keeps its labels last, and the data alone would be read without complaint.
        if content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-1000:]:
            raise self._damaged()
        self.about = self._read(metadataonly=True, user_missing=True)[1]
        self.names: list[str] = self.about.column_names
        self.n_rows = self.about.number_rows
        if self.names and self.n_rows is None:  # SPSS may leave the count out.
            most = current_limits().max_rows + 1
            self.n_rows = len(self._read(usecols=self.names[:1], row_limit=most)[0][self.names[0]])
        if not self.names or self.n_rows <= 0:
            raise DataError(f"The {TITLES[kind]} file has no rows.", "/file", cause="malformed_table")
        check_size(self.n_rows, len(self.names), "/file")
        check_limit("max_values", self.n_rows * len(self.names), "values", "/file")
        size = self.n_rows * sum(self.about.variable_storage_width.values())
        check_limit("max_body_bytes", size, "bytes in the uncompressed file", "/file")
        self._block: dict[str, list[Any]] = {}

    def column(self, name: str) -> Content:
        values, labels = self._values(name), self.about.variable_value_labels.get(name, {})
        stored, display = self.about.readstat_variable_types[name], self.about.original_variable_types[name] or ""
        if stored == "string":
            return _labelled_text(values, labels) if labels else values
        notes = self._missing_code_notes(name)
        if to_days := moments(self.kind, display):
            return Typed(as_dates(name, np.array(values, float), to_days), notes=notes)
        column = pa.chunked_array([values], pa.float32() if stored == "float" else None)
        content = column_content(pa.field(name, column.type), column)
        if not (isinstance(content, Typed) and isinstance(numbers := content.column, Numeric)):
            return content
        if to_days := periods(display):
            return Typed(numbers, notes=notes, first_days=partial(as_dates, name, numbers.values, to_days))
        return _with_labels(name, numbers, labels, notes)

    def active_weight(self) -> str | None:
        """SPSS's header gives its place in a row, counted from 1 in slots of 8 bytes."""
        if self.kind != "spss":
            return None
        order: Literal["little", "big"] = "little" if self.content[SPSS_LAYOUT][0] else "big"
        wanted, slot = int.from_bytes(self.content[SPSS_WEIGHT], order), 1
        for name in self.names:
            if slot == wanted:
                return name
            # Text of over 255 bytes is stored in pieces, each of which takes 256 bytes to hold 252.
            width = self.about.variable_storage_width[name]
            pieces = (width - 1) // 252 if width > 256 else 0
            slot += 32 * pieces + -(-(width - 252 * pieces) // 8)
        return None

    def _values(self, name: str) -> list[Any]:
        if self._is_long_text(name):
            # Rows can share one such text, and each gets its own copy when read.
            texts = np.frombuffer(self.content, np.uint8, offset=max(self.content.find(b"<strls>"), 0))
            longest = int(np.diff(np.flatnonzero(texts == 0), prepend=0, append=len(texts)).max())
            way_out = f"In Stata, recast {quote(name)} from strL to a fixed width."
            check_limit("max_body_bytes", self.n_rows * longest, "possible bytes of text", "/file", way_out)
            return self._columns([name])[name]
        if name not in self._block:
            width = max(BLOCK_VALUES // self.n_rows, 1)
            start = self.names.index(name) // width * width
            self._block = self._columns([n for n in self.names[start : start + width] if not self._is_long_text(n)])
        return self._block[name]

    def _is_long_text(self, name: str) -> bool:
        return self.about.readstat_variable_types[name] == "string" and not self.about.variable_storage_width[name]

    def _columns(self, names: list[str]) -> dict[str, list[Any]]:
        columns = self._read(usecols=names, row_limit=self.n_rows)[0]
        if any(len(columns.get(name, ())) != self.n_rows for name in names):
            raise self._damaged()
        return {name: list(columns[name]) for name in names}

    def _missing_code_notes(self, name: str) -> list[Note]:
        codes = [
            " to ".join(dict.fromkeys(map(cell_text, (codes["lo"], codes["hi"]))))
            for codes in self.about.missing_ranges.get(name, ())
        ]
        message = f"In column {quote(name)}, the file declares {listing(codes)} to mean missing."
        return [Note(code="gap_marks", message=message)] if codes else []

    def _read(self, **settings: Any) -> tuple[Any, Any]:
        import pyreadstat  # Only these files need it.

        read: Any = pyreadstat.read_sav if self.kind == "spss" else pyreadstat.read_dta
        try:
            # Its own conversion knows few date formats, and fails a whole file on one date that is out of range.
            settings |= {"encoding": self.encoding, "disable_datetime_conversion": True}
            return read(io.BytesIO(self.content), output_format="dict", **settings)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
            raise self._damaged() from None

    def _damaged(self) -> DataError:
        fault = f"damaged, cut short or not in {self.encoding}" if self.encoding else "damaged or cut short"
        return DataError(
            f"The {TITLES[self.kind]} file is {fault}. Save it again, or as CSV.", "/file", cause="unreadable_file"
        )


def _with_labels(name: str, numbers: Numeric, labels: Mapping[Any, str], notes: list[Note]) -> Typed:
    """A category if every value has a label. If only some have, as the ends of a scale often do, numbers."""
    values = np.unique(numbers.values[~numbers.missing()]).tolist()
    labelled = [value for value in values if labels.get(value, "").strip()]
    if not labelled:
        return Typed(numbers, notes=notes)
    codes = np.where(numbers.missing(), -1, np.searchsorted(values, numbers.values))
    category = Category(codes, _levels(values, labels))
    examples = listing([f"{cell_text(value)} is {quote(labels[value])}" for value in labelled], 3)
    is_category = len(labelled) == len(values)
    extent, kind, other_kind = (
        ("every value", "category", "number") if is_category else ("only some values", "number", "category")
    )
    message = (
        f"Column {quote(name)} has a label for {extent} ({examples}), so it is a {kind} unless it is "
        f"declared a {other_kind}."
    )
    notes = [*notes, Note(code="value_labels", message=message)]
    return Typed(category, numbers, notes) if is_category else Typed(numbers, category, notes)


def _labelled_text(values: list[str], labels: Mapping[Any, str]) -> Category:
    """The levels are in the order of their codes, as those of labelled numbers are."""
    written = Category(np.arange(len(values)), [(value or "").strip() for value in values])
    codes = sorted(set(written.levels) - {""}, key=alphabetical)
    return Category(written.recoded(codes).codes, _levels(codes, labels))


def _levels(codes: Sequence[Any], labels: Mapping[Any, str]) -> list[str]:
    """Codes that share a label, as two towns of one name do, stay two levels."""
    names = [labels.get(code, "").strip() or cell_text(code) for code in codes]
    uses = Counter(names)
    return [f"{name} ({cell_text(code)})" if uses[name] > 1 else name for name, code in zip(names, codes, strict=True)]
