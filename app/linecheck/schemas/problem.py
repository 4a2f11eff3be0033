"""Errors, as RFC 9457 problems."""

from dataclasses import dataclass, field
from typing import Annotated

from linecheck import errors
from linecheck.codes import Cause, ErrorCode, meanings
from linecheck.errors import (
    InputError,
    ServerError,
)
from linecheck.prose import shorten
from linecheck.schemas.base import Action, AnswerPart, described_as

MOST_FAULTS, MOST_SHEETS = 10, 50
# Keeps an error under 4 kB whatever the script of the names it quotes.
DETAIL_LENGTH, ALL_FAULTS_BYTES = 600, 1500


@dataclass(kw_only=True)
class Fault(AnswerPart):
    """One fault in the request."""

    pointer: str
    """A JSON pointer to the field at fault; for an upload, to the form field."""
    detail: str
    """What is wrong with it."""


@dataclass(kw_only=True)
class Problem(AnswerPart):
    """Why a request could not be answered. A violated assumption is never a problem: that is a 200."""

    type: str
    """A URI for the kind of problem."""
    title: str
    """The kind of problem, in words."""
    status: int
    """The HTTP status."""
    detail: str
    """The cause and the way out."""
    code: Annotated[ErrorCode, described_as(str)]
    """A stable name for the kind."""
    cause: Annotated[Cause | None, described_as(str | None)] = None
    """Which of that kind's causes it is; null where only `detail` tells."""
    errors: list[Fault]
    """The fields at fault, ten at most."""
    actions: list[Action] = field(default_factory=list)
    """The fields to set, where the way out is a setting. `detail` ends by naming them; `errors` does not."""
    sheets: list[str] | None = None
    """Every sheet of the workbook, when one could not be read."""


STATUSES: dict[ErrorCode, int] = {
    "unreadable_body": 400,
    "unauthorized": 401,
    "not_found": 404,
    "method_not_allowed": 405,
    "limit_exceeded": 413,
    "out_of_memory": 413,
    "unsupported_media_type": 415,
    "invalid_request": 422,
    "invalid_data": 422,
    "invalid_model": 422,
    # Only logs and metrics see this one. The number is nginx's.
    "hung_up": 499,
    "internal_error": 500,
    "not_installed": 501,
    "busy": 503,
    "worker_lost": 503,
    "deadline_exceeded": 504,
}
CODES: dict[type, ErrorCode] = {
    errors.UnreadableBody: "unreadable_body",
    errors.Unauthorized: "unauthorized",
    errors.LimitError: "limit_exceeded",
    errors.OutOfMemory: "out_of_memory",
    errors.UnsupportedMedia: "unsupported_media_type",
    errors.InputError: "invalid_request",
    errors.DataError: "invalid_data",
    errors.ModelError: "invalid_model",
    errors.HungUp: "hung_up",
    errors.Failure: "internal_error",
    errors.NotInstalled: "not_installed",
    errors.Busy: "busy",
    errors.WorkerLost: "worker_lost",
    errors.PastDeadline: "deadline_exceeded",
}
TITLES = {code: meaning.removesuffix(".") for code, meaning in meanings(ErrorCode).items()}


def problem_with(code: ErrorCode, detail: str) -> Problem:
    return Problem(
        type=f"urn:linecheck:problem:{code}",
        title=TITLES[code],
        status=STATUSES[code],
        detail=shorten(detail, DETAIL_LENGTH),
        code=code,
        errors=[],
    )


def problem_of(error: InputError | ServerError) -> Problem:
    problem = problem_with(next(CODES[kind] for kind in type(error).__mro__ if kind in CODES), str(error))
    problem.cause = error.cause
    if isinstance(error, InputError):
        problem.errors = _faults(error)
        problem.actions = [Action(action.label, action.field, action.value) for action in error.actions]
        problem.sheets = error.sheets and [shorten(sheet) for sheet in error.sheets[:MOST_SHEETS]]
    return problem


def _faults(error: InputError) -> list[Fault]:
    faults, size = list[Fault](), 0
    own = [(error.pointer, error.detail)] if error.pointer else []
    for pointer, detail in (error.faults or own)[:MOST_FAULTS]:
        size += len((pointer + detail).encode())
        if not faults or size < ALL_FAULTS_BYTES:
            faults.append(Fault(pointer=pointer, detail=shorten(detail, DETAIL_LENGTH)))
    return faults
