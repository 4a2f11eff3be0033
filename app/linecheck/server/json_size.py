"""Refuses JSON that is over the limits before parsing it, as parsed values take many times the room of their text."""

from contextlib import suppress

import numpy as np

from linecheck.data.number_columns import occurrences
from linecheck.errors import LimitError
from linecheck.limits import check_limit, current_limits

CHUNK = 2**20


def check_json_size(body: bytes) -> None:
    limits = current_limits()
    if len(body) <= 2 * min(limits.max_values, limits.max_rows):
        return None
    containers = occurrences(body, b"{") + occurrences(body, b"[")
    with suppress(LimitError):
        # A value takes two bytes at least, so most bodies are too short to need their commas counted.
        return _check(len(body) // 2, containers)
    try:
        _check(occurrences(body, b","), containers)
    except LimitError:
        # The quick count takes in the punctuation of text cells, which only the slow one can tell apart.
        _check(*_outside_strings(body))


def _check(commas: int, containers: int) -> None:
    spare = current_limits().max_columns
    check_limit("max_values", commas, "values")
    # A record or a row is a container, and a column is at least as long as the average container.
    check_limit("max_rows", containers // 2 - spare, "rows, at the least")
    check_limit("max_rows", commas // max(containers, 1) - spare, "rows, at the least")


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
