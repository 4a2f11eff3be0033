"""A bounded pool of processes, with a bounded queue in front of it."""

import asyncio
import multiprocessing
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import loky
from pebble import ProcessExpired, ProcessPool

from app import jobs
from app.errors import Busy, Failure
from app.settings import Settings

# Each worker has one core to itself, where BLAS's own threads would only get in each other's way.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
PRELOADED = ["app.jobs", "scipy.signal"]


class Workers:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        cores = settings.workers or loky.cpu_count()
        # One process more than large requests may fill, so that small ones never wait behind them.
        self.size = cores + 1
        self._any, self._large = asyncio.Semaphore(self.size), asyncio.Semaphore(cores)
        self.in_flight = self.large_in_flight = self.held_bytes = 0
        self._pool = self._start()

    @classmethod
    @asynccontextmanager
    async def running(cls, settings: Settings) -> AsyncIterator["Workers"]:
        workers = cls(settings)
        try:
            await workers.run(jobs.Job("diagnose", b"{}"), is_large=False)
            yield workers
        finally:
            workers._pool.stop()
            await asyncio.to_thread(workers._pool.join)

    def _start(self) -> ProcessPool:
        os.environ.update(ONE_THREAD | dict(os.environ))
        context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
        context.set_forkserver_preload(PRELOADED)
        return ProcessPool(self.size, context=context)

    def revive(self) -> None:
        """A worker killed while it holds the pool's lock breaks the pool, which is then replaced whole."""
        if not self._pool.active:
            self._pool.stop()
            self._pool = self._start()

    def check_room(self, is_large: bool) -> None:
        queue = self.settings.max_queue
        if self.in_flight >= self.size + queue or (is_large and self.large_in_flight >= self.size - 1 + queue // 2):
            raise Busy("Every worker is busy and the queue is full (LINECHECK_MAX_QUEUE). Try again shortly.")

    async def run(self, job: jobs.Job, is_large: bool) -> jobs.Answer | jobs.Refusal:
        """Cancelling this kills the worker that runs the job."""
        self.check_room(is_large)
        self.in_flight += 1
        self.large_in_flight += is_large
        try:
            async with self._large if is_large else nullcontext(), self._any:
                self.revive()
                return await asyncio.wrap_future(self._pool.schedule(jobs.run, [job]))
        except ProcessExpired:
            raise Failure("The worker died on this request, most likely for lack of memory. Try fewer rows.") from None
        except RuntimeError:
            raise Busy("The workers are being restarted. Try again shortly.") from None
        finally:
            self.in_flight -= 1
            self.large_in_flight -= is_large
