"""Jobs on a real Ray cluster, which lives on this machine's loopback alone."""

import os
import signal
import socket

import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_tools.trials.workers import run_all
from support.command import run, run_apart


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        from ray.cluster_utils import Cluster

        # That server asks cloud providers' metadata addresses where it runs, whatever the settings.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        head = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
        head["object_store_memory"] = 100 * 2**20
        cluster = Cluster(initialize_head=True, head_node_args=head)
        assert cluster.address.startswith("127.0.0.1:")
        yield cluster.address
        cluster.shutdown()


def test_trials_and_demonstrations_on_ray_equal_local_ones(address, tmp_path):
    scene = "--garment", "napkin", "--rotate", 0, "--json"
    trials, episodes = [], []
    for name, where in ("local", ("--workers", 1)), ("ray", ("--ray", address)):
        trials.append(run_apart("eval", "--trials", 1, *scene, *where))
        run_apart("demos", "--count", 1, "--seed", 0, "--out", tmp_path / name, *scene, *where)
        episodes += [file.read_bytes() for file in (tmp_path / name / "episodes").iterdir()]
    assert trials[0]["grasps"] > 0
    assert trials[0] == trials[1]
    assert episodes[0] == episodes[1]


def test_a_killed_workers_job_is_run_again_and_a_jobs_own_error_comes_back(address, tmp_path):
    def work(job):
        if job == 1 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if job == 6:
            raise FoldBackError(ErrorCode.NO_PLAN, "a job's own error")
        return job**2

    results = run_all(work, range(7), None, address)
    assert [next(results) for _ in range(6)] == [0, 1, 4, 9, 16, 25]
    assert (tmp_path / "killed").exists()
    with pytest.raises(FoldBackError, match=r"^a job's own error$"):
        next(results)


def test_an_address_with_no_cluster_is_refused(capfd):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for wrong in f"127.0.0.1:{unheard.getsockname()[1]}", "127.0.0.1", "127.0.0.1:port":
            done = run(capfd, "eval", "--ray", wrong)
            assert done.status == 2
            assert f"found no Ray cluster at '{wrong}'" in done.err
