"""An HTTP request → a job for a worker → an HTTP response."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache

import mimeparse
from starlette.requests import Request
from starlette.responses import Response

from linecheck.prose import number, quote
from linecheck.schemas.base import CheckName
from linecheck.server import jobs
from linecheck.server.answers import answer_response
from linecheck.server.bodies import received
from linecheck.server.problems import problem_response
from linecheck.server.refusals import HungUp, PastDeadline, Unauthorized, UnsupportedMedia
from linecheck.server.workers import Workers
from linecheck.services.use_cases import Format

# Work on a larger body is taken to be long without a trial.
LARGE_BYTES = 4_000_000
# About how much gzip, a workbook or Parquet shrinks a table.
COMPRESSION = 4
# `curl -d` sends the form type, and a browser's fetch() plain text, unless told otherwise.
READ_AS_JSON = ("", "application/json", "application/x-www-form-urlencoded", "text/plain")
# Of two that are accepted equally, the later wins.
FORMATS: dict[str, Format] = {"text/html": "html", "text/plain": "text", "application/json": "json"}


async def dispatch(
    request: Request, endpoint: str, answer_format: Format = "json", check: CheckName = CheckName.LINEARITY
) -> Response:
    workers: Workers = request.state.workers
    headers, takes_form = request.headers, jobs.ENDPOINTS[endpoint].takes_form
    _check_key(request, workers.settings.api_keys)
    content_type, is_gzipped = _media(request, takes_form)
    weight = COMPRESSION if is_gzipped or takes_form else 1
    workers.check_room(int(headers.get("content-length", 0)) * weight > LARGE_BYTES)
    accepts_gzip = _accepts_gzip(request)
    try:
        async with asyncio.timeout(workers.settings.deadline_seconds), received(request, workers) as body:
            job = jobs.Job(endpoint, body.content, content_type, is_gzipped, accepts_gzip, answer_format, check)
            async with _while_connected(request):
                result = await workers.run(job, body.size * weight > LARGE_BYTES)
    except TimeoutError:
        seconds = number(workers.settings.deadline_seconds)
        raise PastDeadline(f"No answer was ready in {seconds} s (LINECHECK_DEADLINE_SECONDS). Ask for less.") from None
    if isinstance(result, jobs.Refusal):
        request.state.trace = result.trace
        return problem_response(result.problem)
    return answer_response(result, workers)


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


def accepted_format(request: Request) -> Format:
    return FORMATS.get(_best_match(tuple(FORMATS), request.headers.get("accept", "")), "json")


def _accepts_gzip(request: Request) -> bool:
    """Codings are weighed as media types are, so they are parsed as subtypes of a made-up type."""
    codings = request.headers.get("accept-encoding", "").split(",")
    return bool(_best_match(("coding/gzip",), ",".join(f"coding/{coding}" for coding in codings)))


@lru_cache(maxsize=64)
def _best_match(offered: tuple[str, ...], header: str) -> str:
    try:
        return mimeparse.best_match(offered, header.lower())
    except mimeparse.MimeTypeParseException:
        return ""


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
