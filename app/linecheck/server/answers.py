"""Sends an answer no faster than the client reads it, and counts it as held until then."""

from collections.abc import AsyncIterator
from typing import IO

from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from linecheck.server.bodies import ALWAYS_HELD, check_held
from linecheck.server.worker import CHUNK_BYTES, Reply
from linecheck.server.workers import Workers

# A report has no script, and callers' text must never become one.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def answer_response(reply: Reply, workers: Workers) -> Response:
    headers = {"vary": "Accept, Accept-Encoding", "content-security-policy": REPORT_POLICY}
    if reply.is_gzipped:
        headers["content-encoding"] = "gzip"
    if reply.size > ALWAYS_HELD:
        return HeldAnswer(reply, headers, workers)
    with reply.file:
        return Response(reply.file.read(), headers=headers, media_type=reply.media_type)


class HeldAnswer(StreamingResponse):
    def __init__(self, reply: Reply, headers: dict[str, str], workers: Workers) -> None:
        headers["content-length"] = str(reply.size)
        super().__init__(_chunks(reply.file), headers=headers, media_type=reply.media_type)
        self.reply, self.workers = reply, workers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.workers.held_bytes += self.reply.size
        try:
            check_held(self.reply.size, self.workers.held_bytes, self.workers)
            await self.stream_response(send)
        finally:
            self.workers.held_bytes -= self.reply.size
            self.reply.file.close()


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk
