import os
import threading

import psutil
import pytest
from distributed import Client, LocalCluster
from support import FIXTURES, START, run, run_json, wait_until

from barpoint.analysis.rollouts import rollout


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


def test_a_rollout_survives_a_worker_killed_midway(cluster, monkeypatch):
    monkeypatch.setattr(rollout, "SIDE_BY_SIDE", rollout.BLOCK)
    killed = []

    def kill_a_busy_worker():
        with Client(cluster, set_as_default=False) as client:
            pids = client.run(os.getpid)
            wait_until(lambda: cluster.scheduler.n_tasks > 5)
            busy = wait_until(lambda: [worker for worker, tasks in client.processing().items() if tasks])
            psutil.Process(pids[busy[0]]).kill()
            killed.append(busy[0])

    arguments = ["rollout", START, "21", "--trials", 648, "--truncate", 2, "--no-stop"]
    (killer := threading.Thread(target=kill_a_busy_worker)).start()
    remote = run_json(*arguments, "--cluster", cluster.scheduler_address)
    killer.join()
    assert killed and remote == run_json(*arguments, "--workers", 1)


def test_the_librarys_rollouts_run_on_the_cluster(cluster):
    run("library", "add", START, "21", "--plies", 0)
    [remote] = run_json(
        "library", "rollout", "P1", "--trials", 36, "--truncate", 2, "--cluster", cluster.scheduler_address
    )
    assert (
        remote["plays"] == run_json("rollout", START, "21", "--trials", 36, "--truncate", 2, "--workers", 1)[0]["plays"]
    )


def test_analysis_and_self_play_run_on_the_cluster(cluster, tmp_path):
    on_cluster = ["--cluster", cluster.scheduler_address]
    assert run_json("analyse", FIXTURES / "short.mat", *on_cluster) == run_json("analyse", FIXTURES / "short.mat")
    result = run("train", "baseline", "--games", 20, "--set", "hidden=[8]", "--out", tmp_path, *on_cluster)
    assert result.exit_code == 0 and (tmp_path / "weights.safetensors").exists()
