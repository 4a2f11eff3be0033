"""One batch over HTTP beside a request for each group to statsmodels, and its time and memory at ten times the size."""

from functools import partial

import numpy as np
import orjson

from benchmarks.servers import Server, body_of, running, sound_columns
from benchmarks.speed import median_seconds
from benchmarks.verdicts import line
from linecheck.machine import cpu_count

GROUPS, ROWS, PREDICTORS = 500, 200, 3


def report(alone: bool) -> None:
    columns = sound_columns(GROUPS * ROWS, PREDICTORS)
    singly = [
        body_of({name: cells[g::GROUPS].copy() for name, cells in columns.items()}, PREDICTORS) for g in range(GROUPS)
    ]
    with running("linecheck", workers=cpu_count()) as server, running("linecheck", workers=1) as one_core:
        ways = {
            "one batch": partial(server.seconds, _by_group(GROUPS), "/v1/batch"),
            "one batch, on one core": partial(one_core.seconds, _by_group(GROUPS), "/v1/batch"),
            "500 requests to `/v1/verdict`": lambda: [server.seconds(body, "/v1/verdict") for body in singly],
        }
        seconds = dict(zip(ways, median_seconds(*ways.values(), repeats=3), strict=True))
    if not alone:
        with running("statsmodels") as peer:
            peer.seconds(singly[0])
            seconds["500 requests to statsmodels"] = sum(map(peer.seconds, singly))
    line("500 groups of 200 rows × 3, as", "time", "times as long as one batch")
    for name, own in seconds.items():
        line(name, f"{own:.2f} s", f"{own / seconds['one batch']:.1f}")

    print()
    line("a batch of", "time", "for each model", "peak memory above idle")
    for name, models, body in [
        ("500 groups of 200 rows", GROUPS, _by_group(GROUPS)),
        ("5,000 groups of 200 rows", 10 * GROUPS, _by_group(10 * GROUPS)),
        ("500 responses on 200 rows", 500, _by_response(500, ROWS)),
        ("50 responses on 20,000 rows", 50, _by_response(50, 20_000)),
    ]:
        with running("linecheck", workers=cpu_count()) as server:
            own, memory = _time_and_memory(server, body)
        line(name, f"{own:.2f} s", f"{own / models * 1e3:.1f} ms", f"{memory:.0f} MB")


def _time_and_memory(server: Server, body: bytes) -> tuple[float, float]:
    server.seconds(_by_group(32), "/v1/batch")
    idle = server.memory()
    server.forget_peak()
    return server.seconds(body, "/v1/batch"), server.memory("VmHWM") - idle


def _by_group(groups: int) -> bytes:
    return _body(sound_columns(groups * ROWS, PREDICTORS) | {"group": np.arange(groups * ROWS) % groups}, by="group")


def _by_response(responses: int, rows: int) -> bytes:
    columns, rng = sound_columns(rows, PREDICTORS), np.random.default_rng(0)
    others = {f"y{k}": columns["x0"] + rng.normal(size=rows) for k in range(responses)}
    return _body(columns | others, responses=list(others))


def _body(columns: dict[str, np.ndarray], **fields: object) -> bytes:
    return body_of(columns, PREDICTORS)[:-1] + b"," + orjson.dumps(fields)[1:]
