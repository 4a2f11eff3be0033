"""Request bytes → answer bytes: what a worker process runs."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from isal import igzip
from pydantic import BaseModel

from linecheck.data.files.reading import read_file
from linecheck.data.shapes import table_from_json
from linecheck.data.table import Table
from linecheck.errors import InputError, ModelError
from linecheck.limits import check_answer_size, limited_to
from linecheck.render.html import html_report
from linecheck.render.text import text_report
from linecheck.schemas import requests
from linecheck.schemas.base import CheckName
from linecheck.schemas.encoding import json_bytes
from linecheck.schemas.files import DiagnoseUpload, Upload
from linecheck.schemas.problem import Problem
from linecheck.schemas.report import Report
from linecheck.schemas.validation import validated
from linecheck.server import decoding
from linecheck.server.refusals import Failure, OutOfMemory, problem_of
from linecheck.server.settings import get_settings
from linecheck.services.diagnose import diagnose, one_check
from linecheck.services.tables import file_table
from linecheck.services.use_cases import USE_CASES, UseCase

Format = Literal["json", "text", "html"]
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
    body: bytes | Path
    """A large body comes as a file."""
    content_type: str = ""
    is_gzipped: bool = False
    accepts_gzip: bool = False
    format: Format = "json"
    check: CheckName = "linearity"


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


def _table(request: requests.DataRequest) -> Table:
    return table_from_json(request.data)


def _report(table: Table, model: requests.ModelSpec, options: requests.Options, job: Job) -> Report:
    unused: dict[Format, dict[str, Any]] = {
        "json": {},
        "text": {"observations": "none", "plots": []},
        "html": {"observations": "none", "plot_format": "arrays"},
    }
    return diagnose(table, model, options.model_copy(update=unused[job.format]))


def _diagnose_file(upload: DiagnoseUpload, job: Job) -> Report:
    model = upload.model or requests.ModelSpec()
    if upload.formula is None and upload.model is None:
        raise ModelError("Add the form field formula, such as formula=y ~ x, or model with JSON.", "/formula")
    if upload.formula is not None:
        if model.formula is not None:
            raise ModelError("Give the formula once: in the field formula, or inside model.", "/formula")
        model = model.model_copy(update={"formula": upload.formula})
    table, reading = read_file(upload)
    report = _report(table, model, upload.options, job)
    report.data.file = reading
    return report


def _from_json(use_case: UseCase) -> Endpoint:
    return Endpoint(use_case.schema, lambda request, _: use_case.serve(_table(request), request))


ENDPOINTS = {name: _from_json(use_case) for name, use_case in USE_CASES.items()} | {
    # As text or HTML, a diagnosis skips what its report would not show.
    "diagnose": Endpoint(requests.DiagnoseRequest, lambda r, job: _report(_table(r), r.model, r.options, job)),
    "diagnose_file": Endpoint(DiagnoseUpload, _diagnose_file),
    "check": Endpoint(requests.DiagnoseRequest, lambda r, job: one_check(_table(r), r.model, r.options, job.check)),
    "tables": Endpoint(Upload, lambda upload, _: file_table(upload)),
}


def run(job: Job) -> Answer | Refusal:
    try:
        with limited_to(get_settings()):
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
    body = job.body.read_bytes() if isinstance(job.body, Path) else job.body
    body = decoding.inflated(body) if job.is_gzipped else body
    document = decoding.form_document(body, job.content_type) if endpoint.takes_form else decoding.json_document(body)
    if not isinstance(document, dict):
        raise InputError('The body must be a JSON object, such as {"data": {…}, "model": {"formula": "y ~ x"}}.')
    return document


def _encoded(result: Any, answer_format: Format) -> bytes:
    if answer_format == "json":
        return json_bytes(result)
    return (text_report if answer_format == "text" else html_report)(result).encode()
