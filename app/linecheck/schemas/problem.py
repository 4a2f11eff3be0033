"""Errors, as RFC 9457 problems."""

from dataclasses import dataclass, field
from typing import NamedTuple

from linecheck.errors import (
    Busy,
    DataError,
    Failure,
    HungUp,
    InputError,
    LimitError,
    ModelError,
    NotInstalled,
    OutOfMemory,
    PastDeadline,
    ServerError,
    Unauthorized,
    UnreadableBody,
    UnsupportedMedia,
    WorkerLost,
)
from linecheck.prose import shorten
from linecheck.schemas.base import Action, AnswerPart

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
    code: str
    """A stable name for the kind: `invalid_request`, `invalid_data`, `invalid_model`, `unreadable_body`,
    `unauthorized`, `not_found`, `method_not_allowed`, `limit_exceeded`, `unsupported_media_type`, `busy`,
    `worker_lost`, `out_of_memory`, `deadline_exceeded` or `internal_error`. New codes may appear."""
    errors: list[Fault]
    """The fields at fault, ten at most."""
    actions: list[Action] = field(default_factory=list)
    """The fields to set, where the way out is a setting. `detail` ends by naming them; `errors` does not."""
    sheets: list[str] | None = None
    """Every sheet of the workbook, when one could not be read."""


class Kind(NamedTuple):
    status: int
    code: str
    title: str

    def problem(self, detail: str) -> Problem:
        return Problem(
            type=f"urn:linecheck:problem:{self.code}",
            title=self.title,
            status=self.status,
            detail=shorten(detail, DETAIL_LENGTH),
            code=self.code,
            errors=[],
        )


KINDS: dict[type, Kind] = {
    UnreadableBody: Kind(400, "unreadable_body", "The body cannot be read"),
    Unauthorized: Kind(401, "unauthorized", "An API key is needed"),
    LimitError: Kind(413, "limit_exceeded", "The request is over a limit"),
    OutOfMemory: Kind(413, "out_of_memory", "The request needs too much memory"),
    UnsupportedMedia: Kind(415, "unsupported_media_type", "The media type is not supported"),
    InputError: Kind(422, "invalid_request", "The request is not valid"),
    DataError: Kind(422, "invalid_data", "The data cannot be used"),
    ModelError: Kind(422, "invalid_model", "The model cannot be fitted"),
    # Only logs and metrics see this one. The number is nginx's.
    HungUp: Kind(499, "hung_up", "The client hung up"),
    Failure: Kind(500, "internal_error", "The service failed"),
    NotInstalled: Kind(501, "not_installed", "An optional package is missing"),
    Busy: Kind(503, "busy", "The service is busy"),
    WorkerLost: Kind(503, "worker_lost", "The worker stopped"),
    PastDeadline: Kind(504, "deadline_exceeded", "The request took too long"),
}


def problem_of(error: InputError | ServerError) -> Problem:
    problem = next(KINDS[kind] for kind in type(error).__mro__ if kind in KINDS).problem(str(error))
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
