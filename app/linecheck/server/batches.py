"""A batch, spread over the workers. One cuts it into shares, any that are free fit them, and one joins the rows.

Each share waits its turn with the other long work, so a batch takes every idle core but never the one kept for quick
requests. The server only passes bytes along, and keeps them on disk once they are many.
"""

import asyncio
import pickle
import tempfile
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace

from linecheck.limits import check_limit, limited_to
from linecheck.server.bodies import check_held
from linecheck.server.jobs import Job, Refusal
from linecheck.server.worker import Reply
from linecheck.server.workers import Workers

# Rows leave in order, so some shares must be queued for a core that ends early.
SHARES_A_CORE = 2


async def run_batch(
    job: Job, plan: Reply, workers: Workers, send_lines: Callable[[bytes], Awaitable[None]] | None = None
) -> Reply | Refusal:
    """`plan` is the answer to the job's first stage. Cancelling this stops every share."""
    running = deque[asyncio.Task[Reply | Refusal]]()
    workers.held_bytes += plan.size
    try:
        check_held(plan.size, workers.held_bytes, workers)
        with workers.in_shares(), tempfile.TemporaryFile() as done:
            pickle.dump(pickle.load(plan.file), done)
            while running or plan.file.tell() < plan.size:
                while len(running) < SHARES_A_CORE * workers.cores and plan.file.tell() < plan.size:
                    share = replace(job, stage="share", body=pickle.load(plan.file))
                    running.append(asyncio.create_task(workers.run_share(share)))
                await asyncio.wait([running[0]])
                if isinstance(reply := running.popleft().result(), Refusal):
                    return reply
                with reply.file:
                    rows, lines = pickle.load(reply.file)
                done.write(rows)
                with limited_to(workers.settings):
                    check_limit("max_answer_bytes", done.tell(), "bytes in the answer", "", "Send the batch in parts.")
                if send_lines:
                    await send_lines(lines)
            done.flush()
            return await workers.run_share(replace(job, stage="join", body=done.fileno()))
    finally:
        workers.held_bytes -= plan.size
        plan.file.close()
        # The last first, so that none that waits takes the place of one that is stopped.
        for task in reversed(running):
            task.cancel()
            task.add_done_callback(_discard)


def _discard(task: asyncio.Task[Reply | Refusal]) -> None:
    if not task.cancelled() and not task.exception() and isinstance(reply := task.result(), Reply):
        reply.file.close()
