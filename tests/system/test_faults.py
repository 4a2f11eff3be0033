"""A worker is paused with SIGSTOP to stand for one that is busy, so that nothing here depends on speed."""

import json
import os
import resource
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest

from benchmarks.servers import family
from tests.support import LINE, answers, head, serving, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")
SMALL = json.dumps({"data": LINE, "model": {"formula": "y ~ x"}}).encode()
LARGE = SMALL + b" " * 5_000_000


def workers(api):
    """The server's grandchildren, oldest first. The newest is used first."""
    own = family(api.process.pid)
    parents = {}
    for pid in own:
        with suppress(OSError):
            parents[pid] = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
    return sorted(pid for pid in own[1:] if parents.get(pid) in own[1:])


@contextmanager
def paused(pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def post(api, body=SMALL):
    return api.post("/v1/diagnose", content=body)


def wait_for_jobs(api, count):
    wait_until(lambda: f"linecheck_jobs_in_flight {count}.0" in api.get("/metrics").text)


def temporary_files(api):
    """They have no names, so they are found among the open files of the server and its workers."""
    found = set()
    for pid in family(api.process.pid):
        for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
            with suppress(OSError):
                found.add(descriptor.readlink())
    return [path for path in found if path.parent == api.folder and path.name != "log"]


@pytest.fixture
def threads():
    with ThreadPoolExecutor(12) as pool:
        yield pool


def test_overload_gets_503_and_the_queued_are_served(threads):
    with serving(quick_seconds=600, workers=1, max_queue=2) as api:
        with paused(workers(api)):
            calls = [threads.submit(post, api) for _ in range(10)]
            refused = [call.result() for call, _ in zip(as_completed(calls), range(5), strict=False)]
            assert {(response.status_code, response.headers["retry-after"]) for response in refused} == {(503, "1")}
            wait_until(lambda: sum(call.done() for call in calls) == 6)
            assert (api.get("/healthz").status_code, api.get("/readyz").status_code) == (200, 503)
        assert sorted(call.result().status_code for call in calls) == [200] * 4 + [503] * 6


def test_small_requests_pass_large_ones_and_held_bytes_are_bounded(threads):
    with serving(quick_seconds=600, workers=1, max_held_bytes=12_000_000) as api:
        with paused(workers(api)[-1:]):
            calls = [threads.submit(post, api, LARGE) for _ in range(2)]
            wait_for_jobs(api, 2)
            assert post(api).status_code == 200
            assert "LINECHECK_MAX_HELD_BYTES" in post(api, LARGE).json()["detail"]
            assert len(temporary_files(api)) == 2
        assert [call.result().status_code for call in calls] == [200, 200]
        wait_until(lambda: not temporary_files(api))


def test_small_bodies_that_take_long_make_way_for_a_quick_one_and_still_finish(threads):
    with serving(workers=1, quick_seconds=0.5) as api:
        pids = workers(api)
        with paused(pids):
            calls = [threads.submit(post, api) for _ in pids]
            wait_for_jobs(api, 2)
            assert post(api).status_code == 200
            assert not any(call.done() for call in calls)
            assert sum(map(is_running, pids)) == 1
        assert [call.result().status_code for call in calls] == [200, 200]


def test_work_stops_when_its_client_hangs_up():
    with serving(workers=1) as api:
        stuck = workers(api)[-1]
        with paused([stuck]):
            with api.connect() as client:
                client.sendall(head(len(SMALL)) + SMALL)
                wait_for_jobs(api, 1)
            wait_until(lambda: not is_running(stuck))
        wait_until(lambda: '"status":499' in api.log)
        assert post(api).status_code == 200


def test_running_out_of_memory_is_named_and_costs_only_that_request(rng):
    data = {"g": np.arange(60_000) % 400, "y": rng.normal(size=60_000).round(2)}
    with serving(workers=1, max_memory_bytes=100_000_000) as api:
        refusal = api.refusal(data, "y ~ factor(g)", status=413)
        assert (refusal["code"], "LINECHECK_MAX_MEMORY_BYTES" in refusal["detail"]) == ("out_of_memory", True)
        assert post(api).status_code == 200


def test_memory_that_the_system_refuses_is_not_called_a_bug(rng):
    data = {"g": np.arange(60_000) % 400, "y": rng.normal(size=60_000).round(2)}
    with serving(workers=1) as api:
        for pid in workers(api):
            size = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
            resource.prlimit(pid, resource.RLIMIT_AS, (size + 100_000_000,) * 2)
        assert api.refusal(data, "y ~ factor(g)", status=413)["code"] == "out_of_memory"


def test_a_request_past_its_deadline_gets_504_and_its_worker_is_killed():
    with serving(quick_seconds=600, workers=1, deadline_seconds=3) as api:
        stuck = workers(api)[-1]
        with paused([stuck]):
            assert post(api, LARGE).json()["code"] == "deadline_exceeded"
            wait_until(lambda: stuck not in workers(api))
        wait_until(lambda: not temporary_files(api))
        assert post(api).status_code == 200


def test_a_killed_worker_costs_only_its_own_request(threads):
    with serving(quick_seconds=600, workers=1) as api:
        pids = workers(api)
        with paused(pids):
            calls = [threads.submit(post, api) for _ in range(4)]
            wait_for_jobs(api, 4)
            os.kill(pids[0], signal.SIGKILL)
        assert sorted(call.result().status_code for call in calls) == [200, 200, 200, 503]
        for pid in workers(api):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not workers(api) and answers(api))
        assert post(api).status_code == 200


