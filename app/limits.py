"""Refusals that name the limit passed."""

from app.errors import LimitError
from app.settings import get_settings


def check_limit(setting: str, found: int, what: str, pointer: str = "", way_out: str = "Send less.") -> None:
    if found > (limit := getattr(get_settings(), setting)):
        raise LimitError(
            f"Too many {what}: {found:,}, where the limit is {limit:,} (LINECHECK_{setting.upper()}). {way_out}",
            pointer,
        )


def check_answer_size(size: int) -> None:
    way_out = "Lower max_points, or ask for fewer plots, observations or new rows."
    check_limit("max_answer_bytes", size, "bytes in the answer", "/options", way_out)
