"""What all schemas share.

Requests are strict pydantic models. Answers are plain dataclasses holding NumPy arrays, which orjson writes without
copying; pydantic only describes them.
"""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, GetPydanticSchema

from linecheck.arrays import Bools, Floats, Ints
from linecheck.codes import NoteCode
from linecheck.version import __version__

Status = Literal["pass", "warn", "fail", "not_assessed"]
ColumnType = Literal["number", "category", "boolean", "date"]


class CheckName(StrEnum):
    """The name of a check. New checks may appear."""

    LINEARITY = auto()
    INDEPENDENCE = auto()
    EQUAL_VARIANCE = auto()
    NORMALITY = auto()
    DISPERSION = auto()
    DISTRIBUTION = auto()
    SEPARATION = auto()
    RANDOM_EFFECTS = auto()
    INFLUENCE = auto()
    COLLINEARITY = auto()
    DATA_QUALITY = auto()

    def __repr__(self) -> str:
        """As the string that it is in JSON."""
        return repr(self.value)


def described_as(shape: Any) -> GetPydanticSchema:
    return GetPydanticSchema(lambda _, handler: handler(shape))


# NaN and infinity are written as null.
Numbers = Annotated[Floats, described_as(list[float])]
NumbersWithGaps = Annotated[Floats, described_as(list[float | None])]
Integers = Annotated[Ints, described_as(list[int])]
Flags = Annotated[Bools, described_as(list[bool])]


class RequestPart(BaseModel):
    model_config = ConfigDict(
        strict=True, extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class AnswerPart:
    __pydantic_config__ = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


@dataclass(kw_only=True)
class Meta(AnswerPart):
    """What produced the answer."""

    version: str = __version__
    """The version of linecheck."""


@dataclass
class Action(AnswerPart):
    """A piece of advice as data: the field of the request to set."""

    label: str
    """What setting it does, short enough for a button."""
    field: str
    """A JSON pointer into the request, such as `/model/exclude_rows`."""
    value: Any = None
    """The value to set; null where the caller must choose one."""


@dataclass(kw_only=True)
class Note(AnswerPart):
    """Something worth knowing that is not a verdict."""

    code: Annotated[NoteCode, described_as(str)]
    """A stable name for this kind of note."""
    message: str
    """The note, as a sentence."""
    actions: list[Action] = field(default_factory=list)
    """The fields to set, where the note advises something."""


def check_title(name: str) -> str:
    return name.replace("_", " ")
