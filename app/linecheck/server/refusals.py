"""The server's own reasons to refuse a request, and the HTTP status of every kind of error."""

from typing import NamedTuple

from linecheck.errors import DataError, InputError, LimitError, ModelError
from linecheck.prose import shorten
from linecheck.schemas.base import Action
from linecheck.schemas.problem import Fault, Problem

MOST_FAULTS, MOST_SHEETS = 10, 50
# Keeps an error under 4 kB whatever the script of the names it quotes.
DETAIL_LENGTH, ALL_FAULTS_BYTES = 600, 1500


class UnreadableBody(InputError):
    """The body is not the JSON, gzip or form that it claims to be."""


class UnsupportedMedia(InputError):
    """The body is of a type that the endpoint does not take."""


class ServerError(Exception):
    """A refusal that is no fault of the data, the model or the options."""


class Unauthorized(ServerError): ...


class Busy(ServerError): ...


class WorkerLost(ServerError): ...


class OutOfMemory(ServerError): ...


class PastDeadline(ServerError): ...


class HungUp(ServerError): ...


class Failure(ServerError): ...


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
    for pointer, detail in (error.faults or [(error.pointer, error.detail)] * bool(error.pointer))[:MOST_FAULTS]:
        size += len((pointer + detail).encode())
        if not faults or size < ALL_FAULTS_BYTES:
            faults.append(Fault(pointer=pointer, detail=shorten(detail, DETAIL_LENGTH)))
    return faults
