"""How much one piece of work may take, and refusals that name the limit passed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pydantic import BaseModel, ConfigDict, PositiveInt

from linecheck.errors import LimitError


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True)

    max_body_bytes: PositiveInt = 400_000_000
    max_answer_bytes: PositiveInt = 300_000_000
    max_values: PositiveInt = 30_000_000
    max_rows: PositiveInt = 2_000_000
    max_columns: PositiveInt = 2_000
    max_design_cells: PositiveInt = 50_000_000
    max_coefficients: PositiveInt = 1_000
    max_levels: PositiveInt = 500
    max_models: PositiveInt = 20_000
    max_formula_length: PositiveInt = 20_000
    max_workbook_bytes: PositiveInt = 200_000_000

    def name_of(self, setting: str) -> str:
        """Return a limit's name as whoever set it would write it."""
        return setting


DEFAULT_LIMITS = Limits()
_in_force = ContextVar("limits", default=DEFAULT_LIMITS)


def current_limits() -> Limits:
    return _in_force.get()


@contextmanager
def limited_to(limits: Limits) -> Iterator[None]:
    """Whoever calls the core says what its limits are, so that the core reads no environment."""
    token = _in_force.set(limits)
    try:
        yield
    finally:
        _in_force.reset(token)


def limit_name(setting: str) -> str:
    """Name a limit for a message: an environment variable in the server, a keyword in the library."""
    return current_limits().name_of(setting)


def check_limit(setting: str, found: int, what: str, pointer: str = "", way_out: str = "Use less data.") -> None:
    if found > (limit := getattr(current_limits(), setting)):
        passed = f"Too many {what}: {found:,}, where the limit is {limit:,} ({limit_name(setting)})."
        raise LimitError(f"{passed} {way_out}", pointer)


def check_answer_size(size: int) -> None:
    way_out = "Lower max_points, or ask for fewer plots, observations or new rows."
    check_limit("max_answer_bytes", size, "bytes in the answer", "/options", way_out)
