"""`linecheck batch`: a file and a formula → one model for each group or response."""

import argparse
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from linecheck.cli.answering import NOT_OK, OK, add_arguments, inputs_of, write
from linecheck.cli.flags import add_flags, names_in
from linecheck.errors import InputError, NotInstalled
from linecheck.library.functions import batch
from linecheck.machine import ONE_THREAD_EACH, cpu_count
from linecheck.prose import quote
from linecheck.schemas.batch import Batch

START_SECONDS = 1


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit and check one model for each group, or for each response, and say which faults recur."
    add_arguments(parser, Batch)
    parser.epilog = "The exit code is 0 if every verdict is ok, 1 if any is not, 2 for bad input and 3 for a failure."
    parser.add_argument("--by", metavar="A,B", type=names_in, action="extend", help="the columns that name the groups")
    parser.add_argument(
        "--responses", metavar="A,B", type=names_in, action="extend", help="columns that take the response's place"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", metavar="NUMBER", type=int, help="processes to use (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, such as tcp://10.0.0.5:8786")
    add_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    file, keywords = inputs_of(arguments)
    with _on_dask(arguments.scheduler) if arguments.scheduler else _on_cores(arguments.workers) as executor:
        answer = batch(file, arguments.formula, arguments.by, arguments.responses, executor, **keywords)
    write(answer, arguments)
    return OK if answer.summary.ok == answer.summary.models else NOT_OK


class _PoolOnceWorthIt(ProcessPoolExecutor):
    """Does the first second of work in this process, as starting others takes about as long."""

    _seconds_worked = 0.0

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        if self._seconds_worked > START_SECONDS:
            return super().submit(work, *arguments, **keywords)
        started, done = time.monotonic(), Future[Any]()
        done.set_result(work(*arguments, **keywords))
        self._seconds_worked += time.monotonic() - started
        return done


@contextmanager
def _on_cores(workers: int | None) -> Iterator[Executor | None]:
    if workers is not None and workers < 1:
        raise InputError("--workers must be at least 1.")
    if (workers := workers or cpu_count()) == 1:
        yield None
        return
    os.environ.update(ONE_THREAD_EACH | dict(os.environ))
    # A fork would copy the locks of the threads that read the file and show the progress. Ctrl-C is for this process.
    context, deaf = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    with _PoolOnceWorthIt(workers, context, signal.signal, deaf) as executor:
        yield executor


@contextmanager
def _on_dask(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise NotInstalled("--scheduler needs Dask: pip install 'linecheck[dask]'.") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {quote(address)}.") from None
    with client:
        yield client.get_executor()
