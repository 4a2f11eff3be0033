"""Refuses JSON that is over the limits before parsing it, as parsed values take many times the room of their text."""

from contextlib import suppress

import numpy as np

from linecheck.data.number_columns import JsonText
from linecheck.errors import LimitError
from linecheck.limits import check_limit, current_limits

CHUNK, MOST_HOPS = 2**18, 1000


def check_json_size(body: JsonText) -> None:
    limits = current_limits()
    if len(body) <= 2 * min(limits.max_values, limits.max_rows):
        return None
    containers = _occurrences(body, b"{") + _occurrences(body, b"[")
    with suppress(LimitError):
        # A value takes two bytes at least, so most bodies are too short to need their commas counted.
        return _check(len(body) // 2, containers)
    try:
        _check(_occurrences(body, b","), containers)
    except LimitError:
        # The quick count takes in the punctuation of text cells, which only the slow one can tell apart.
        _check(*_outside_strings(body[:]))


def _check(commas: int, containers: int) -> None:
    spare = current_limits().max_columns
    check_limit("max_values", commas, "values")
    # A record or a row is a container, and a column is at least as long as the average container.
    check_limit("max_rows", containers // 2 - spare, "rows, at the least")
    check_limit("max_rows", commas // max(containers, 1) - spare, "rows, at the least")


def _occurrences(body: JsonText, character: bytes) -> int:
    """Many times faster than `bytes.count`: a rare character is hopped to, and a common one counted in bulk."""
    at = -1
    for found in range(MOST_HOPS):
        if (at := body.find(character, at + 1)) < 0:
            return found
    text = np.frombuffer(body, np.uint8)
    return sum(int(np.count_nonzero(text[at : at + CHUNK] == ord(character))) for at in range(0, len(text), CHUNK))


def _outside_strings(body: bytes) -> tuple[int, int]:
    """Count the commas and the containers."""
    text = np.frombuffer(body.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    commas, containers, starts_inside = 0, 0, False
    for start in range(0, len(text), CHUNK):
        chunk = text[start : start + CHUNK]
        is_inside = np.logical_xor.accumulate(chunk == ord('"')) ^ starts_inside
        outside, starts_inside = chunk[~is_inside], is_inside[-1]
        commas += int(np.count_nonzero(outside == ord(",")))
        containers += int(np.count_nonzero((outside == ord("{")) | (outside == ord("["))))
    return commas, containers
