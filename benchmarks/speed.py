"""Posts the same bodies to linecheck and two peers over HTTP, in turn, and prints median times and peak memory."""

import argparse
import statistics
from contextlib import ExitStack
from itertools import chain

from benchmarks.servers import COMMANDS, body_of, running, sound_columns

# rows, predictors, and requests to each server in each round
SIZES = [(200, 3, 100), (10_000, 5, 15), (100_000, 10, 3), (1_000_000, 10, 1)]
WARM_UPS, ROUNDS = 6, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--most-rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    names = ["linecheck"] if arguments.alone else list(COMMANDS)
    print("| rows × predictors |", " | ".join(names), "| times the faster peer |")
    for rows, predictors, repeats in (size for size in SIZES if size[0] <= arguments.most_rows):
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


if __name__ == "__main__":
    main()
