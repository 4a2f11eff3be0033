"""Long JSON columns of numbers, parsed straight into arrays: three times faster than through Python floats.

Each is cut out of the body, and a token is left in its place. The general parser reads the little that remains, so it
alone decides what is valid JSON and what each column is called.
"""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from mmap import mmap
from typing import Any

import numpy as np

from linecheck.arrays import Floats

# simdjson has no wheels for the newest Pythons, where every body takes the general parser.
simdjson: Any = import_module("simdjson") if find_spec("simdjson") else None

JsonText = bytes | mmap

WORTH_IT_FROM_BYTES, LOOK_BACK_BYTES = 500, 64
# A body with more arrays than this holds rows, not columns.
MOST_ARRAYS = 2000
# The parser's own records take four times the room of the text, so it is given pieces that stay in the cache.
PIECE_BYTES = 2**17
# Beyond this a float could round an identifier.
EXACT_BELOW = 1e15


@dataclass(frozen=True)
class _Cut:
    start: int
    end: int
    numbers: Floats


def parse(body: JsonText, parse_rest: Callable[[bytes], Any]) -> Any:
    """Returns what `parse_rest` would make of the whole body, with arrays for the long numeric columns of `data`."""
    # No caller can guess a token, so one that comes back as a column was not cut out of a string or a nested value.
    secret = secrets.token_hex(8)
    cuts = {f"{secret}-{cut.start}": cut for cut in _cuts(body)} if simdjson else {}
    while cuts:
        try:
            document = parse_rest(_with_tokens(body, cuts))
            data = document["data"]
            tokens = {name: value for name, value in data.items() if isinstance(value, str) and value in cuts}
        except (ValueError, KeyError, TypeError, AttributeError):
            break
        # pandas' split shape lists the columns' names here, and they may be numbers.
        tokens.pop("columns", None)
        if len(tokens) == len(cuts):
            data.update({name: cuts[token].numbers for name, token in tokens.items()})
            return document
        cuts = {token: cuts[token] for token in tokens.values()}
    return parse_rest(body[:])


def _cuts(body: JsonText) -> Iterator[_Cut]:
    parser, end = simdjson.Parser(), 0
    for _ in range(MOST_ARRAYS):
        start = body.find(b"[", end)
        if start < 0 or not (end := body.find(b"]", start) + 1):
            return
        # A column follows its name. To cut out rows would only mean parsing the whole body twice.
        is_named = body[max(start - LOOK_BACK_BYTES, 0) : start].rstrip().endswith(b":")
        is_long_column = is_named and end - start >= WORTH_IT_FROM_BYTES
        if is_long_column and (numbers := _numbers(parser, body, start + 1, end - 1)) is not None:
            yield _Cut(start, end, numbers)


def _numbers(parser: Any, body: JsonText, start: int, end: int) -> Floats | None:
    """Returns None unless the text is all numbers, with commas between them."""
    pieces = []
    while start <= end:
        comma = body.find(b",", start + PIECE_BYTES, end)
        stop = end if comma < 0 else comma
        text = b"".join((b"[", memoryview(body)[start:stop], b"]"))
        try:
            piece = np.frombuffer(parser.parse(text).as_buffer(of_type="d"))
        except (ValueError, RuntimeError, TypeError):
            return None
        if not len(piece) or np.abs(piece).max() >= EXACT_BELOW:
            return None
        pieces.append(piece)
        start = stop + 1
    return np.concatenate(pieces)


def _with_tokens(body: JsonText, cuts: dict[str, _Cut]) -> bytes:
    parts, end = [], 0
    for token, cut in cuts.items():
        parts += [body[end : cut.start], f'"{token}"'.encode()]
        end = cut.end
    return b"".join([*parts, body[end:]])
