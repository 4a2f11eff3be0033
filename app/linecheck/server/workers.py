"""A bounded pool of processes, with a bounded queue in front of it.

A request's size says little about its cost, so work is judged by the time it has taken. Long work may fill every
process but one. A job that turns out long on that last one runs on while nobody needs it; when somebody does, the job
is stopped and queued with the long work, to start again.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

from linecheck import machine
from linecheck.errors import Busy, OutOfMemory, WorkerLost
from linecheck.server.jobs import Job, Refusal
from linecheck.server.settings import Settings
from linecheck.server.worker import Reply, Worker

# The rest is for the server, the idle workers' code, and what a job can take between two looks.
SHARE_OF_MEMORY = 0.75
WATCH_EVERY_SECONDS = 0.05
# A job that holds this much of the memory in use when it runs out would not fit on its own either.
MOSTLY_ITS_OWN = 0.9
QUEUE_IS_FULL = "Every worker is busy and the queue is full (LINECHECK_MAX_QUEUE). Try again shortly."


class Workers:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.cores = settings.workers or machine.cpu_count()
        self.size = self.cores + 1
        self.memory = settings.max_memory_bytes or int(SHARE_OF_MEMORY * machine.memory_bytes())
        self._any, self._long = asyncio.Semaphore(self.size), asyncio.Semaphore(self.cores)
        self._idle: list[Worker] = []
        self._busy: list[Worker] = []
        self.in_flight = self.held_bytes = self._long_in_flight = self._waiting = 0

    @classmethod
    @asynccontextmanager
    async def running(cls, settings: Settings) -> AsyncIterator["Workers"]:
        workers = cls(settings)
        watch = asyncio.create_task(workers._watch_memory())
        try:
            for _ in range(workers.size):
                workers._idle.append(await Worker.start())
            yield workers
        finally:
            watch.cancel()
            for worker in workers._idle + workers._busy:
                worker.kill()

    def check_room(self, is_long: bool) -> None:
        if self.in_flight >= self.size + self.settings.max_queue or (is_long and self._is_full_of_long_work()):
            raise Busy(QUEUE_IS_FULL, cause="queue_full")

    def _is_full_of_long_work(self) -> bool:
        """Half of the queue is kept for quick work."""
        return self._long_in_flight >= self.size - 1 + self.settings.max_queue // 2

    async def run(self, job: Job, is_long: bool) -> Reply | Refusal:
        """`is_long` says that the job is known to be long. Cancelling this kills the worker that runs it."""
        self.check_room(is_long)
        self.in_flight += 1
        try:
            if not is_long and (result := await self._run_unless_in_the_way(job)):
                return result
            return await self._run_long(job)
        finally:
            self.in_flight -= 1

    @contextmanager
    def in_shares(self) -> Iterator[None]:
        """Counts work that was let in, and goes on as shares, as one long job."""
        self.in_flight += 1
        self._long_in_flight += 1
        try:
            yield
        finally:
            self.in_flight -= 1
            self._long_in_flight -= 1

    async def run_share(self, job: Job) -> Reply | Refusal:
        async with self._long, self._worker() as worker:
            return await worker.run(job)

    async def _run_long(self, job: Job) -> Reply | Refusal:
        if self._is_full_of_long_work():
            raise Busy(QUEUE_IS_FULL, cause="queue_full")
        async with self._long_turn(), self._worker() as worker:
            return await worker.run(self._with_idle_cores(job))

    async def _run_unless_in_the_way(self, job: Job) -> Reply | Refusal | None:
        async with self._worker() as worker:
            work = asyncio.create_task(worker.run(self._with_idle_cores(job)))
            try:
                await asyncio.wait([work], timeout=self.settings.quick_seconds)
                while not work.done() and self._long.locked() and not self._waiting:
                    await asyncio.wait([work], timeout=WATCH_EVERY_SECONDS)
                if work.done():
                    return work.result()
                if not self._long.locked():
                    async with self._long_turn():
                        return await work
                worker.kill()
                return None
            finally:
                work.cancel()

    def _with_idle_cores(self, job: Job) -> Job:
        return replace(job, cores=max(self.cores - len(self._busy), 0) + 1)

    @asynccontextmanager
    async def _long_turn(self) -> AsyncIterator[None]:
        self._long_in_flight += 1
        try:
            async with self._long:
                yield
        finally:
            self._long_in_flight -= 1

    @asynccontextmanager
    async def _worker(self) -> AsyncIterator[Worker]:
        self._waiting += 1
        try:
            await self._any.acquire()
        finally:
            self._waiting -= 1
        try:
            worker = await self._take()
            self._busy.append(worker)
            try:
                yield worker
            except BaseException:
                worker.kill()
                raise
            finally:
                self._busy.remove(worker)
            self._idle.append(worker)
        except (EOFError, ConnectionError):
            raise WorkerLost("The worker died on this request. If that happens again, it ran out of memory.") from None
        finally:
            self._any.release()

    async def _take(self) -> Worker:
        """Take the last used, whose caches are warm, or start one in place of any that died."""
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            worker.kill()
        return await Worker.start()

    async def _watch_memory(self) -> None:
        """Stop a worker before the kernel does, which in Kubernetes kills the whole container."""
        while True:
            await asyncio.sleep(WATCH_EVERY_SECONDS)
            if not self._busy:
                continue
            used = {worker: worker.memory_taken() for worker in self._idle + self._busy if worker.is_alive}
            if sum(used.values()) > self.memory:
                self._free_memory(used)

    def _free_memory(self, used: dict[Worker, int]) -> None:
        for worker in self._idle:
            worker.kill()
            used.pop(worker, None)
        if sum(used.values()) <= self.memory:
            return
        largest = max(used, key=used.__getitem__)
        limit = f"{self.memory:,} bytes (LINECHECK_MAX_MEMORY_BYTES)"
        if used[largest] >= MOSTLY_ITS_OWN * sum(used.values()):
            largest.kill(OutOfMemory(f"This request needs more memory than {limit}. Use fewer rows, columns or terms."))
        else:
            largest.kill(
                Busy(
                    f"This request and others need more memory together than {limit}. Try again shortly.",
                    cause="memory_shared",
                )
            )
