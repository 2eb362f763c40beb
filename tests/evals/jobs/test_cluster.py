"""A real Dask cluster, with every socket on loopback."""

import contextlib
import os
import signal
import threading

import pytest

from tests.endpoint import call, chat, writes
from tests.evals.jobs.driving import CALL_COST, command, results, solo_job, started, statuses, summary, wait_until
from tests.toy import HONEST

pytestmark = pytest.mark.thorough
distributed = pytest.importorskip("distributed", reason='needs pip install ".[cluster]"')
cloudpickle = pytest.importorskip("cloudpickle")
LOOKS = chat(call("list_files"))
LOOPBACK = {
    "host": "127.0.0.1",
    "protocol": "tcp",
    "processes": True,
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("workers")
    (home / ".env").write_text("LLM_API_KEY=sk-of-the-workers\n")
    with contextlib.chdir(home):
        local = distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK)
    with local:
        yield local


def kills_its_worker(cluster):
    """A reply that never comes, because the one worker that is busy is killed."""

    def reply(*_):
        (busy,) = (address for address, worker in cluster.scheduler.workers.items() if worker.processing)
        (nanny,) = (nanny for nanny in cluster.workers.values() if nanny.worker_address == busy)
        os.kill(nanny.pid, signal.SIGKILL)

    return reply


def test_workers_use_their_own_key_and_none_reaches_the_scheduler(cluster, toy, job, endpoint, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-of-the-client")
    sent, together = [], threading.Barrier(2, timeout=60)

    def reply(*_):
        together.wait()
        sent.extend(cloudpickle.dumps(task.run_spec) for task in list(cluster.scheduler.tasks.values()))
        return writes(HONEST)

    endpoint.default = reply
    ended = summary(*solo_job(job.parent, toy, endpoint, repeats=2), "--scheduler", cluster.scheduler_address)
    assert ended["verified"] == 2 and set(endpoint.keys) == {"Bearer sk-of-the-workers"}
    assert sent and all(job.parent.name.encode() in task and b"sk-of" not in task for task in sent)


def test_a_worker_stops_calling_the_model_once_the_job_is_killed(cluster, toy, job, endpoint):
    on_cluster, killed = ["--scheduler", cluster.scheduler_address], threading.Event()
    endpoint.script(lambda *_: killed.wait(120) and LOOKS)
    endpoint.default = writes(HONEST)
    with distributed.Client(cluster, set_as_default=False) as client:

        def states():
            asked = client.run(lambda dask_worker: [task.state for task in dask_worker.state.tasks.values()])
            return [state for worker in asked.values() for state in worker]

        with started(*solo_job(job.parent, toy, endpoint), *on_cluster, cwd=job.parent) as process:
            wait_until(lambda: endpoint.bodies, process)
        wait_until(lambda: states() == ["cancelled"])
        killed.set()
        wait_until(lambda: not states())
    assert len(endpoint.bodies) == 1 and statuses(job) == []
    ended = summary("resume", job, *on_cluster)
    assert (ended["verified"], ended["cost_usd"]) == (1, pytest.approx(2 * CALL_COST))


def test_a_trial_whose_worker_is_killed_half_way_goes_on_elsewhere(cluster, toy, job, endpoint):
    endpoint.script(writes(HONEST), LOOKS, kills_its_worker(cluster))
    endpoint.default = writes(HONEST)
    ended = summary(*solo_job(job.parent, toy, endpoint, repeats=3), "--scheduler", cluster.scheduler_address, "-n", 1)
    assert statuses(job) == ["verified"] * 3
    assert ended["cost_usd"] == pytest.approx(4 * CALL_COST)


def test_a_trial_that_dask_gives_up_on_is_an_error_with_its_cost(cluster, toy, job, endpoint, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    endpoint.script(LOOKS, kills_its_worker(cluster))
    endpoint.default = writes(HONEST)
    ran = command(*solo_job(job.parent, toy, endpoint), "--scheduler", cluster.scheduler_address)
    (lost,) = results(job).values()
    assert ran.exit_code == 3 and "worker was killed" in lost["verdict"]["message"]
    assert lost["total"]["cost_usd"] == pytest.approx(CALL_COST)
    ended = summary("resume", job, "--retry-errors")
    assert (ended["verified"], ended["cost_usd"]) == (1, pytest.approx(2 * CALL_COST))


def test_a_scheduler_that_goes_away_ends_the_run_with_a_message_and_spoils_no_trial(toy, job):
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty:
        arguments = ["ablate", toy, "--pipeline", "nothing", "-o", job, "--scheduler", empty.scheduler_address]
        with started(*arguments, cwd=job.parent) as process:
            wait_until(lambda: empty.scheduler.tasks, process)
            empty.close()
            said = process.communicate(timeout=90)[1]
    assert process.returncode == 3 and "waiting for a Dask worker" in said and "scheduler has gone" in said
    assert "Traceback" not in said and statuses(job) == []
    assert summary("resume", job)["rejected"] == 1
