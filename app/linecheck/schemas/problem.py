"""Errors, as RFC 9457 problems."""

from dataclasses import dataclass, field

from linecheck.schemas.base import Action, AnswerPart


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
