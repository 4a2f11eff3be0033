"""Requests a second; overload at four times capacity; and small requests beside million-row fits."""

import argparse
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.servers import Server, body_of, running, sound_columns

WORKERS, QUEUE = 2, 13
CAPACITY = WORKERS + 1 + QUEUE


def keep_posting(server: Server, body: bytes, until: float) -> list[tuple[int, float]]:
    results = []
    while time.monotonic() < until:
        results.append(server.send(body))
        # As a client that heeds Retry-After would, only less patiently.
        time.sleep(0.05 * (results[-1][0] == 503))
    return results


def throughput(seconds: float) -> None:
    for rows, predictors in ((200, 3), (10_000, 5), (100_000, 10)):
        body = body_of(sound_columns(rows, predictors), predictors)
        with running("linecheck") as server, ThreadPoolExecutor(4) as pool:
            until = time.monotonic() + seconds
            clients = [pool.submit(keep_posting, server, body, until) for _ in range(4)]
            served = sum(status == 200 for client in clients for status, _ in client.result())
        print(f"{rows:,} × {predictors}, 4 clients: {served / seconds:.1f} requests a second")


def overload(seconds: float) -> None:
    body, clients = body_of(sound_columns(10_000, 5), 5), 4 * CAPACITY
    with running("linecheck", workers=WORKERS, max_queue=QUEUE) as server, ThreadPoolExecutor(clients) as pool:
        until, memory = time.monotonic() + seconds, []
        calls = [pool.submit(keep_posting, server, body, until) for _ in range(clients)]
        for _ in range(6):
            time.sleep(seconds / 6.1)
            memory.append(round(server.memory()))
        statuses = Counter(status for call in calls for status, _ in call.result())
    print(f"{clients} clients on a capacity of {CAPACITY} for {seconds:g} s: {dict(statuses)}; memory in MB {memory}")
    if not statuses.keys() <= {200, 503}:
        raise SystemExit("some answers were neither 200 nor 503")


def beside_large_fits(seconds: float) -> None:
    large, small = body_of(sound_columns(1_000_000, 10), 10), body_of(sound_columns(200, 3), 3)
    with running("linecheck") as server, ThreadPoolExecutor(3) as pool:
        until, probes = time.monotonic() + seconds, []
        fits = [pool.submit(keep_posting, server, large, until) for _ in range(3)]
        while time.monotonic() < until:
            probes.append((server.send(None, "/healthz")[1], server.seconds(small)))
            time.sleep(0.05)
        done = Counter(status for fit in fits for status, _ in fit.result())
    for name, times in zip(("/healthz", "200 rows"), zip(*probes, strict=True), strict=True):
        print(
            f"{name} beside {dict(done)} million-row fits: median {statistics.median(times) * 1e3:.0f} ms, worst "
            f"{max(times) * 1e3:.0f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of overload; the other parts take less")
    seconds = parser.parse_args().seconds
    throughput(seconds / 6)
    overload(seconds)
    beside_large_fits(seconds / 3)


if __name__ == "__main__":
    main()
