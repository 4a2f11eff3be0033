"""Receives a body within the limits: in memory if small, else in a file that lasts as long as the request.

The file has no name, so the system frees it however the server ends.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import IO

from starlette.requests import ClientDisconnect, Request

from linecheck.errors import Busy, UnreadableBody
from linecheck.limits import check_limit, limited_to
from linecheck.server.settings import get_settings
from linecheck.server.worker import LARGEST_IN_MEMORY
from linecheck.server.workers import Workers

# Small bodies and answers are always let through: they must not wait for large ones.
ALWAYS_HELD = 100_000


@dataclass(frozen=True)
class Body:
    content: bytes | int
    """The bytes, or the descriptor of the file that holds them."""
    size: int


@asynccontextmanager
async def received(request: Request, workers: Workers) -> AsyncIterator[Body]:
    declared = int(request.headers.get("content-length", 0))
    _check(declared, workers.held_bytes + declared, workers)
    chunks: list[bytes] = []
    size, file = 0, None
    with ExitStack() as stack:
        try:
            async for chunk in request.stream():
                size += len(chunk)
                workers.held_bytes += len(chunk)
                _check(size, workers.held_bytes, workers)
                chunks.append(chunk)
                if size > LARGEST_IN_MEMORY:
                    file = file or _spool(stack)
                    file.writelines(chunks)
                    chunks.clear()
            if file:
                file.flush()
            yield Body(file.fileno() if file else b"".join(chunks), size)
        except ClientDisconnect:
            raise UnreadableBody("The connection closed before the body was complete.") from None
        finally:
            workers.held_bytes -= size


def _spool(stack: ExitStack) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115
    # Its pages are freed when it is closed, which takes long enough to hold up every request.
    stack.callback(asyncio.get_running_loop().run_in_executor, None, file.close)
    return file


def _check(size: int, held: int, workers: Workers) -> None:
    with limited_to(get_settings()):
        check_limit("max_body_bytes", size, "bytes in the body")
    check_held(size, held, workers)


def check_held(size: int, held: int, workers: Workers) -> None:
    if size > ALWAYS_HELD and held > max(workers.settings.max_held_bytes, size):
        raise Busy(
            "Too many bytes of other requests are waiting (LINECHECK_MAX_HELD_BYTES). Try again shortly.",
            cause="bytes_held",
        )
