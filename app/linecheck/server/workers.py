"""A bounded pool of processes, with a bounded queue in front of it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import loky

from linecheck.server import jobs
from linecheck.server.refusals import Busy, WorkerLost
from linecheck.server.settings import Settings
from linecheck.server.worker import Worker


class Workers:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        cores = settings.workers or loky.cpu_count()
        # One process more than large requests may fill, so that small ones never wait behind them.
        self.size = cores + 1
        self._any, self._large = asyncio.Semaphore(self.size), asyncio.Semaphore(cores)
        self._idle: list[Worker] = []
        self.in_flight = self.large_in_flight = self.held_bytes = 0

    @classmethod
    @asynccontextmanager
    async def running(cls, settings: Settings) -> AsyncIterator["Workers"]:
        workers = cls(settings)
        try:
            for _ in range(workers.size):
                workers._idle.append(await Worker.start())
            yield workers
        finally:
            for worker in workers._idle:
                worker.kill()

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
                return await self._run_on(await self._take(), job)
        except (EOFError, ConnectionError):
            raise WorkerLost("The worker died on this request. If that happens again, it ran out of memory.") from None
        finally:
            self.in_flight -= 1
            self.large_in_flight -= is_large

    async def _take(self) -> Worker:
        """The last used, whose caches are warm; a new one in place of any that died."""
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            worker.kill()
        return await Worker.start()

    async def _run_on(self, worker: Worker, job: jobs.Job) -> jobs.Answer | jobs.Refusal:
        try:
            result = await worker.run(job)
        except BaseException:
            worker.kill()
            raise
        self._idle.append(worker)
        return result
