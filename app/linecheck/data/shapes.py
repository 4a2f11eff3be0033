"""The JSON shapes of a table: columns, records, and the two that pandas writes."""

from collections import Counter
from functools import partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from linecheck.data.content import CellSource
from linecheck.data.table import ROW_NAMES, Table, check_size
from linecheck.errors import DataError
from linecheck.prose import count, quote, row_name


def table_from_json(data: Any, pointer: str = "/data") -> Table:
    """Takes ownership of `data`: columns are moved out of it, so that each is freed once typed."""
    if isinstance(data, Table):
        return data
    columns: dict[str, CellSource]
    if isinstance(data, list):
        columns = _from_records(data, pointer)
    elif not isinstance(data, dict):
        columns = {}
    elif _is_split(data):
        columns = _from_split(data["columns"], data["data"], pointer)
        if columns and "index" in data:
            columns.setdefault(ROW_NAMES, data["index"])
    elif all(isinstance(cells, dict) for cells in data.values()):
        index = list(dict.fromkeys(chain.from_iterable(data.values())))
        columns = {name: partial(_by_index, cells, index) for name, cells in data.items()}
        if columns:
            columns.setdefault(ROW_NAMES, index)
    else:
        columns = dict(data)
        data.clear()
    if not columns:
        raise DataError(
            f'{pointer[1:]} holds no table. Send columns, {{"x": [1, 2], "y": [3, 4]}}, '
            'or records, [{"x": 1, "y": 3}, {"x": 2, "y": 4}].',
            pointer,
            cause="malformed_table",
        )
    return Table(columns, pointer)


def _is_split(data: dict[str, Any]) -> bool:
    return (
        data.keys() - {"index"} == {"columns", "data"}
        and isinstance(data["columns"], list)
        and isinstance(data["data"], list)
        and all(isinstance(row, list) for row in data["data"][:1])
    )


def _from_records(records: list[Any], pointer: str) -> dict[str, CellSource]:
    check_size(rows=len(records), pointer=pointer)
    if set(map(type, records)) - {dict}:
        row = next(i for i, record in enumerate(records) if not isinstance(record, dict))
        raise DataError(
            f'The record at {row_name(row)} is not an object. Write each as {{"x": 1, "y": 3}}.',
            f"{pointer}/{row}",
            cause="malformed_table",
        )
    names = list(records[0]) if records else []
    if set().union(*records).difference(names):
        names = list(dict.fromkeys(chain.from_iterable(records)))
    return {name: partial(_by_key, records, name) for name in names}


def _from_split(header: list[Any], rows: list[Any], pointer: str) -> dict[str, CellSource]:
    check_size(rows=len(rows), columns=len(header), pointer=pointer)
    if set(map(type, rows)) - {list} or set(map(len, rows)) - {len(header)}:
        row = next(i for i, cells in enumerate(rows) if not isinstance(cells, list) or len(cells) != len(header))
        raise DataError(
            f"The row at {row_name(row)} must be a list of {count(len(header), 'value')}, one for each column.",
            f"{pointer}/data/{row}",
            cause="malformed_table",
        )
    sources: list[CellSource] = [partial(_by_position, rows, position) for position in range(len(header))]
    return by_name([str(name) for name in header], sources, pointer)


def by_name(names: list[str], sources: list[CellSource], pointer: str) -> dict[str, CellSource]:
    """A name that is repeated is refused when it is used."""
    uses = Counter(names)
    return {
        name: source if uses[name] == 1 else partial(_refuse_repeated, name, pointer)
        for name, source in zip(names, sources, strict=True)
    }


def _by_index(cells: dict[str, Any], index: list[str]) -> list[Any]:
    return list(map(cells.get, index))


def _by_key(records: list[dict[str, Any]], name: str) -> list[Any]:
    return list(map(dict.get, records, repeat(name)))


def _by_position(rows: list[list[Any]], position: int) -> list[Any]:
    return list(map(itemgetter(position), rows))


def _refuse_repeated(name: str, pointer: str) -> list[Any]:
    raise DataError(
        f"More than one column is named {quote(name)}. Rename all but one.", pointer, cause="malformed_table"
    )
