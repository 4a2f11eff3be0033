"""A batch from start to end, in this process or on an executor. The server spreads the same steps over its workers."""

from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing

from linecheck.data.table import Table
from linecheck.limits import current_limits
from linecheck.progress import announce
from linecheck.schemas.batch import Batch, BatchRow
from linecheck.schemas.requests import BatchRequest
from linecheck.services.batch.fitting import fit_packed, fit_share, packed
from linecheck.services.batch.planning import Share, plan_batch
from linecheck.services.batch.summary import batch_of


def batch(table: Table, request: BatchRequest, executor: Executor | None = None) -> Batch:
    plan, rows = plan_batch(table, request), list[BatchRow]()
    done = (fit_share(share) for share in plan.shares) if executor is None else _on_executor(plan.shares, executor)
    with closing(done):
        for share_rows in done:
            rows += share_rows
            announce(f"{len(rows):,} of {plan.models:,} models")
    return batch_of(rows, plan.notes, request.options.confidence)


def _on_executor(shares: Iterator[Share], executor: Executor) -> Generator[list[BatchRow], None, None]:
    """It uses only `submit`, `result` and `cancel`, so a Dask client will do as well as its executor."""
    futures = []
    try:
        for share in shares:
            futures.append(executor.submit(fit_packed, packed(share), current_limits()))
        for future in futures:
            yield future.result()
    except BaseException:
        for future in futures:
            future.cancel()
        raise
