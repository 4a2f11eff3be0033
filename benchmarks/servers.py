"""Starts a server on loopback, posts to it, and reads its memory. Linux only."""

import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

COMMANDS = {
    "linecheck": [str(Path(sys.executable).with_name("linecheck")), "serve", "--port"],
    "statsmodels": [
        sys.executable,
        "-m",
        "uvicorn",
        "benchmarks.peers.with_statsmodels:app",
        "--no-access-log",
        "--port",
    ],
    "R": ["Rscript", "benchmarks/peers/with_r.R"],
}


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    def send(
        self, body: bytes | None, path: str = "/v1/diagnose", media: str = "application/json"
    ) -> tuple[int, float]:
        """The status, and the seconds from connecting to the answer's last byte."""
        started, connection = time.perf_counter(), http.client.HTTPConnection("127.0.0.1", self.port)
        try:
            connection.request("POST" if body else "GET", path, body, {"Content-Type": media})
            response = connection.getresponse()
            response.read()
        finally:
            connection.close()
        return response.status, time.perf_counter() - started

    def seconds(self, body: bytes, path: str = "/v1/diagnose", media: str = "application/json") -> float:
        status, seconds = self.send(body, path, media)
        if status != 200:
            raise RuntimeError(f"{path} answered {status}")
        return seconds

    def memory(self, measure: str = "VmRSS") -> float:
        """In megabytes, over the server and its workers. VmHWM is the peak since `forget_peak`."""
        return sum(megabytes(pid, measure) for pid in family(self.pid))

    def forget_peak(self) -> None:
        for pid in family(self.pid):
            Path(f"/proc/{pid}/clear_refs").write_text("5")


def megabytes(pid: int, measure: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(measure)) * 1024 / 1e6


def family(pid: int) -> list[int]:
    """A process and its descendants, parents first."""
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return [pid, *(member for child in children for member in family(child))]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(name: str, **settings: object) -> Iterator[Server]:
    port = free_port()
    environment = os.environ | {f"LINECHECK_{key.upper()}": str(value) for key, value in settings.items()}
    process = subprocess.Popen(
        [*COMMANDS[name], str(port)], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    server = Server(port, process.pid)
    try:
        while not _is_ready(server):
            if process.poll() is not None:
                raise RuntimeError(f"{name} did not start")
            time.sleep(0.1)
        yield server
    finally:
        process.terminate()
        process.wait()


def _is_ready(server: Server) -> bool:
    with suppress(ConnectionError):
        return server.send(None, "/readyz")[0] == 200
    return False


def sound_columns(rows: int, predictors: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(predictors, rows))
    return {f"x{j}": x[j] for j in range(predictors)} | {"y": x.sum(axis=0) + rng.normal(size=rows)}


def body_of(data: object, predictors: int) -> bytes:
    """Numbers keep all their 17 digits."""
    formula = "y ~ " + " + ".join(f"x{j}" for j in range(predictors))
    return orjson.dumps({"data": data, "model": {"formula": formula}}, option=orjson.OPT_SERIALIZE_NUMPY)
