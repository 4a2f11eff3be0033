"""Time and memory at ten times the rows, for each kind of model and endpoint, and the shapes that could grow faster."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
from numpy.random import Generator

from benchmarks.servers import running, sound_columns
from benchmarks.verdicts import line

PREDICTORS, ROWS_A_UNIT = 5, 10
FORMULA = "y ~ " + " + ".join(f"x{j}" for j in range(PREDICTORS))
Columns = dict[str, Any]


def table(rows: int) -> Columns:
    """Sound columns, and beside them a response or a grouping for every shape to choose from."""
    rng, columns = np.random.default_rng(0), sound_columns(rows, PREDICTORS)
    unit, mean = np.arange(rows) // ROWS_A_UNIT, np.exp(0.3 * columns["x0"])
    east, north = rng.uniform(size=(2, rows))
    return columns | {
        "unit": unit,
        "t": np.arange(rows) % ROWS_A_UNIT,
        "site": rng.integers(5, size=rows),
        "shop": rng.integers(200, size=rows),
        "east": east,
        "north": north,
        "by_unit": columns["y"] + rng.normal(size=unit.max() + 1)[unit],
        "by_place": columns["y"] + np.sin(20 * east) * np.cos(20 * north),
        "yes": rng.binomial(1, mean / (1 + mean)),
        "count": rng.negative_binomial(2, 2 / (2 + mean)),
        "faulty": faulty(columns, rng),
    }


def faulty(columns: Columns, rng: Generator) -> np.ndarray:
    """A curve, a funnel, a skew and an outlier."""
    skewed = rng.exponential(size=len(columns["y"])) - 1
    y = columns["y"] + columns["x0"] ** 2 + 3 * np.exp(0.5 * columns["x1"]) * skewed
    y[7] += 1e4
    return y


def as_records(columns: Columns) -> list[Columns]:
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


@dataclass(frozen=True)
class Shape:
    name: str
    response: str = "y"
    more_terms: str = ""
    model: dict[str, Any] = field(default_factory=dict)
    endpoint: str = "diagnose"
    fields: Callable[[Columns], dict[str, Any]] = lambda _: {}
    """The other fields of the request, given the columns that it uses."""

    def body(self, rows: int) -> bytes:
        everything, model = table(rows), {"formula": FORMULA + self.more_terms} | self.model
        words = re.findall(r"\w+", f"{model}")
        named = [name for name in everything if name in words]
        columns = {name: everything[name] for name in named} | {"y": everything[self.response]}
        request = {"data": columns, "model": model} | self.fields(columns)
        return orjson.dumps({k: v for k, v in request.items() if v is not None}, option=orjson.OPT_SERIALIZE_NUMPY)


TWO_MODELS = {"model": None, "models": [{"formula": FORMULA}, {"formula": "y ~ ns(x0, 4) + x1"}]}
SHAPES = [
    Shape("columns"),
    Shape("records", fields=lambda columns: {"data": as_records(columns)}),
    Shape("four checks failing", "faulty"),
    Shape("a 200-level category", more_terms=" + factor(shop)"),
    Shape("clusters of 10 in time order", "by_unit", model={"cluster_by": "unit", "order_by": "t"}),
    Shape("5 clusters", model={"cluster_by": "site"}),
    Shape("places", "by_place", model={"coordinates": {"x": "east", "y": "north"}}),
    Shape("logistic", "yes", model={"family": "binomial"}),
    Shape("negative binomial", "count", model={"family": "negative_binomial"}),
    Shape("absorbed units and times", "by_unit", " | unit + t"),
    Shape("a random slope", "by_unit", " + (x0 | unit)"),
    Shape("remedies for four faults", "faulty", endpoint="remedies"),
    Shape("a focus among four faults", "faulty", fields=lambda _: {"options": {"focus": "x2"}}),
    Shape("logistic effects", "yes", model={"family": "binomial"}, endpoint="effects"),
    Shape("predictions for every row", "faulty", endpoint="predict", fields=lambda columns: {"new_data": columns}),
    Shape("a comparison of two", endpoint="compare", fields=lambda _: TWO_MODELS),
    Shape("coverage by 200 groups", more_terms=" + shop", endpoint="coverage", fields=lambda _: {"by": "shop"}),
    Shape("a lineup", endpoint="lineup"),
]


def measure(shape: Shape, rows: int) -> str:
    """The best of three times, and the peak memory above idle."""
    body, path = shape.body(rows), f"/v1/{shape.endpoint}"
    with running("linecheck") as server:
        server.seconds(shape.body(2000), path)
        server.forget_peak()
        idle, seconds = server.memory(), min(server.seconds(body, path) for _ in range(3))
        return f"{seconds:.2f} s, {server.memory('VmHWM') - idle:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--only", default="", help="run the shapes whose name holds this text")
    arguments = parser.parse_args()
    line(f"{PREDICTORS} predictors, with", *(f"{rows:,} rows" for rows in arguments.rows))
    for shape in SHAPES:
        if arguments.only in shape.name:
            line(shape.name, *(measure(shape, rows) for rows in arguments.rows))


if __name__ == "__main__":
    main()
