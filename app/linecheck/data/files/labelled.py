"""An SPSS or Stata file → a table, with its value labels and its codes for missing values."""

import io
import re
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from linecheck.data.arrow import column_content
from linecheck.data.cells import cell_text
from linecheck.data.column import Category, Numeric
from linecheck.data.content import CellSource, Content, Typed
from linecheck.data.table import Table, check_size
from linecheck.errors import DataError
from linecheck.limits import check_limit, current_limits
from linecheck.prose import listing, quote
from linecheck.schemas.base import Note

Format = Literal["spss", "stata"]
SIGNATURES: dict[Format, re.Pattern[bytes]] = {
    "spss": re.compile(rb"\$FL[23]@"),
    # Before Stata 13 a file opened with its version, its byte order and a 1.
    "stata": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
}
TITLES: dict[Format, str] = {"spss": "SPSS", "stata": "Stata"}
# Both formats are stored by row, so a pass costs about as much for one column as for a block of this many values.
BLOCK_VALUES = 2_000_000


def format_of(content: bytes) -> Format | None:
    return next((kind for kind, signature in SIGNATURES.items() if signature.match(content)), None)


def table(content: bytes, kind: Format) -> Table:
    file = _File(content, kind)
    columns: dict[str, CellSource] = {name: partial(file.column, name) for name in file.names}
    return Table(columns, "/file", np.arange(file.n_rows) + 1)


class _File:
    def __init__(self, content: bytes, kind: Format) -> None:
        self.content, self.kind = content, kind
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
            raise DataError(f"The {TITLES[kind]} file has no rows.", "/file")
        check_size(self.n_rows, len(self.names), "/file")
        check_limit("max_values", self.n_rows * len(self.names), "values", "/file")
        size = self.n_rows * sum(self.about.variable_storage_width.values())
        check_limit("max_body_bytes", size, "bytes in the uncompressed file", "/file")
        self._block: dict[str, list[Any]] = {}

    def column(self, name: str) -> Content:
        values, labels = self._values(name), self.about.variable_value_labels.get(name, {})
        if self.about.readstat_variable_types[name] == "string":
            return [labels.get(value, value) for value in values]
        column = pa.chunked_array(
            [values], pa.float32() if self.about.readstat_variable_types[name] == "float" else None
        )
        content = column_content(pa.field(name, column.type), column)
        if isinstance(content, Typed) and isinstance(content.column, Numeric):
            return _with_labels(name, content.column, labels, self._missing_code_notes(name))
        return content

    def _values(self, name: str) -> list[Any]:
        if self._is_long_text(name):
            # Rows can share one such text, which may be as long as the file, and each gets its own copy when read.
            way_out = f"In Stata, recast {quote(name)} from strL to a fixed width."
            check_limit("max_body_bytes", self.n_rows * len(self.content), "possible bytes of text", "/file", way_out)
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
            return read(io.BytesIO(self.content), output_format="dict", **settings)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
            raise self._damaged() from None

    def _damaged(self) -> DataError:
        return DataError(f"The {TITLES[self.kind]} file is damaged or cut short. Save it again, or as CSV.", "/file")


def _with_labels(name: str, numbers: Numeric, labels: Mapping[Any, str], notes: list[Note]) -> Typed:
    """A category if every value has a label. If only some have, as the ends of a scale often do, numbers."""
    values = np.unique(numbers.values[~numbers.missing()]).tolist()
    labelled = [value for value in values if labels.get(value, "").strip()]
    if not labelled:
        return Typed(numbers, notes=notes)
    codes = np.where(numbers.missing(), -1, np.searchsorted(values, numbers.values))
    levels = [labels.get(value, "").strip() or cell_text(value) for value in values]
    category = Category(codes, levels).renamed(levels)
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
