"""A batch shares the workers with other requests. A paused worker stands for a busy one."""

import json
import sys

import numpy as np
import pytest

from tests.support import head, serving, wait_until
from tests.system.test_faults import is_running, paused, post, temporary_files, wait_for_jobs, workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")


def batch_body(groups):
    x, noise = np.random.default_rng(1).normal(size=(2, groups * 20)).round(2)
    data = {"g": np.arange(groups * 20) % groups, "x": x, "y": x + noise}
    return json.dumps({"data": data, "model": {"formula": "y ~ x"}, "by": "g"}, default=np.ndarray.tolist).encode()


def metric(api, name):
    return sum(float(line.split()[-1]) for line in api.get("/metrics").text.splitlines() if line.startswith(name))


def test_a_batch_streams_from_every_core_lets_a_quick_request_by_and_stops_with_its_client():
    with serving(workers=2, quick_seconds=600) as api:
        pids, body = workers(api), batch_body(20_000)
        with api.connect() as client:
            client.sendall(head(len(body), "/v1/batch?format=ndjson") + body)
            lines = client.makefile("rb")
            assert json.loads(next(line for line in lines if line.startswith(b"{")))["by"] == {"g": "0"}
            assert post(api).status_code == 200
            assert (metric(api, "linecheck_verdicts_total"), metric(api, "linecheck_jobs_in_flight")) == (1, 1)
            lines.close()
        wait_for_jobs(api, 0)
        assert '"code":"hung_up"' in wait_until(lambda: "hung_up" in api.log and api.log)
        wait_until(lambda: not temporary_files(api) and not metric(api, "linecheck_held_bytes"))
        assert api.post("/v1/batch", content=batch_body(30)).json()["summary"]["fitted"] == 30
        assert metric(api, "linecheck_verdicts_total") == 31
        assert any(map(is_running, pids))


def test_a_stream_that_passes_its_deadline_ends_with_the_error():
    with serving(workers=1, deadline_seconds=5) as api:
        assert post(api).status_code == 200
        with api.stream("POST", "/v1/batch?format=ndjson", content=batch_body(2_000)) as response:
            lines = response.iter_lines()
            assert json.loads(next(lines))["n"] == 20
            with paused(workers(api)):
                *_, last = lines
        assert json.loads(last)["error"]["code"] == "deadline_exceeded"
        assert metric(api, 'linecheck_problems_total{code="deadline_exceeded"}') == 1
