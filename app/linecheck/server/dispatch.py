"""An HTTP request → a job for a worker → an HTTP response."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from linecheck.errors import HungUp, InputError, PastDeadline, ServerError, Unauthorized, UnsupportedMedia
from linecheck.prose import number, quote
from linecheck.render.formats import MEDIA_TYPES
from linecheck.schemas.base import CheckName
from linecheck.schemas.batch import Batch
from linecheck.schemas.encoding import json_bytes
from linecheck.schemas.problem import problem_of
from linecheck.server import jobs, negotiation
from linecheck.server.answers import answer_response
from linecheck.server.batches import run_batch
from linecheck.server.bodies import received
from linecheck.server.observability import count_verdicts
from linecheck.server.problems import ProblemResponse
from linecheck.server.worker import Reply
from linecheck.server.workers import Workers

# Work on a larger body is taken to be long without a trial.
LARGE_BYTES = 4_000_000
# About how much gzip, a workbook or Parquet shrinks a table.
COMPRESSION = 4
# `curl -d` sends the form type, and a browser's fetch() plain text, unless told otherwise.
READ_AS_JSON = ("", "application/json", "application/x-www-form-urlencoded", "text/plain")


async def dispatch(request: Request, name: str, check: CheckName = CheckName.LINEARITY) -> Response:
    workers: Workers = request.state.workers
    headers, endpoint = request.headers, jobs.ENDPOINTS[name]
    _check_key(request, workers.settings.api_keys)
    wanted, (content_type, is_gzipped) = (
        negotiation.wanted(request, endpoint.answer),
        _media(request, endpoint.takes_form),
    )
    weight, is_batch = COMPRESSION if is_gzipped or endpoint.takes_form else 1, endpoint.answer is Batch
    workers.check_room(is_batch or int(headers.get("content-length", 0)) * weight > LARGE_BYTES)
    deadline = asyncio.get_running_loop().time() + workers.settings.deadline_seconds
    job = jobs.Job(name, b"", content_type, is_gzipped, negotiation.accepts_gzip(request), wanted, check)
    async with _until(deadline, workers), received(request, workers) as body, _while_connected(request):
        first = replace(job, body=body.content, stage="plan" if is_batch else "whole")
        result = await workers.run(first, body.size * weight > LARGE_BYTES)
    if is_batch and isinstance(result, Reply):
        if wanted.format == "ndjson":
            return RowStream(request, job, result, deadline)
        async with _until(deadline, workers), _while_connected(request):
            result = await run_batch(job, result, workers)
    if isinstance(result, jobs.Refusal):
        return ProblemResponse(result.problem, result.trace)
    count_verdicts(result)
    return answer_response(result, workers)


class RowStream(Response):
    """Sends a batch's rows as they are fitted. The last line is its summary, or else the error that ended it."""

    media_type = MEDIA_TYPES["ndjson"]

    def __init__(self, request: Request, job: jobs.Job, plan: Reply, deadline: float) -> None:
        self.request, self.job, self.plan, self.deadline = request, job, plan, deadline
        # nginx would otherwise hold the rows back.
        self.init_headers({"vary": "Accept", "x-accel-buffering": "no"})
        self.background = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_lines(lines: bytes) -> None:
            await send({"type": "http.response.body", "body": lines, "more_body": True})

        workers = self.request.state.workers
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        try:
            async with _until(self.deadline, workers), _while_connected(self.request):
                result = await run_batch(self.job, self.plan, workers, send_lines)
        except (InputError, ServerError) as error:
            result = jobs.Refusal(problem_of(error))
        if isinstance(result, jobs.Refusal):
            scope["state"] |= {"code": result.problem.code, "trace": result.trace}
            last = json_bytes({"error": result.problem}) + b"\n"
        else:
            count_verdicts(result)
            with result.file:
                last = result.file.read()
        await send({"type": "http.response.body", "body": last})


@asynccontextmanager
async def _until(deadline: float, workers: Workers) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout_at(deadline):
            yield
    except TimeoutError:
        seconds = number(workers.settings.deadline_seconds)
        raise PastDeadline(f"No answer was ready in {seconds} s (LINECHECK_DEADLINE_SECONDS). Ask for less.") from None


@asynccontextmanager
async def _while_connected(request: Request) -> AsyncIterator[None]:
    """Cancel the block if the client hangs up. Once the body is read, that is the only message left to receive."""

    async def watch(scope: asyncio.Timeout) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        scope.reschedule(0)

    try:
        async with asyncio.timeout(None) as scope:
            watcher = asyncio.create_task(watch(scope))
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        raise HungUp("The connection closed before the answer was ready.") from None


def _check_key(request: Request, keys: list[str]) -> None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    given = (token.strip() if scheme.lower() == "bearer" else request.headers.get("x-api-key", "")).encode()
    if keys and not any(hmac.compare_digest(given, key.encode()) for key in keys):
        raise Unauthorized("Send a valid key as 'Authorization: Bearer <key>' or 'X-API-Key: <key>'.")


def _media(request: Request, takes_form: bool) -> tuple[str, bool]:
    content_type = request.headers.get("content-type", "")
    media, encoding = (
        content_type.partition(";")[0].strip().lower(),
        request.headers.get("content-encoding", "").lower(),
    )
    if encoding not in ("", "identity", "gzip"):
        raise UnsupportedMedia(f"The content encoding {quote(encoding)} is not supported. Use gzip or none.")
    if takes_form and media != "multipart/form-data":
        raise UnsupportedMedia("This endpoint takes multipart/form-data, as in curl -F file=@data.csv.")
    if not takes_form and media not in READ_AS_JSON and not media.endswith("+json"):
        raise UnsupportedMedia(f"This endpoint takes JSON, not {quote(media)}. Upload files to /v1/diagnose/file.")
    return content_type, encoding == "gzip"
