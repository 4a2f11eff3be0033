"""One worker process, on a socket of its own.

A general pool passes every job through shared pipes and helper threads, to whichever process wakes first. Here a job
goes straight to a chosen worker, and workers share no lock that a killed one could leave held.
"""

import asyncio
import gc
import multiprocessing
import multiprocessing.util
import os
import pickle
import signal
import socket
import tempfile
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing.context import ForkServerContext
from multiprocessing.process import BaseProcess
from typing import IO

from linecheck import machine
from linecheck.schemas.base import Status
from linecheck.server import jobs
from linecheck.services.use_cases import USE_CASES

ENVIRONMENT = {
    **machine.ONE_THREAD_EACH,
    # Lets glibc reuse an array's memory rather than hand it back, and fault it in by huge pages.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
PRELOADED = [__name__, "jinja2", "scipy.optimize", "scipy.sparse.csgraph", "scipy.spatial"]
PRELOADED += [use_case.module for use_case in USE_CASES.values()]
PRELOADED += ["linecheck.services.focus.answer", "linecheck.services.focus.by_remedy"]
LENGTH_BYTES, CHUNK_BYTES = 8, 2**20
# Any larger body or answer is kept in a file, so that the server neither holds it in memory nor stalls on copying it.
LARGEST_IN_MEMORY = 2_000_000
LONGEST_SOCKET_FOLDER, SHORT_FOLDERS = 60, ("/tmp", "/var/tmp", "/dev/shm")


@dataclass(frozen=True)
class Reply:
    """An answer as the server holds it: in memory if small, else on disk. Whoever takes it closes the file."""

    file: IO[bytes]
    size: int
    media_type: str
    is_gzipped: bool
    verdicts: dict[Status, int]


class Worker:
    def __init__(
        self, process: BaseProcess, channel: socket.socket, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._process, self._channel, self._reader, self._writer = process, channel, reader, writer
        self._memory_at_start = machine.bytes_used_by(process.pid)

    @classmethod
    async def start(cls) -> "Worker":
        ours, theirs = socket.socketpair()
        with theirs:
            process = _forks().Process(target=_serve, args=(theirs,))
            process.start()
        try:
            return cls(process, ours, *await asyncio.open_unix_connection(sock=ours, limit=CHUNK_BYTES))
        except BaseException:
            ours.close()  # The process ends when its socket does.
            raise

    @property
    def is_alive(self) -> bool:
        return not (self._reader.at_eof() or self._writer.is_closing())

    def memory_taken(self) -> int:
        """Count the bytes beyond those that every worker shares with the process it was forked from."""
        return max(machine.bytes_used_by(self._process.pid) - self._memory_at_start, 0)

    async def run(self, job: jobs.Job) -> Reply | jobs.Refusal:
        """This raises EOFError or ConnectionError if the process dies."""
        if not self.is_alive:
            raise EOFError
        # One byte opens each job, and carries the descriptor of its body if that is in a file.
        socket.send_fds(self._channel, [b"\0"], [job.body] if isinstance(job.body, int) else [])
        self._writer.write(pickle.dumps(job))
        length = int.from_bytes(await self._reader.readexactly(LENGTH_BYTES))
        result, size = pickle.loads(await self._reader.readexactly(length))
        if isinstance(result, jobs.Refusal):
            return result
        with ExitStack() as unless_complete:
            file = unless_complete.enter_context(tempfile.SpooledTemporaryFile(LARGEST_IN_MEMORY))
            while left := size - file.tell():
                file.write(await self._reader.readexactly(min(left, CHUNK_BYTES)))
            file.seek(0)
            unless_complete.pop_all()
        return Reply(file, size, result.media_type, result.is_gzipped, result.verdicts)

    def kill(self, reason: Exception | None = None) -> None:
        """A job that was running raises `reason`."""
        if reason:
            self._reader.set_exception(reason)
        self._process.kill()
        self._writer.transport.abort()


@cache
def _forks() -> ForkServerContext:
    os.environ.update(ENVIRONMENT | dict(os.environ))
    # The fork server listens in the temporary folder, and a socket's whole path must fit in about 100 bytes.
    chosen = tempfile.gettempdir()
    if len(os.fsencode(chosen)) > LONGEST_SOCKET_FOLDER:
        tempfile.tempdir = next((folder for folder in SHORT_FOLDERS if os.access(folder, os.W_OK)), chosen)
        multiprocessing.util.get_temp_dir()
        tempfile.tempdir = chosen
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    return context


def _serve(channel: socket.socket) -> None:
    # The server decides when workers stop, so that a signal to the whole group lets requests in flight finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    # Collecting during a job would walk the millions of objects that parsing makes, again and again.
    gc.disable()
    with channel, channel.makefile("rb") as incoming, suppress(EOFError, ConnectionError):
        while True:
            _send(_run_next(channel, incoming), channel)
            gc.collect(0)


def _end_with_server() -> None:
    """A worker in the middle of a job would not otherwise notice that the server was killed."""
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(1)


def _run_next(channel: socket.socket, incoming: IO[bytes]) -> jobs.Answer | jobs.Refusal:
    descriptors = socket.recv_fds(channel, 1, 1)[1]
    job: jobs.Job = pickle.load(incoming)
    if isinstance(job.body, bytes):
        return jobs.run(job)
    with os.fdopen(descriptors[0], "rb") as file:
        return jobs.run(replace(job, body=file.fileno()))


def _send(result: jobs.Answer | jobs.Refusal, channel: socket.socket) -> None:
    """The body follows the pickle, so that the server need never hold a large one in memory."""
    body = b""
    if isinstance(result, jobs.Answer):
        body, result = result.body, replace(result, body=b"")
    head = pickle.dumps((result, len(body)))
    channel.sendall(len(head).to_bytes(LENGTH_BYTES) + head + body[:CHUNK_BYTES])
    if len(body) > CHUNK_BYTES:
        channel.sendall(memoryview(body)[CHUNK_BYTES:])
