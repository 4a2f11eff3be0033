"""Request bytes → answer bytes: what a worker process runs."""

import mmap
import pickle
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from isal import igzip
from pydantic import BaseModel

from linecheck.cores import using_cores
from linecheck.data.shapes import table_from_json
from linecheck.data.table import Table
from linecheck.errors import Failure, InputError, ModelError, OutOfMemory
from linecheck.limits import check_answer_size, limited_to
from linecheck.render.formats import MEDIA_TYPES, Wanted, json_lines, last_line, written
from linecheck.schemas import requests
from linecheck.schemas.base import CheckName, Status
from linecheck.schemas.batch import Batch
from linecheck.schemas.files import DiagnoseUpload, FileTable, TableUpload, Upload, upload_for
from linecheck.schemas.problem import Problem, problem_of
from linecheck.schemas.report import CheckReport
from linecheck.schemas.shapes import alternatives, is_structured
from linecheck.schemas.validation import validated
from linecheck.server import decoding
from linecheck.server.settings import get_settings
from linecheck.services.batch.fitting import fit_share
from linecheck.services.batch.stages import joined, packed_plan
from linecheck.services.diagnose import one_check
from linecheck.services.tables import file_table
from linecheck.services.uploads import answer_from_file
from linecheck.services.use_cases import USE_CASES, UseCase

BUG = "This is a bug in linecheck, not a fault in the request."
SMALLEST_COMPRESSED = 1000
Request = TypeVar("Request", bound=requests.DataRequest)


@dataclass(frozen=True)
class Job:
    endpoint: str
    body: bytes | int
    """A large body comes as the descriptor of an open file."""
    content_type: str = ""
    is_gzipped: bool = False
    accepts_gzip: bool = False
    wanted: Wanted = field(default_factory=Wanted)
    check: CheckName = CheckName.LINEARITY
    stage: Literal["whole", "plan", "share", "join"] = "whole"
    """A batch is done in stages, which hand each other pickles that no caller ever sees or sends."""
    cores: int = 1
    """How many it may use: its own, and those that were idle when it began."""


@dataclass(frozen=True)
class Answer:
    body: bytes
    media_type: str
    is_gzipped: bool
    verdicts: dict[Status, int] = field(default_factory=dict)
    """How many it gives with each headline, for the metrics."""


@dataclass(frozen=True)
class Refusal:
    problem: Problem
    trace: list[str] = field(default_factory=list)
    """Where a bug struck. Its message is left out, as it could quote the caller's data."""


@dataclass(frozen=True)
class Endpoint:
    schema: type[BaseModel]
    answer: type
    serve: Callable[[Any, Job], Any]

    @property
    def takes_form(self) -> bool:
        return issubclass(self.schema, Upload)

    @property
    def json_fields(self) -> list[str]:
        """The fields that a form holds as JSON."""
        return [name for name, about in self.schema.model_fields.items() if is_structured(about.annotation)]

    @property
    def text_fields(self) -> list[str]:
        return [name for name, about in self.schema.model_fields.items() if str in alternatives(about.annotation)]


def _from_json(use_case: UseCase) -> Endpoint:
    def serve(request: requests.DataRequest, job: Job) -> Any:
        return _serving(use_case, job)(table_from_json(request.data), _trimmed(request, job.wanted))

    return Endpoint(use_case.schema, use_case.answer, serve)


def _from_file(use_case: UseCase) -> Endpoint:
    def serve(upload: Upload, job: Job) -> Any:
        fields = {name: value for name, value in upload if name in use_case.schema.model_fields}
        if isinstance(upload, DiagnoseUpload):
            fields["model"] = _model_of(upload)
        request = _trimmed(use_case.schema(data=None, **fields), job.wanted)
        return answer_from_file(upload, lambda table: _serving(use_case, job)(table, request))

    return Endpoint(upload_for(use_case.schema), use_case.answer, serve)


def _serving(use_case: UseCase, job: Job) -> Callable[[Table, Any], Any]:
    return packed_plan if job.stage == "plan" else use_case.serve


def _trimmed(request: Request, wanted: Wanted) -> Request:
    if unused := wanted.trimmed(request.options.model_fields_set):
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
    return one_check(table_from_json(request.data), request.model, _trimmed(request, job.wanted).options, job.check)


ENDPOINTS = {
    **{name: _from_json(use_case) for name, use_case in USE_CASES.items()},
    **{f"{name}_file": _from_file(use_case) for name, use_case in USE_CASES.items()},
    "check": Endpoint(requests.DiagnoseRequest, CheckReport, _one_check),
    "tables": Endpoint(TableUpload, FileTable, lambda upload, _: file_table(upload)),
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
    if job.stage == "share":
        rows = fit_share(pickle.loads(_content(job)))
        return _for_the_server(pickle.dumps((pickle.dumps(rows), json_lines(rows) if _is_streamed(job) else b"")))
    if job.stage == "join":
        return _for_the_caller(joined(_content(job)[:]), job)
    endpoint = ENDPOINTS[job.endpoint]
    result = endpoint.serve(validated(endpoint.schema, _document(job, endpoint)), job)
    return _for_the_server(result.to_bytes()) if job.stage == "plan" else _for_the_caller(result, job)


def _is_streamed(job: Job) -> bool:
    return job.wanted.format == "ndjson"


def _for_the_server(body: bytes) -> Answer:
    return Answer(body, "application/octet-stream", is_gzipped=False)


def _for_the_caller(result: Any, job: Job) -> Answer:
    body = last_line(result) if _is_streamed(job) else written(result, job.wanted)
    check_answer_size(len(body))
    if is_gzipped := job.accepts_gzip and len(body) >= SMALLEST_COMPRESSED and not _is_streamed(job):
        body = igzip.compress(body, compresslevel=1, mtime=0)
    return Answer(body, MEDIA_TYPES[job.wanted.format], is_gzipped, _verdicts_in(result))


def _verdicts_in(result: Any) -> dict[Status, int]:
    if isinstance(result, Batch):
        return result.summary.statuses
    judged = [each.verdict for each in getattr(result, "reports", [result]) if hasattr(each, "verdict")]
    return Counter(getattr(verdict, "headline", verdict.status) for verdict in getattr(result, "verdicts", judged))


def _document(job: Job, endpoint: Endpoint) -> Any:
    """A function of its own, so that the raw bytes are freed before the fit."""
    body = _content(job)
    body = decoding.inflated(body[:]) if job.is_gzipped else body
    if endpoint.takes_form:
        return decoding.form_document(body[:], job.content_type, endpoint.json_fields, endpoint.text_fields)
    document = decoding.json_document(body)
    if not isinstance(document, dict):
        raise InputError('The body must be a JSON object, such as {"data": {…}, "model": {"formula": "y ~ x"}}.')
    return document


def _content(job: Job) -> bytes | mmap.mmap:
    """Mapping a file spares a copy of it: columns of numbers are parsed from where they lie."""
    return mmap.mmap(job.body, 0, access=mmap.ACCESS_READ) if isinstance(job.body, int) else job.body
