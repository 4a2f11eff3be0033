"""One worker process, on a socket of its own.

A general pool passes every job through shared pipes and helper threads, to whichever process wakes first. Here a job
goes straight to a chosen worker, and workers share no lock that a killed one could leave held.
"""

import asyncio
import gc
import multiprocessing
import os
import pickle
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess

from linecheck.server import jobs

ENVIRONMENT = {
    # Each worker has one core to itself, where BLAS's own threads would only get in each other's way.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    # Lets glibc reuse an array's memory rather than hand it back, and fault it in by huge pages.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
PRELOADED = [__name__, "scipy.signal"]
LENGTH_BYTES = 8


@dataclass(frozen=True)
class Worker:
    process: BaseProcess
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @classmethod
    async def start(cls) -> "Worker":
        os.environ.update(ENVIRONMENT | dict(os.environ))
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        ours, theirs = socket.socketpair()
        with theirs:
            process = context.Process(target=_serve, args=(theirs,))
            process.start()
        return cls(process, *await asyncio.open_unix_connection(sock=ours, limit=jobs.LARGEST_PIPED))

    @property
    def is_alive(self) -> bool:
        return not (self.reader.at_eof() or self.writer.is_closing())

    async def run(self, job: jobs.Job) -> jobs.Answer | jobs.Refusal:
        """Raises EOFError or ConnectionError if the process dies."""
        self.writer.write(pickle.dumps(job))
        length = int.from_bytes(await self.reader.readexactly(LENGTH_BYTES))
        return pickle.loads(await self.reader.readexactly(length))

    def kill(self) -> None:
        self.process.kill()
        self.writer.close()


def _serve(channel: socket.socket) -> None:
    # The server decides when workers stop, so that a signal to the whole group lets requests in flight finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    # Collecting during a job would walk the millions of objects that parsing makes, again and again.
    gc.disable()
    with channel, channel.makefile("rb") as incoming, suppress(EOFError, ConnectionError):
        while True:
            result = pickle.dumps(jobs.run(pickle.load(incoming)))
            channel.sendall(len(result).to_bytes(LENGTH_BYTES) + result)
            gc.collect(0)
