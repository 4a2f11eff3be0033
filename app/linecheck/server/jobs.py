"""Request bytes → answer bytes: what a worker process runs."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import orjson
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
from linecheck.schemas.files import DiagnoseUpload, Upload
from linecheck.schemas.problem import Problem
from linecheck.schemas.report import Report
from linecheck.schemas.validation import validated
from linecheck.server import decoding
from linecheck.server.refusals import Failure, problem_of
from linecheck.server.settings import get_settings
from linecheck.services.compare import compare
from linecheck.services.coverage import coverage
from linecheck.services.diagnose import diagnose, one_check
from linecheck.services.lineup import lineup
from linecheck.services.predict import predict
from linecheck.services.remedies import remedies
from linecheck.services.tables import file_table

Format = Literal["json", "text", "html"]
MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "text": "text/plain; charset=utf-8",
    "html": "text/html; charset=utf-8",
}
BUG = "This is a bug in linecheck, not a fault in the request."
SMALLEST_COMPRESSED = 1000
# Anything larger goes by file, so that the server neither holds it in memory nor stalls on copying it.
LARGEST_PIPED = 2_000_000


@dataclass(frozen=True)
class Job:
    endpoint: str
    body: bytes | Path
    """A large body comes as a file, which then takes a large answer back."""
    content_type: str = ""
    is_gzipped: bool = False
    accepts_gzip: bool = False
    format: Format = "json"
    check: CheckName = "linearity"


@dataclass(frozen=True)
class Answer:
    body: bytes | Path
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


ENDPOINTS = {
    "diagnose": Endpoint(requests.DiagnoseRequest, lambda r, job: _report(_table(r), r.model, r.options, job)),
    "diagnose_file": Endpoint(DiagnoseUpload, _diagnose_file),
    "check": Endpoint(requests.DiagnoseRequest, lambda r, job: one_check(_table(r), r.model, r.options, job.check)),
    "remedies": Endpoint(requests.DiagnoseRequest, lambda r, _: remedies(_table(r), r.model, r.options)),
    "compare": Endpoint(requests.CompareRequest, lambda r, _: compare(_table(r), r.models, r.options)),
    "coverage": Endpoint(requests.CoverageRequest, lambda r, _: coverage(_table(r), r)),
    "predict": Endpoint(requests.PredictRequest, lambda r, _: predict(_table(r), r)),
    "lineup": Endpoint(requests.LineupRequest, lambda r, _: lineup(_table(r), r)),
    "tables": Endpoint(Upload, lambda upload, _: file_table(upload)),
}


def run(job: Job) -> Answer | Refusal:
    try:
        with limited_to(get_settings()):
            return answer(job)
    except InputError as error:
        return Refusal(problem_of(error))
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
    if isinstance(job.body, Path) and len(body) > LARGEST_PIPED:
        # Never creates the file: if the request has ended, it is gone for good.
        with job.body.open("r+b") as file:
            file.truncate(file.write(body))
        return Answer(job.body, MEDIA_TYPES[job.format], is_gzipped)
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
        return orjson.dumps(result, default=_as_json, option=orjson.OPT_SERIALIZE_NUMPY)
    return (text_report if answer_format == "text" else html_report)(result).encode()


def _as_json(value: Any) -> Any:
    """orjson writes only contiguous arrays itself."""
    return value.model_dump() if isinstance(value, BaseModel) else value.tolist()
