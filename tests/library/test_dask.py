"""A batch on a real cluster of local processes."""

import json
import os
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import linecheck
from linecheck.progress import announcing_to
from tests.support import COMMAND


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def stores():
    x, noise = np.random.default_rng(2).normal(size=(2, 3_000)).round(3)
    return pd.DataFrame({"store": np.arange(3_000) % 100, "x": x, "y": x + noise})


def test_the_answer_is_the_same_when_a_worker_is_killed_midway(client, stores):
    alive, killed = list(client.run(os.getpid).values()), []

    def kill_one(step):
        if not killed:
            os.kill(alive[0], signal.SIGKILL)
            killed.append(step)

    with announcing_to(kill_one):
        answer = linecheck.batch(stores, "y ~ x", by="store", executor=client.get_executor())
    assert killed != ["100 of 100 models"]
    assert alive[0] not in client.run(os.getpid).values()
    assert answer == linecheck.batch(stores, "y ~ x", by="store")


def test_the_command_runs_on_a_scheduler(client, stores, tmp_path):
    stores[:600].assign(store=stores["store"] % 6).to_csv(file := tmp_path / "stores.csv", index=False)
    words = ["batch", file, "y ~ x", "--by", "store", "--format", "json", "--scheduler", client.scheduler.address]
    before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
    done = subprocess.run([*COMMAND, *words], capture_output=True, text=True)
    assert json.loads(done.stdout) == linecheck.batch(file, "y ~ x", by="store").to_dict()
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