def test_sigterm_finishes_what_is_in_flight_and_leaves_no_process(threads):
    with serving(quick_seconds=600, workers=1) as api:
        pids, everyone = workers(api), family(api.process.pid)
        with paused(pids):
            calls = [threads.submit(post, api, body) for body in (SMALL, SMALL, LARGE)]
            wait_for_jobs(api, 3)
            for pid in (api.process.pid, *pids):
                os.kill(pid, signal.SIGTERM)
            wait_until(lambda: not answers(api, "/healthz"))
        assert [call.result().status_code for call in calls] == [200] * 3
        api.process.wait(60)
        wait_until(lambda: not any(is_running(pid) for pid in everyone))


def test_a_killed_server_leaves_no_process_and_no_file():
    # Each worker is given a job that never ends.
    endless = "import time; from linecheck.server import jobs; jobs.answer = lambda job: time.sleep(3600)"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "endless.py").write_text(endless)
        start = (
            f"import os, sys; os.environ['PYTHONPATH'] = os.pathsep.join([{folder!r}, *sys.path]); "
            "from linecheck.server import worker; worker.PRELOADED.append('endless'); "
            "from linecheck.cli import main; main()"
        )
        with serving([sys.executable, "-c", start], workers=1) as api, api.connect() as client:
            everyone = family(api.process.pid)
            client.sendall(head(len(LARGE)) + LARGE)
            wait_for_jobs(api, 1)
            api.process.kill()
            wait_until(lambda: not any(map(is_running, everyone)))
            assert [path.name for path in api.folder.rglob("*") if path.is_file()] == ["log"]


def is_running(pid):
    with suppress(OSError):
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


def test_an_abandoned_upload_and_a_large_answer_leave_no_file(api, rng):
    with api.connect() as upload:
        upload.sendall(head(9_000_000) + b" " * 3_000_000)
        wait_until(lambda: temporary_files(api))
    wait_until(lambda: not temporary_files(api))
    x = rng.normal(size=60_000)
    assert api.diagnose({"x": x, "y": x + np.sin(9 * x)}, observations="all")["observations"]["row"][-1] == 59_999
    assert not temporary_files(api)
    wait_until(lambda: "linecheck_held_bytes 0.0" in api.get("/metrics").text)


def test_a_large_job_borrows_idle_cores_and_gives_the_same_answer():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(100_000, 8))
    table = np.column_stack([x, x[:, 0] ** 2 + np.exp(x[:, 1] / 2) * rng.normal(size=len(x))])
    csv = "a,b,c,d,e,f,g,h,y\n" + "\n".join(",".join(map(str, row)) for row in table.round(4).tolist())

    def answer_and_threads(cores):
        with serving(workers=cores) as api:
            response = api.post("/v1/diagnose/file", files={"file": csv.encode()}, data={"formula": "y ~ ."})
            assert response.json()["verdict"]["primary_issue"] == "linearity"
            return response.content, max(len([*Path(f"/proc/{pid}/task").iterdir()]) for pid in workers(api))

    (alone, few_threads), (helped, more_threads) = answer_and_threads(1), answer_and_threads(3)
    assert more_threads > few_threads
    assert helped == alone
