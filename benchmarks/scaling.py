"""Time and memory as the rows grow, for the shapes of request that could grow faster than the rows."""

import argparse
from collections.abc import Callable

import numpy as np

from benchmarks.servers import body_of, running, sound_columns

PREDICTORS = 5


def records(columns: dict[str, np.ndarray], _: np.ndarray) -> bytes:
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return body_of([dict(zip(columns, row, strict=True)) for row in rows], PREDICTORS)


def clusters(count: int) -> Callable[..., bytes]:
    def make(columns: dict[str, np.ndarray], rows: np.ndarray) -> bytes:
        g = np.random.default_rng(0).integers(count, size=len(rows))
        return body_of(columns | {"g": g, "y": columns["y"] + np.sin(g)}, PREDICTORS, cluster_by="g")

    return make


def failing(columns: dict[str, np.ndarray], rows: np.ndarray) -> bytes:
    skewed = np.random.default_rng(0).exponential(size=len(rows)) - 1
    y = columns["y"] + columns["x0"] ** 2 + 3 * np.exp(0.5 * columns["x1"]) * skewed
    return body_of(columns | {"y": y + 1e4 * (rows == 7)}, PREDICTORS)


SHAPES: dict[str, Callable[..., bytes]] = {
    "columns": lambda columns, _: body_of(columns, PREDICTORS),
    "records": records,
    "a 200-level category": lambda c, rows: body_of(c | {"g": [f"g{i % 200}" for i in rows]}, PREDICTORS, " + g"),
    "10,000 clusters": clusters(10_000),
    "5 clusters": clusters(5),
    "a declared order": lambda c, rows: body_of(c | {"t": rows[::-1].copy()}, PREDICTORS, order_by="t"),
    "four checks failing": failing,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000, 100_000, 200_000])
    sizes = parser.parse_args().rows
    print("| 5 predictors, with |", " | ".join(f"{rows:,} rows" for rows in sizes), "|")
    for name, make in SHAPES.items():
        cells = []
        for rows in sizes:
            body = make(sound_columns(rows, PREDICTORS), np.arange(rows))
            with running("linecheck") as server:
                server.seconds(make(sound_columns(1000, PREDICTORS), np.arange(1000)))
                server.forget_peak()
                idle, seconds = server.memory(), min(server.seconds(body) for _ in range(3))
                cells.append(f"{seconds:.2f} s, {server.memory('VmHWM') - idle:,.0f} MB")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
