"""The groups and the responses of a batch, and the model that each of them gets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linecheck.arrays import Bools, Ints
from linecheck.data.column import Category
from linecheck.data.table import Table
from linecheck.errors import InputError, ModelError
from linecheck.formula.parser import parse_expression, parse_formula
from linecheck.formula.terms import read_formula
from linecheck.models.rows import chosen_rows
from linecheck.models.specification import blaming
from linecheck.prose import count, listing, quote
from linecheck.schemas.base import Note
from linecheck.schemas.requests import ModelSpec
from linecheck.stats.groups import group_order


@dataclass(frozen=True)
class Group:
    levels: dict[str, str] | None
    rows: Ints
    changes: dict[str, Any]
    """The fields of the model that name rows or values, as they hold for these rows alone."""


class Grouping:
    """A table's rows by the levels of some columns. A group counts if `where` and `exclude_rows` leave it any row."""

    def __init__(self, table: Table, spec: ModelSpec, by: list[str]) -> None:
        self._by = {name: _levels_of(table, spec, name) for name in by}
        self._where = {name: _levels_of(table, spec, name) for name in spec.where or ()}
        self._is_chosen = _flags(chosen_rows(table, spec).rows, table.n_rows)
        self._is_excluded = _flags(spec.exclude_rows, table.n_rows) if spec.exclude_rows else None
        codes, is_placed = np.zeros(table.n_rows, np.intp), np.ones(table.n_rows, bool)
        for category in self._by.values():
            codes = np.unique(codes * (len(category.levels) + 1) + category.codes + 1, return_inverse=True)[1]
            is_placed &= ~category.missing()
        self._unplaced = int(np.count_nonzero(self._is_chosen & ~is_placed))
        self._order, self._ends = group_order(codes), np.append(0, np.cumsum(np.bincount(codes)))
        self._kept = np.unique(codes[self._is_chosen & is_placed])
        if not len(self._kept):
            raise ModelError(
                f"No row has a value of {listing(list(map(quote, by)))}, so there are no groups.",
                "/by",
                cause="too_few_rows",
            )

    def __len__(self) -> int:
        return len(self._kept)

    def __iter__(self) -> Iterator[Group]:
        for code in self._kept.tolist():
            rows = self._order[self._ends[code] : self._ends[code + 1]]
            levels = {name: category.levels[category.codes[rows[0]]] for name, category in self._by.items()}
            yield Group(levels or None, rows, self._changes(rows))

    @property
    def notes(self) -> list[Note]:
        if not self._unplaced:
            return []
        missing = listing(list(map(quote, self._by)), last="or")
        return [Note(code="rows_without_group", message=f"Left out: {count(self._unplaced, 'row')} missing {missing}.")]

    def _changes(self, rows: Ints) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        if self._is_excluded is not None:
            changes["exclude_rows"] = np.flatnonzero(self._is_excluded[rows]).tolist()
        if self._where:
            # A value that this group lacks would be refused as a misspelling.
            chosen = rows[self._is_chosen[rows]]
            changes["where"] = {
                name: list(dict.fromkeys(category.take(chosen).texts())) for name, category in self._where.items()
            }
        return changes


def _levels_of(table: Table, spec: ModelSpec, name: str) -> Category:
    is_date = (spec.column_types or {}).get(name) == "date"
    return table.column(name, "date").as_category() if is_date else table.category(name)


def _flags(rows: Ints | list[int], size: int) -> Bools:
    flags = np.zeros(size, bool)
    flags[rows] = True
    return flags


def columns_named(table: Table, names: str | list[str] | None, pointer: str) -> list[str]:
    found = [table.find(name) or name for name in ([names] if isinstance(names, str) else names or ())]
    seen = set()
    for name in found:
        table.require(name, pointer)
        if name in seen:
            raise InputError(f"{pointer[1:]} names {quote(name)} twice.", pointer)
        seen.add(name)
    return found


def response_named(table: Table, spec: ModelSpec) -> str | None:
    """The first name in the model's response. It need not be a column, as others will take its place."""
    name = spec.response
    if spec.formula is not None:
        with blaming("/model/formula"):
            name = next((name.name for name in parse_formula(spec.formula)[0].names()), None)
    return name and (table.find(name) or name)


def with_response(table: Table, spec: ModelSpec, stand_in: str | None, response: str, dot: list[str]) -> ModelSpec:
    """Puts one column in the place of another throughout: log(y) ~ lag(y) becomes log(z) ~ lag(z)."""

    def renamed(name: str) -> str:
        return response if (table.find(name) or name) == stand_in else name

    changes: dict[str, Any] = {}
    if spec.formula is None:
        changes["response"] = response
    else:
        with blaming("/model/formula"):
            changes["formula"] = read_formula(spec.formula, dot, renamed).text
    for field in ("subset", "weights"):
        if (text := getattr(spec, field)) is not None and not table.find(text):
            with blaming(f"/model/{field}"):
                changes[field] = parse_expression(text, renamed).text
    for field in ("column_types", "reference_levels"):
        if by_column := getattr(spec, field):
            changes[field] = {renamed(name): value for name, value in by_column.items()}
    return spec.model_copy(update=changes)
