"""Errors, as RFC 9457 problems."""

from dataclasses import dataclass

from linecheck.errors import RequestError
from linecheck.prose import shorten
from linecheck.schemas.base import AnswerPart

MOST_FAULTS = 10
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
    `worker_lost`, `deadline_exceeded` or `internal_error`. New codes may appear."""
    errors: list[Fault]
    """The fields at fault, ten at most."""

    @classmethod
    def of(cls, error: RequestError) -> "Problem":
        faults, size = list[Fault](), 0
        for pointer, detail in (error.faults or [(error.pointer, error.detail)] * bool(error.pointer))[:MOST_FAULTS]:
            size += len((pointer + detail).encode())
            if not faults or size < ALL_FAULTS_BYTES:
                faults.append(Fault(pointer=pointer, detail=shorten(detail, DETAIL_LENGTH)))
        return cls(
            type=f"urn:linecheck:problem:{error.code}",
            title=error.title,
            status=error.status,
            detail=shorten(error.detail, DETAIL_LENGTH),
            code=error.code,
            errors=faults,
        )
