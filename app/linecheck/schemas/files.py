"""Uploaded files: how to read one, and how one was read."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, WithJsonSchema

from linecheck.schemas.base import AnswerPart, ColumnType, Meta, RequestPart
from linecheck.schemas.requests import Cell, ModelSpec, Options

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]


class Upload(RequestPart):
    """A file, and overrides for what is otherwise worked out from it."""

    # Form fields are all text, so numbers must be read from it.
    model_config = ConfigDict(strict=False)

    file: Annotated[bytes, WithJsonSchema({"type": "string", "format": "binary"})]
    """CSV, TSV or other delimited text, an xlsx, xls or ods workbook, Parquet, SPSS or Stata. It may be gzipped."""
    sheet: str | None = None
    """The workbook sheet to read. Otherwise the first that holds a table with figures."""
    encoding: Literal["utf-8", "utf-16", "windows-1252"] | None = None
    """The text's encoding."""
    delimiter: Literal[",", ";", "|", "\t", " ", "tab", "space"] | None = None
    """What separates the cells."""
    decimal: Decimal | None = None
    """The decimal mark. The other of the two is then read as a thousands separator."""
    date_order: DateOrder | None = None
    """Whether 03/04/2024 has the day or the month first."""
    skip_rows: Annotated[int, Field(ge=0, le=10**7)] | None = None
    """How many rows lie above the header."""


class DiagnoseUpload(Upload):
    """A file and one model. Give `formula` or `model`."""

    formula: str | None = None
    """The model in R's syntax."""
    model: ModelSpec | None = None
    """The model, as JSON."""
    options: Options = Field(default_factory=Options)
    """The options, as JSON."""


@dataclass(kw_only=True)
class FileReading(AnswerPart):
    """How a file was read. The upload fields of the same names override it."""

    format: Literal["text", "workbook", "parquet", "spss", "stata"]
    """The kind of file, told from its content and not its name."""
    encoding: str | None = None
    """For text."""
    delimiter: str | None = None
    """For text."""
    decimal: Decimal | None = None
    """The decimal mark of numbers written as text."""
    date_order: DateOrder | None = None
    """Where a column that was used has dates such as 03/04/2024."""
    sheet: str | None = None
    """The sheet read."""
    sheets: list[str] | None = None
    """Every sheet of the workbook."""
    skip_rows: int = 0
    """The rows above the header."""
    notes: list[str] = field(default_factory=list)
    """Everything else that was guessed, converted or left out."""


@dataclass(kw_only=True)
class ColumnInfo(AnswerPart):
    """One column of a file."""

    name: str
    """Its name."""
    type: ColumnType
    """How a model would read it."""
    missing: int
    """How many of its cells are missing."""
    distinct: int
    """How many different values it has."""
    problem: str | None
    """Why a model could not use it as it is."""


@dataclass(kw_only=True)
class FileTable(AnswerPart):
    """A file as JSON columns."""

    meta: Meta = field(default_factory=Meta)
    """What produced the answer."""
    rows: int
    """The number of data rows."""
    columns: list[ColumnInfo]
    """In the file's order."""
    types: dict[str, ColumnType]
    """Each column's type, by name."""
    file: FileReading
    """How the file was read."""
    data: dict[str, list[Cell]]
    """Ready to post as `data`."""
