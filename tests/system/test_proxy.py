"""deploy/nginx.conf in front of two replicas. Only their addresses and its temporary folder are changed."""

import json
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.servers import free_port
from tests.support import LINE, ROOT, Service, answers, serving, wait_until

BODY = json.dumps({"data": LINE, "model": {"formula": "y ~ x"}})


@contextmanager
def proxy(replicas, folder):
    port, text = free_port(), (ROOT / "deploy/nginx.conf").read_text()
    (upstream,) = [line for line in text.splitlines() if "linecheck:8000" in line]
    text = text.replace(
        upstream, "\n".join(upstream.replace("linecheck:8000 resolve", r.base_url.netloc.decode()) for r in replicas)
    )
    (folder / "nginx.conf").write_text(
        text.replace("listen 8080", f"listen 127.0.0.1:{port}").replace("/tmp/", f"{folder}/")
    )
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with (
        subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]) as process,
        Service(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as front,
    ):
        try:
            wait_until(lambda: answers(front))
            yield front
        finally:
            process.terminate()


def test_no_request_is_lost_when_a_replica_is_killed_under_load(tmp_path):
    with serving(workers=1) as first, serving(workers=1) as second, proxy([first, second], tmp_path) as front:
        statuses, stop = [], threading.Event()

        def keep_posting():
            while not stop.is_set():
                statuses.append(front.post("/v1/diagnose", content=BODY).status_code)

        with ThreadPoolExecutor(6) as pool:
            clients = [pool.submit(keep_posting) for _ in range(6)]
            try:
                wait_until(lambda: all(replica.log.count("/v1/diagnose") > 40 for replica in (first, second)))
                first.process.kill()
                so_far = len(statuses)
                wait_until(lambda: len(statuses) > so_far + 200)
            finally:
                stop.set()
        assert [client.result() for client in clients] == [None] * 6
        assert set(statuses) == {200}

        assert front.get("/metrics").json()["code"] == "not_found"
        with socket.create_connection(("127.0.0.1", front.base_url.port)) as upload:
            upload.sendall(b"POST /v1/diagnose HTTP/1.1\r\nHost: test\r\nContent-Length: 900000000\r\n\r\n")
            refusal = upload.recv(4000)
            assert b"limit_exceeded" in refusal and b"Access-Control-Allow-Origin: *" in refusal
        second.process.kill()
        second.process.wait()
        refused = front.post("/v1/diagnose", content=BODY)
        assert (refused.status_code, refused.headers["retry-after"], refused.json()["code"]) == (503, "1", "busy")
        for response, status in ((refused, 503), (front.options("/v1/diagnose"), 204)):
            assert (response.status_code, response.headers["access-control-allow-origin"]) == (status, "*")
