"""A real Dask cluster on this machine gives the local results, even when a worker is killed."""

import logging
import os
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.cli.app import main
from tests.propagation.dense import random_labels, random_network

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore::genewake.ConvergenceWarning")

NETWORK = gw.largest_component(random_network(np.random.default_rng(0), 200, components=1))
LABELS = random_labels(np.random.default_rng(0), NETWORK, sets=3)
EXPRESSION = gw.simulation.tree_expression(gw.simulation.uniform_tree(20, rng=0), samples=30, rng=0)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("continuous", [False, True])
def test_permutations(client, continuous):
    labels = random_labels(np.random.default_rng(1), NETWORK, continuous=continuous)
    local, remote = (
        gw.rank(NETWORK, labels, method="mc", permutations=500, executor=executor).table()
        for executor in (None, client.get_executor())
    )
    assert_frame_equal(remote, local, check_exact=True)


def test_cross_validation(client):
    local, remote = (
        gw.evaluate(NETWORK, LABELS, methods=["raw", "z"], executor=executor).table
        for executor in (None, client.get_executor())
    )
    assert_frame_equal(remote, local)


def test_the_command_takes_the_address_of_a_scheduler(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NETWORK.edges.to_csv("network.csv", index=False)
    command = ["rank", *NETWORK.genes[:5], "--network", "network.csv", "--method", "mc"]
    done_before = tasks_done(client)
    assert main([*command, "-o", "remote.tsv", "--scheduler", client.scheduler.address]) == 0
    assert tasks_done(client) > done_before
    assert main([*command, "-o", "local.tsv"]) == 0
    assert_frame_equal(pd.read_table("remote.tsv"), pd.read_table("local.tsv"))


def test_chains_and_the_ranking_on_them_lose_nothing_when_a_worker_is_killed(client):
    local = gw.infer(EXPRESSION, steps=400_000)
    processes, killed = client.run(os.getpid), []

    def kill_a_busy_worker():
        for _ in range(6000):
            if busy := [worker for worker, tasks in client.processing().items() if tasks]:
                os.kill(processes[busy[0]], signal.SIGKILL)
                return killed.append(busy[0])
            time.sleep(0.01)
        return None

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    remote = gw.infer(EXPRESSION, steps=400_000, executor=client.get_executor())
    killer.join()
    assert killed
    assert_frame_equal(remote.edges, local.edges, check_exact=True)
    assert_frame_equal(remote.traces, local.traces, check_exact=True)

    genes = list(local.genes[:4])
    on_cluster = gw.rank(remote, genes, executor=client.get_executor())
    assert_frame_equal(on_cluster.table(), gw.rank(local, genes).table(), check_exact=True)


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
