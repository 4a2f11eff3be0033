"""Uploads, effects and remedies over HTTP, each beside a plain diagnosis of the same rows as JSON."""

from functools import partial

import httpx
import pandas as pd

from benchmarks.scaling import Shape
from benchmarks.servers import body_of, running, sound_columns
from benchmarks.speed import median_seconds
from benchmarks.verdicts import line

ROWS = 100_000


def report(_alone: bool) -> None:
    columns = sound_columns(ROWS, 10)
    body, faulty = body_of(columns, 10), Shape("four faults", "faulty").body(ROWS)
    csv = pd.DataFrame(columns).to_csv(index=False).encode()
    upload = httpx.Request("POST", "/", files={"file": csv}, data={"formula": "y ~ ."})
    line("work", "time", "a diagnosis as JSON", "ratio")
    with running("linecheck") as server:
        for name, plain, request in [
            ("a CSV upload, 100,000 × 10", body, (upload.read(), "/v1/diagnose/file", upload.headers["content-type"])),
            ("effects, 100,000 × 10", body, (body, "/v1/effects")),
            ("remedies, 100,000 × 5 with four faults", faulty, (faulty, "/v1/remedies")),
        ]:
            own, diagnosis = median_seconds(partial(server.seconds, *request), partial(server.seconds, plain))
            line(name, f"{own:.2f} s", f"{diagnosis:.2f} s", f"{own / diagnosis:.1f}")
