"""The same jobs on a real Dask scheduler with two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import distributed
import numpy as np
import pytest

import gaitprint
from gaitprint.core.progress import reporting_to
from gaitprint.simulation import perform, side_camera, write_clip


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, the workers, and the folder in which they run."""
    folder = tmp_path_factory.mktemp("cluster")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"tcp://127.0.0.1:{free.getsockname()[1]}"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    started = [start("scheduler", "--host", address)]
    started += [start("worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, started[1:], folder
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture
def walks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["path,subject,role"]
    for person, take in np.ndindex(4, 2):
        path = write_clip(tmp_path / f"{person}-{take}.mkv", perform(person, take), side_camera(), colour=False)
        rows.append(f"{path.name},p{person},{'probe' if take else 'gallery'}")
    (tmp_path / "walks.csv").write_text("\n".join([*rows, "missing.mkv,p0,gallery"]))
    return "walks.csv"


def test_an_unencrypted_scheduler_elsewhere_is_refused_before_any_connection(monkeypatch):
    monkeypatch.setattr(distributed, "Client", None)
    with pytest.raises(gaitprint.UsageError, match="tls://"), gaitprint.working_on(scheduler="cluster.invalid:8786"):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="uses /proc")
def test_workers_need_no_folder_of_this_machine(cluster, walks, tmp_path, monkeypatch, caplog):
    """They are given a path at which they have no such file, as on another machine."""
    local = gaitprint.evaluate(walks, cache=False).runs[0].scores
    clips = ["0-1.mkv", "1-1.mkv"]
    list(gaitprint.enroll_all("g", gaitprint.manifest_requests(walks, gaitprint.ReadOptions())))
    # Each process finds its own working folder there.
    monkeypatch.setenv("GAITPRINT_CACHE", "/proc/self/cwd/cache")
    with gaitprint.working_on(scheduler=cluster[0]):
        assert np.array_equal(gaitprint.evaluate(f"/proc/self/cwd/{walks}").runs[0].scores, local)
        assert "footage is read on this machine" in caplog.text and gaitprint.clear_cache().entries >= 24
        caplog.clear()
        found = gaitprint.Identifier("g").identify_all([tmp_path / clip for clip in clips])
        assert ([one.candidates[0].name for one in found], caplog.text) == (["p0", "p1"], "")
    assert not list(cluster[2].glob("cache/*/*"))


def test_results_equal_the_local_ones_also_when_a_worker_is_killed(cluster, walks):
    address, workers, _ = cluster

    def everything(gallery):
        enrolled = gaitprint.enroll_all(gallery, gaitprint.manifest_requests(walks, gaitprint.ReadOptions()))
        enrolled = list(map(str, enrolled))
        scores = [run.scores.tolist() for run in gaitprint.evaluate(walks, methods=["auto", "gei"], cache=False).runs]
        tables = gaitprint.study("noise", walks, methods=["gei"], cache=False).tables
        return enrolled, scores, json.dumps([table.records() for table in tables])

    @contextmanager
    def kill_midway(label, total):
        yield lambda: workers[0].kill() if label == "Reading" else None

    local = everything("local.gallery")
    with gaitprint.working_on(scheduler=address), reporting_to(kill_midway):
        assert everything("remote.gallery") == local
    assert [worker.poll() is None for worker in workers] == [False, True]
