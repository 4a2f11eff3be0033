"""What is raised when the data, the model or the options cannot be used, or the service cannot answer."""

import re
from collections.abc import Sequence
from typing import Any, Protocol

from linecheck.codes import Cause


class WayOut(Protocol):
    """A field to set, as the schemas' `Action` holds it."""

    label: str
    field: str
    value: Any


class InputError(ValueError):
    """Bad input. `detail` names the cause and the way out; `pointer` is a JSON pointer to the field at fault.

    `detail` speaks only of the data and the model. The fields that the way out would set are in `actions`, so that a
    page can offer buttons for them and the command can name its own flags.
    """

    def __init__(
        self, detail: str, pointer: str = "", actions: Sequence[WayOut] = (), cause: Cause | None = None
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.pointer = pointer
        self.actions = list(actions)
        self.cause = cause
        """A code for programs, where the kind of error has several causes."""
        self.faults: list[tuple[str, str]] = []
        """Each pointer and detail, when several fields are at fault."""
        self.sheets: list[str] | None = None
        """Every sheet of a workbook, when one could not be read."""

    @property
    def settings(self) -> list[str]:
        """The names of the fields that the actions set."""
        paths = [re.sub("^/(model|options|predictions)", "", action.field) for action in self.actions]
        return list(dict.fromkeys(path.split("/")[1] for path in paths))

    def __str__(self) -> str:
        return f"{self.detail} (See {', '.join(self.settings)}.)" if self.actions else self.detail

    def __reduce__(self) -> tuple[Any, ...]:
        # By default, unpickling calls the constructor with the message alone, and a subclass may need more.
        return type(self).__new__, (type(self), *self.args), vars(self)


class DataError(InputError):
    """The data cannot be used."""


class ModelError(InputError):
    """The model cannot be fitted."""


class LimitError(InputError):
    """The work is over one of the limits in force."""


class UnreadableBody(InputError):
    """The body is not the JSON, gzip or form that it claims to be."""


class UnsupportedMedia(InputError):
    """The body is of a type that the endpoint does not take."""


class NotInstalled(InputError):
    """What was asked for needs an optional package."""


class ServerError(Exception):
    """A refusal that is no fault of the data, the model or the options."""

    def __init__(self, detail: str, cause: Cause | None = None) -> None:
        super().__init__(detail)
        self.cause = cause


class Unauthorized(ServerError): ...


class Busy(ServerError): ...


class WorkerLost(ServerError): ...


class OutOfMemory(ServerError): ...


class PastDeadline(ServerError): ...


class HungUp(ServerError): ...


class Failure(ServerError): ...


def pointer_to(*path: str | int) -> str:
    return "".join("/" + str(step)[:80].replace("~", "~0").replace("/", "~1") for step in path)
