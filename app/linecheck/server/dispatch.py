"""An HTTP request → a job for a worker → an HTTP response."""

import asyncio
import hmac
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from linecheck.prose import number, quote
from linecheck.schemas.base import CheckName
from linecheck.server import jobs
from linecheck.server.bodies import received
from linecheck.server.problems import problem_response
from linecheck.server.refusals import PastDeadline, Unauthorized, UnsupportedMedia
from linecheck.server.workers import Workers

LARGE_BYTES = 4_000_000
# About how much gzip, a workbook or Parquet shrinks a table.
COMPRESSION = 4
# `curl -d` sends the form type, and a browser's fetch() plain text, unless told otherwise.
READ_AS_JSON = ("", "application/json", "application/x-www-form-urlencoded", "text/plain")
FORMATS: dict[str, jobs.Format] = {"application/json": "json", "text/html": "html", "text/plain": "text", "*/*": "json"}
# A report has no script, and callers' text must never become one.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


async def dispatch(
    request: Request, endpoint: str, answer_format: jobs.Format = "json", check: CheckName = "linearity"
) -> Response:
    workers: Workers = request.state.workers
    headers, takes_form = request.headers, jobs.ENDPOINTS[endpoint].takes_form
    _check_key(request, workers.settings.api_keys)
    content_type, is_gzipped = _media(request, takes_form)
    weight = COMPRESSION if is_gzipped or takes_form else 1
    workers.check_room(int(headers.get("content-length", 0)) * weight > LARGE_BYTES)
    accepts_gzip = "gzip" in _preferences(headers.get("accept-encoding", ""))
    try:
        async with asyncio.timeout(workers.settings.deadline_seconds), received(request, workers) as body:
            job = jobs.Job(endpoint, body.content, content_type, is_gzipped, accepts_gzip, answer_format, check)
            result = await workers.run(job, body.size * weight > LARGE_BYTES)
            if isinstance(result, jobs.Refusal):
                request.state.trace = result.trace
                return problem_response(result.problem)
            return _response(result)
    except TimeoutError:
        seconds = number(workers.settings.deadline_seconds)
        raise PastDeadline(f"No answer was ready in {seconds} s (LINECHECK_DEADLINE_SECONDS). Ask for less.") from None


def accepted_format(request: Request) -> jobs.Format:
    wanted = [FORMATS[media] for media in _preferences(request.headers.get("accept", "")) if media in FORMATS]
    return wanted[0] if wanted else "json"


def _preferences(header: str) -> list[str]:
    """The items of an Accept header, most wanted first."""
    qualities = {}
    for item in header.lower().replace(" ", "").split(",")[:30]:
        quality = item.partition(";q=")[2][:5]
        qualities[item.partition(";")[0]] = float(quality) if quality.replace(".", "", 1).isdecimal() else 1.0
    return sorted((item for item in qualities if qualities[item]), key=lambda item: (-qualities[item], item == "*/*"))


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


def _response(answer: jobs.Answer) -> Response:
    headers = {"vary": "Accept, Accept-Encoding", "content-security-policy": REPORT_POLICY}
    if answer.is_gzipped:
        headers["content-encoding"] = "gzip"
    if not isinstance(answer.body, Path):
        return Response(answer.body, headers=headers, media_type=answer.media_type)
    headers["content-length"] = str(answer.body.stat().st_size)
    # Opened now, the file can be read after its name is removed.
    return StreamingResponse(_chunks(answer.body.open("rb")), headers=headers, media_type=answer.media_type)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(2**20):
            yield chunk
