"""Least squares over HTTP: the same bodies go to linecheck and two peers in turn. Median times and peak memory."""

import statistics
from contextlib import ExitStack
from itertools import chain

from benchmarks.servers import COMMANDS, body_of, running, sound_columns

# rows, predictors, and requests to each server in each round
SIZES = [(200, 3, 100), (10_000, 5, 15), (100_000, 10, 3), (1_000_000, 10, 1)]
WARM_UPS, ROUNDS = 6, 3


def report(alone: bool) -> None:
    names = ["linecheck"] if alone else list(COMMANDS)
    print("| rows × predictors |", " | ".join(names), "| times the faster peer |")
    for rows, predictors, repeats in SIZES:
        body, small = body_of(sound_columns(rows, predictors), predictors), body_of(sound_columns(200, 3), 3)
        with ExitStack() as stack:
            servers = [stack.enter_context(running(name)) for name in names]
            for server in servers * WARM_UPS:
                server.seconds(small)
                server.forget_peak()
            idle = [server.memory() for server in servers]
            # Memory is that of the first request: later ones may land on other workers.
            first = [server.seconds(body) and server.memory("VmHWM") for server in servers]
            rounds = [[[server.seconds(body) for _ in range(repeats)] for server in servers] for _ in range(ROUNDS)]
        times = [statistics.median(chain.from_iterable(own)) for own in zip(*rounds, strict=True)]
        cells = [f"{t * 1e3:,.1f} ms, {peak - rest:,.0f} MB" for t, peak, rest in zip(times, first, idle, strict=True)]
        print(
            f"| {rows:,} × {predictors} |",
            " | ".join(cells),
            f"| {min(times[1:] or times) / times[0]:.1f} |",
            flush=True,
        )
