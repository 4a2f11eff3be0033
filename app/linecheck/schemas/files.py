"""Uploaded files: how to read one, and how one was read."""

from copy import copy
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, WithJsonSchema, create_model

from linecheck.schemas.base import Action, AnswerPart, ColumnType, Integers, Meta, RequestPart
from linecheck.schemas.requests import Cell, DataRequest, DiagnoseRequest, ModelSpec, Options

Decimal = Literal[".", ","]
Encoding = Literal["utf-8", "utf-16", "windows-1252"]
DateOrder = Literal["dmy", "mdy"]


class Upload(RequestPart):
    """A file, and overrides for what is otherwise worked out from it."""

    # Form fields are all text, so numbers must be read from it.
    model_config = ConfigDict(strict=False)

    file: Annotated[bytes, WithJsonSchema({"type": "string", "format": "binary"})]
    """CSV, TSV or other delimited text, an xlsx, xls or ods workbook, Parquet, SPSS or Stata. It may be gzipped."""
    file_name: str | None = None
    """What reports call the file. Otherwise the name that it came with."""
    sheet: str | None = None
    """The workbook sheet to read. Otherwise the first that holds a table with figures."""
    encoding: Encoding | None = None
    """The text's encoding."""
    delimiter: Literal[",", ";", "|", "\t", " ", "tab", "space"] | None = None
    """What separates the cells."""
    decimal: Decimal | None = None
    """The decimal mark. The other of the two is then read as a thousands separator."""
    date_order: DateOrder | None = None
    """Whether 03/04/2024 has the day or the month first."""
    skip_rows: Annotated[int, Field(ge=0, le=10**7)] | None = None
    """How many rows lie above the header."""
    missing_values: dict[str, Annotated[list[str], Field(max_length=100)]] | None = None
    """By column, further cells that count as missing, as they are written: `{"age": ["refused", "-99"]}`. For text
    and workbooks."""


class TableUpload(Upload):
    """A file, and how to read it."""

    column_types: dict[str, Literal["category", "number", "date"]] | None = None
    """Give these columns as a model with the same field would read them."""


class DiagnoseUpload(Upload):
    """A file and one model. Give `formula` or `model`."""

    formula: str | None = None
    """The model in R's syntax."""
    model: ModelSpec | None = None
    """The model, as JSON."""
    options: Options = Field(default_factory=Options)
    """The options, as JSON."""


@cache
def upload_for(request: type[DataRequest]) -> type[Upload]:
    """Make the form that holds a request's fields, with a file in place of `data`."""
    base = DiagnoseUpload if issubclass(request, DiagnoseRequest) else Upload
    own = {name: about for name, about in request.model_fields.items() if name not in {"data", *base.model_fields}}
    if not own:
        return base
    fields: dict[str, Any] = {name: (about.annotation, copy(about)) for name, about in own.items()}
    about = f"A file in place of `data`, and the other fields of `{request.__name__}`. Lists and objects are JSON."
    return create_model(request.__name__.replace("Request", "Upload"), __base__=base, __doc__=about, **fields)


@dataclass(kw_only=True)
class FileReading(AnswerPart):
    """How a file was read. The upload fields of the same names override it."""

    format: Literal["text", "workbook", "parquet", "spss", "stata"]
    """The kind of file, told from its content and not its name."""
    name: str | None = None
    """The file's name, if it came with one."""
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
    missing_values: dict[str, list[str]] | None = None
    """As they were given."""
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
    levels: list[str] | None = None
    """A category's levels in their order, at most 100. The first is the reference."""
    problem: str | None
    """Why a model could not use it as it is."""
    actions: list[Action] = field(default_factory=list)
    """The fields of an upload that would end the problem."""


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
    label: str | None
    """The column that plainly names the rows, if one does."""
    file: FileReading
    """How the file was read."""
    source_rows: Integers | None
    """Each row's number as a spreadsheet shows it."""
    data: dict[str, list[Cell]]
    """Ready to post as `data`."""
