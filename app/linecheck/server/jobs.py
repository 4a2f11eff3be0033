"""Request bytes → answer bytes: what a worker process runs."""

import mmap
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isal import igzip
from pydantic import BaseModel

from linecheck.cores import using_cores
from linecheck.data.shapes import table_from_json
from linecheck.errors import InputError, ModelError
from linecheck.limits import check_answer_size, limited_to
from linecheck.render.html import html_report
from linecheck.render.text import text_report
from linecheck.schemas import requests
from linecheck.schemas.base import CheckName
from linecheck.schemas.encoding import json_bytes
from linecheck.schemas.files import DiagnoseUpload, TableUpload, Upload, upload_for
from linecheck.schemas.problem import Problem
from linecheck.schemas.report import CheckReport
from linecheck.schemas.shapes import is_structured
from linecheck.schemas.validation import validated
from linecheck.server import decoding
from linecheck.server.refusals import Failure, OutOfMemory, problem_of
from linecheck.server.settings import get_settings
from linecheck.services.diagnose import one_check
from linecheck.services.tables import file_table
from linecheck.services.uploads import answer_from_file
from linecheck.services.use_cases import NOT_SHOWN, USE_CASES, Format, UseCase

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "text": "text/plain; charset=utf-8",
    "html": "text/html; charset=utf-8",
}
BUG = "This is a bug in linecheck, not a fault in the request."
SMALLEST_COMPRESSED = 1000


@dataclass(frozen=True)
class Job:
    endpoint: str
    body: bytes | int
    """A large body comes as the descriptor of an open file."""
    content_type: str = ""
    is_gzipped: bool = False
    accepts_gzip: bool = False
    format: Format = "json"
    check: CheckName = CheckName.LINEARITY
    cores: int = 1
    """How many it may use: its own, and those that were idle when it began."""


@dataclass(frozen=True)
class Answer:
    body: bytes
    media_type: str
    is_gzipped: bool


@dataclass(frozen=True)
class Refusal:
    problem: Problem
    trace: list[str] = field(default_factory=list)
    """Where a bug struck. Its message is left out, as it could quote the caller's data."""


@dataclass(frozen=True)
class Endpoint:
    schema: type[BaseModel]
    serve: Callable[[Any, Job], Any]

    @property
    def takes_form(self) -> bool:
        return issubclass(self.schema, Upload)

    @property
    def json_fields(self) -> list[str]:
        """The fields that a form holds as JSON."""
        return [name for name, about in self.schema.model_fields.items() if is_structured(about.annotation)]


def _from_json(use_case: UseCase) -> Endpoint:
    def serve(request: requests.DataRequest, job: Job) -> Any:
        return use_case.serve(table_from_json(request.data), _for_format(request, job.format))

    return Endpoint(use_case.schema, serve)


def _from_file(use_case: UseCase) -> Endpoint:
    def serve(upload: Upload, job: Job) -> Any:
        fields = {name: value for name, value in upload if name in use_case.schema.model_fields}
        if isinstance(upload, DiagnoseUpload):
            fields["model"] = _model_of(upload)
        request = _for_format(use_case.schema(data=None, **fields), job.format)
        return answer_from_file(upload, lambda table: use_case.serve(table, request))

    return Endpoint(upload_for(use_case.schema), serve)


def _for_format(request: requests.DataRequest, answer_format: Format) -> requests.DataRequest:
    if unused := NOT_SHOWN[answer_format]:
        return request.model_copy(update={"options": request.options.model_copy(update=unused)})
    return request


def _model_of(upload: DiagnoseUpload) -> requests.ModelSpec:
    if upload.formula is None:
        if upload.model is None:
            raise ModelError("Add the form field formula, such as formula=y ~ x, or model with JSON.", "/formula")
        return upload.model
    if upload.model is not None and upload.model.formula is not None:
        raise ModelError("Give the formula once: in the field formula, or inside model.", "/formula")
    return (upload.model or requests.ModelSpec()).model_copy(update={"formula": upload.formula})


def _one_check(request: requests.DiagnoseRequest, job: Job) -> CheckReport:
    return one_check(table_from_json(request.data), request.model, request.options, job.check)


ENDPOINTS = {
    **{name: _from_json(use_case) for name, use_case in USE_CASES.items()},
    **{f"{name}_file": _from_file(use_case) for name, use_case in USE_CASES.items()},
    "check": Endpoint(requests.DiagnoseRequest, _one_check),
    "tables": Endpoint(TableUpload, lambda upload, _: file_table(upload)),
}


def run(job: Job) -> Answer | Refusal:
    try:
        with limited_to(get_settings()), using_cores(job.cores):
            return answer(job)
    except InputError as error:
        return Refusal(problem_of(error))
    except MemoryError:
        return Refusal(problem_of(OutOfMemory("The worker ran out of memory. Use fewer rows, columns or terms.")))
    except Exception as error:
        return crash(error)


def crash(error: Exception) -> Refusal:
    frames = [f"{Path(f.filename).name}:{f.lineno} in {f.name}" for f in traceback.extract_tb(error.__traceback__)]
    problem = problem_of(Failure(BUG))
    return Refusal(problem, [*frames, type(error).__name__])


def answer(job: Job) -> Answer:
    endpoint = ENDPOINTS[job.endpoint]
    body = _encoded(endpoint.serve(validated(endpoint.schema, _document(job, endpoint)), job), job.format)
    check_answer_size(len(body))
    if is_gzipped := job.accepts_gzip and len(body) >= SMALLEST_COMPRESSED:
        body = igzip.compress(body, compresslevel=1, mtime=0)
    return Answer(body, MEDIA_TYPES[job.format], is_gzipped)


def _document(job: Job, endpoint: Endpoint) -> Any:
    """A function of its own, so that the raw bytes are freed before the fit."""
    body = _mapped(job.body) if isinstance(job.body, int) else job.body
    body = decoding.inflated(body[:]) if job.is_gzipped else body
    if endpoint.takes_form:
        return decoding.form_document(body[:], job.content_type, endpoint.json_fields)
    document = decoding.json_document(body)
    if not isinstance(document, dict):
        raise InputError('The body must be a JSON object, such as {"data": {…}, "model": {"formula": "y ~ x"}}.')
    return document


def _mapped(descriptor: int) -> mmap.mmap:
    """Spares a copy of the body: columns of numbers are parsed from where it lies."""
    return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)


def _encoded(result: Any, answer_format: Format) -> bytes:
    if answer_format == "json":
        return json_bytes(result)
    return (text_report if answer_format == "text" else html_report)(result).encode()
