"""More than one process: the same answers, one copy of the problem each, and no run lost with a worker."""

import json
import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor

import dask
import pytest
from distributed import Client, LocalCluster, Nanny

import csnc
from csnc.base.resources import shipped
from csnc.solve.runtime import remote

NURSES = shipped("problems") / "nurses.csn"
QUIET = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}


def answers(result):
    return result.runs, [(solution.active, solution.count) for solution in result.solutions]


class Mortal(Nanny):
    async def instantiate(self):
        """Starts its worker once, and never again."""
        return await super().instantiate() if self.process is None else self.status


class Counting(ProcessPoolExecutor):
    sent = 0

    def submit(self, function, key, payload, block):
        self.sent += payload is not None
        return super().submit(function, key, payload, block)


@pytest.mark.parametrize("options", [{}, {"method": "anneal"}, {"runs": 12}, {"method": "boltzmann", "runs": 300}])
def test_a_process_pool(options):
    problem = csnc.load(NURSES)
    expected = answers(problem.solve(seed=1, **options))
    with Counting(1, multiprocessing.get_context("spawn")) as pool:
        assert answers(problem.solve(seed=1, executor=pool, **options)) == expected
    assert pool.sent == 1 or options in ({}, {"runs": 12})  # Several tasks are out at once, or two searches are made.


def test_a_lost_executor_leaves_the_runs_that_had_finished():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:

        def kill(share, best):
            for worker in multiprocessing.active_children() if best is not None else ():
                worker.kill()

        result = csnc.load(NURSES).solve("anneal", runs=500, seed=1, executor=pool, progress=kill)
    assert 0 < result.runs < 500


def test_dask_with_a_worker_killed_mid_run(csnc_command):
    problem = csnc.load(NURSES)
    expected = problem.solve("anneal(sweeps = 200)", runs=60, seed=1)
    with LocalCluster(n_workers=2, threads_per_worker=1, **QUIET) as cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(share, best):
            if share > 0.3 and victims:
                os.kill(victims.pop(), signal.SIGTERM)

        result = problem.solve("anneal(sweeps = 200)", runs=60, seed=1, executor=client, progress=kill_one)
        assert not victims and answers(result) == answers(expected)
        options = "--method", "anneal(sweeps = 200)", "--runs", 60, "--seed", 1, "--json"
        data = json.loads(csnc_command("solve", NURSES, *options, "--scheduler", cluster.scheduler_address).out)
    assert data["solutions"] == expected.to_dict()["solutions"]


def test_an_adaptive_cluster_may_start_with_no_workers():
    problem = csnc.load(NURSES)
    with LocalCluster(n_workers=0, threads_per_worker=1, **QUIET) as cluster, Client(cluster) as client:
        cluster.adapt(minimum=0, maximum=1)
        result = problem.solve("threshold", runs=9, seed=1, executor=client)
    assert answers(result) == answers(problem.solve("threshold", runs=9, seed=1))


def test_a_cluster_with_no_workers_is_given_up_on(monkeypatch, caplog):
    monkeypatch.setattr(remote, "NO_WORKERS", 0)
    monkeypatch.setattr(remote, "CENSUS", 0.01)
    with (
        LocalCluster(n_workers=0, threads_per_worker=1, **QUIET) as cluster,
        Client(cluster) as client,
        pytest.raises(csnc.ProblemError, match="no workers"),
    ):
        csnc.load(NURSES).solve("threshold", executor=client)
    assert "waiting" in caplog.text


@pytest.mark.parametrize(("failures", "reason"), [(0, "KilledWorker"), (3, "no workers for")])
def test_losing_the_only_worker_leaves_the_runs_that_had_finished(monkeypatch, caplog, failures, reason):
    monkeypatch.setattr(remote, "NO_WORKERS", 0)
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": failures}),
        LocalCluster(n_workers=1, threads_per_worker=1, worker_class=Mortal, **QUIET) as cluster,
        Client(cluster) as client,
    ):
        victims = list(client.run(os.getpid).values())

        def kill(share, best):
            if best is not None and victims:
                os.kill(victims.pop(), signal.SIGTERM)

        result = csnc.load(NURSES).solve("anneal", runs=500, seed=1, threads=4, executor=client, progress=kill)
    assert 0 < result.runs < 500 and reason in caplog.text
