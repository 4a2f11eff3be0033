"""A Parquet file → a table whose columns are each read when first used."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linecheck.data.arrow import is_text, lazy_table
from linecheck.data.table import Table, check_size
from linecheck.errors import DataError
from linecheck.limits import check_limit
from linecheck.prose import quote

BATCH_BYTES = 2**26
MOST_BATCH_ROWS = 2**16
# Arrow cannot read these encodings of text as a dictionary.
DELTA_ENCODINGS = frozenset({"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"})


def table(content: bytes) -> Table:
    with _undamaged():
        file = _File(content)
    return lazy_table(file.schema, file.n_rows, file.column, "/file", np.arange(file.n_rows) + 1)


class _File:
    """A few kilobytes can stand for gigabytes of repeated text, so text is measured before it is spelt out."""

    def __init__(self, content: bytes) -> None:
        self.content, self.text_bytes = content, 0
        file = pq.ParquetFile(pa.BufferReader(content))
        self.schema, self.metadata, self.n_rows = file.schema_arrow, file.metadata, file.metadata.num_rows
        self.groups = [self.metadata.row_group(i) for i in range(self.metadata.num_row_groups)]
        if self.n_rows != sum(group.num_rows for group in self.groups):
            raise pa.ArrowInvalid("The row groups do not add up.")
        self.leaves = {file.schema.column(i).path: i for i in range(self.metadata.num_columns)}
        check_size(self.n_rows, len(self.schema), "/file")
        check_limit("max_values", self.n_rows * len(self.schema), "values", "/file")
        size = sum(group.total_byte_size for group in self.groups)
        check_limit("max_body_bytes", size, "bytes in the uncompressed file", "/file")

    def column(self, position: int) -> pa.ChunkedArray:
        field = self.schema.field(position)
        with _undamaged():
            leaf = self.leaves[field.name]
            stored = self.metadata.schema.column(leaf)
            if stored.physical_type == "BYTE_ARRAY" and not pa.types.is_decimal(field.type):
                column = self._text(field.name, leaf)
            else:
                self._count_text(field.name, self.n_rows * stored.length)
                column = self._opened().read([field.name], use_threads=False)[field.name]
            column.validate(full=True)
            if len(column) != self.n_rows:
                raise pa.ArrowInvalid("The column is cut short.")
            return column

    def _text(self, name: str, leaf: int) -> pa.ChunkedArray:
        stored = [group.column(leaf) for group in self.groups]
        if not any(DELTA_ENCODINGS.intersection(chunk.encodings) for chunk in stored):
            column = self._opened(read_dictionary=[name]).read([name], use_threads=False)[name]
            self._count_text(name, sum(map(_spelt_out_size, column.chunks)))
            return column
        # No value is longer than the chunk that holds it, which bounds a batch.
        longest = max(chunk.total_uncompressed_size for chunk in stored)
        rows = min(max(BATCH_BYTES // max(longest, 1), 1), MOST_BATCH_ROWS)
        chunks = []
        for batch in self._opened().iter_batches(rows, columns=[name], use_threads=False):
            self._count_text(name, _spelt_out_size(batch[name]))
            chunks.append(batch[name].dictionary_encode() if is_text(batch[name].type) else batch[name])
        return pa.chunked_array(chunks)

    def _count_text(self, name: str, size: int) -> None:
        self.text_bytes += size
        way_out = f"Shorten the text in column {quote(name)}, or leave it out."
        check_limit("max_body_bytes", self.text_bytes, "bytes of text in the file", "/file", way_out)

    def _opened(self, **settings: Any) -> pq.ParquetFile:
        return pq.ParquetFile(pa.BufferReader(self.content), metadata=self.metadata, **settings)


def _spelt_out_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return chunk.nbytes
    lengths = pc.binary_length(chunk.dictionary.cast(pa.large_binary()))
    return pc.sum(lengths.take(chunk.indices), min_count=0).as_py()


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeError, KeyError):
        raise DataError("The Parquet file is damaged or cut short.", "/file", cause="unreadable_file") from None
