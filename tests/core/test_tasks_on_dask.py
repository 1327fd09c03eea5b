"""What a Dask cluster on this machine says when it cannot do the work."""

import logging
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest

from genewake import InputError
from genewake.core.running import tasks

distributed = pytest.importorskip("distributed")


def test_a_task_that_kills_every_worker():
    class Dying(Executor):
        def submit(self, *_):
            future = Future()
            future.set_exception(distributed.KilledWorker("task", None, 3))
            return future

    with pytest.raises(InputError, match="A worker died"):
        tasks.run_tasks(abs, [1], executor=Dying())


def test_a_scheduler_without_workers_says_so_and_waits_for_one(monkeypatch, capsys):
    monkeypatch.setattr(tasks, "SECONDS_BETWEEN_LOOKS_AT_CLUSTER", 0.05)
    with (
        distributed.LocalCluster(
            n_workers=0,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        work = thread.submit(tasks.run_tasks, abs, [-1, -2], executor=client.get_executor())
        said, end = "", time.monotonic() + 60
        while "no workers" not in said and time.monotonic() < end:
            time.sleep(0.05)
            said += capsys.readouterr().err
        cluster.scale(1)
        assert work.result() == [1, 2]
    assert "The Dask scheduler has no workers" in said
