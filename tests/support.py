"""A live service to test against, and small helpers."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import pytest

from benchmarks.servers import free_port

ROOT = Path(__file__).parents[1]
REFERENCE = json.loads((ROOT / "tests/reference/models.json").read_text())
LINE = {"x": list(range(1, 13)), "y": [3.1, 4.6, 7.4, 8.8, 11.3, 12.7, 15.4, 16.6, 19.2, 21.3, 22.6, 25.1]}
IDENTITY = ("term", "name", "variable", "level")
COMMAND = (sys.executable, "-c", "from linecheck.cli import main; main()")
BARE = {"plots": [], "observations": "none"}


class Service(httpx.Client):
    process: subprocess.Popen
    folder: Path

    def send_json(self, path, body, **kwargs):
        return self.post(path, content=json.dumps(body, default=np.ndarray.tolist), **kwargs)

    def call(self, endpoint, data, model, options=None, status=200, **more):
        """`model` may be just a formula."""
        model = {"formula": model} if isinstance(model, str) else model
        body = {"data": data, "options": options or {}, **({"model": model} if model is not None else {}), **more}
        response = self.send_json(f"/v1/{endpoint}", body)
        assert response.status_code == status, response.text[:500]
        return response.json()

    def diagnose(self, data, model="y ~ x", **options):
        return self.call("diagnose", data, model, options)

    def refusal(self, data, model="y ~ x", status=422, **options):
        return self.call("diagnose", data, model, options, status)

    def upload(self, content, path="/v1/diagnose/file", status=200, **fields):
        content = content.encode() if isinstance(content, str) else content
        response = self.post(path, files={"file": ("table", content)}, data=fields)
        assert response.status_code == status, response.text[:500]
        return response.json()

    def connect(self):
        """A bare socket with a small buffer, for a client that misbehaves."""
        client = socket.socket()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(60)
        client.connect(("127.0.0.1", self.base_url.port))
        return client

    def example(self, name):
        return self.get(f"/v1/examples/{name}").json()

    def log_of(self, response):
        """A request's line is written after its answer is sent."""
        wanted = response.headers["x-request-id"]
        return json.loads(wait_until(lambda: next((line for line in self.log.splitlines() if wanted in line), None)))

    def trace_of(self, response):
        return " < ".join(reversed(self.log_of(response).get("trace", [])[-6:]))

    @property
    def log(self):
        return (self.folder / "log").read_text()


def head(length, path="/v1/diagnose", more=""):
    return f"POST {path} HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n{more}\r\n".encode()


def wait_until(condition, seconds=60):
    """Waits for something that must happen; the limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def answers(client, path="/readyz"):
    try:
        return client.get(path).is_success
    except httpx.TransportError:
        return False


@contextmanager
def serving(command=COMMAND, cwd=ROOT, folder_prefix=None, **settings):
    """With warnings as errors, so that a silent NaN in NumPy shows as a 500."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix=folder_prefix) as folder, Path(folder, "log").open("w") as log:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("LINECHECK_")}
        environment |= {f"LINECHECK_{name.upper()}": str(value) for name, value in settings.items()}
        environment |= {"PYTHONWARNINGS": "error", "TMPDIR": folder, "PYTHONUNBUFFERED": "1"}
        process = subprocess.Popen(
            [*command, "serve", "--port", str(port)], cwd=cwd, env=environment, stdout=log, stderr=log
        )
        try:
            with Service(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as service:
                service.process, service.folder = process, Path(folder)
                wait_until(lambda: process.poll() is not None or answers(service))
                assert process.poll() is None, service.log
                yield service
        finally:
            process.terminate()
            process.wait()


def find(items, **identity):
    found = [item for item in items if all(item[key] == value for key, value in identity.items())]
    assert len(found) == 1, f"{len(found)} items match {identity}"
    return found[0]


def coefficient(report, term="x"):
    return find(report["fit"]["coefficients"], term=term)


def statuses(report):
    return {name: check["status"] for name, check in report["checks"].items()}


def assert_holds(answer, expected, rel=1e-7, path=""):
    """`expected` is part of `answer`. Lists of objects match by name; lists of numbers, as far as expected goes."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(answer[key], value, rel, f"{path}.{key}")
    elif isinstance(expected, list):
        for i, item in enumerate(expected):
            identity = {key: item[key] for key in IDENTITY if key in item} if isinstance(item, dict) else {}
            assert_holds(find(answer, **identity) if identity else answer[i], item, rel, f"{path}[{identity or i}]")
    elif isinstance(expected, float):
        assert answer == pytest.approx(expected, rel=rel, abs=1e-10), path
    else:
        assert answer == expected, path
