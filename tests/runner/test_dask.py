"""On a real scheduler and workers. All listen on loopback only, and each has a folder of its own."""

import errno
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib.metadata import distribution
from pathlib import Path

import pytest
from command_line import kotsim
from distributed import Client, Future
from folders import assert_same_rows
from mishaps import PATIENCE, wait_for

from kotsim import RunFailed, run_study
from kotsim.experiments.run.plan import RUN
from kotsim.runner import cluster as cluster_option
from kotsim.runner import dask_pool
from kotsim.runner.cluster import cluster_pool
from kotsim.runner.progress import Progress
from kotsim.study.load import load_study

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("in_empty_folder")

LOOPBACK = "127.0.0.1"
FAULTY = """
from kotsim.plugin import *


def yields(game, me):
    return 1 // (me.health - me.health) > 0
"""


def closed_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, folder, stack, **machine):
        self.folder, self.stack, self.workers = folder, stack, []
        port = closed_port()
        self.address = f"tcp://{LOOPBACK}:{port}"
        self.scheduler = self.start("scheduler", "--port", str(port), **machine)
        self.client = stack.enter_context(Client(self.address, timeout=PATIENCE, set_as_default=False))

    def start(self, *words, imports=ROOT, python=sys.executable):
        home = self.folder / f"{words[0]}-{len(self.workers)}"
        home.mkdir()
        private = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
        environment = os.environ | {"PYTHONPATH": str(imports), "DASK_TEMPORARY_DIRECTORY": str(home)}
        log = self.stack.enter_context((home / "log").open("w"))
        command = [python, "-m", "dask", *words, *private]
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def add_workers(self, *threads, **machine):
        before = len(self.client.nthreads())
        for count in threads:
            options = "--no-nanny", "--nthreads", str(count), "--memory-limit", "0"
            self.workers.append(self.start("worker", self.address, *options, **machine))
        self.client.wait_for_workers(before + len(threads), timeout=PATIENCE)

    def lose_a_worker(self):
        """Return when the scheduler knows of the loss, and a pool's next look at the workers is due."""
        before = len(self.client.nthreads())
        self.workers[0].kill()
        wait_for(lambda: len(self.client.nthreads()) < before, self.scheduler)
        time.sleep(dask_pool._LOOK_SECONDS)


class Watching(Progress):
    """Does something once the first part is stored."""

    def __init__(self, act):
        self.acts, self.notes = [act], []

    def note(self, text):
        self.notes.append(text)

    @contextmanager
    def counting(self, done, total):
        yield lambda games: self.acts and self.acts.pop()()


@pytest.fixture(autouse=True)
def with_time_to_connect(request, monkeypatch):
    if {"cluster", "empty"} & set(request.fixturenames):
        monkeypatch.setattr(dask_pool, "_CONNECT_SECONDS", PATIENCE)


@pytest.fixture
def empty(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        cluster.add_workers(1, 3)
        yield cluster


def failure(code, *arguments):
    return kotsim(["run", "--games", "100", "--out", "out", *arguments], code).stderr


def play(out, study=None, **options):
    return RUN.store(study or load_study(None, games="10000"), Path(out), workers=1, part_games=250, **options)


@pytest.mark.parametrize("address", ["", "head-node", "tcp://127.0.0.1:99999"])
def test_a_malformed_address_is_refused(address):
    assert "tcp://head-node:8786" in failure(2, "--cluster", address)


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(cluster_option, "find_spec", lambda name: None)
    assert "extra `cluster`" in failure(2, "--cluster", f"{LOOPBACK}:{closed_port()}")


@pytest.mark.slow
def test_an_unreachable_scheduler_is_named():
    address = f"tcp://{LOOPBACK}:{closed_port()}"
    assert f"no Dask scheduler can be reached at {address}" in failure(3, "--cluster", address)
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "run --games 300 --players 2,4",
        "cards --branchings 20 --card frenzy",
        "rebalance duel --branchings 20 --games 200 --card frenzy",
        "compare --games 200 --vary rules.rolls=2,4",
        "tournament --games 60 --players 3 --strategies balanced,racer,king",
    ],
)
def test_each_command_gives_a_local_runs_rows(cluster, command):
    told = kotsim([*command.split(), "--no-report", "--out", "far", "--cluster", cluster.address])
    kotsim([*command.split(), "--no-report", "--out", "near", "--workers", "1"])
    assert "2 workers, with 4 threads" in told.stderr
    assert_same_rows(Path("far"), Path("near"))


@pytest.mark.slow
def test_plugins_and_decks_travel_without_their_files(cluster):
    kotsim(["init", "mine"])
    study = load_study("mine/study.toml", games="3000", sets=["deck=mine/deck.toml"])
    Path("mine").rename("gone")
    with cluster_pool(cluster.address, Progress()) as pool:
        play("far", study, pool=pool)
    assert_same_rows(Path("far"), play("near", study).folder)


@pytest.mark.slow
def test_a_strategys_fault_has_its_usual_message(cluster):
    Path("faulty.py").write_text(FAULTY)
    with pytest.raises(RunFailed, match="The strategy faulty failed in game") as near:
        run_study(games=50, strategies=["faulty.py"], workers=1)
    with pytest.raises(RunFailed) as far:
        run_study(games=50, strategies=["faulty.py"], cluster=cluster.address)
    assert str(far.value) == str(near.value)


@pytest.mark.slow
def test_a_run_survives_a_killed_worker(empty):
    assert "has no workers" in failure(3, "--cluster", empty.address)
    empty.add_workers(1, 1)
    progress = Watching(empty.lose_a_worker)
    with cluster_pool(empty.address, progress) as pool:
        play("far", pool=pool, progress=progress)
    assert "The cluster lost 1 worker. The others take over." in progress.notes
    assert_same_rows(Path("far"), play("near").folder)


@pytest.mark.slow
def test_a_run_that_loses_its_scheduler_can_be_carried_on(empty):
    empty.add_workers(1)
    with pytest.raises(RunFailed, match="was lost"), cluster_pool(empty.address, Progress()) as pool:
        play("far", pool=pool, progress=Watching(empty.scheduler.kill))
    assert_same_rows(play("far").folder, play("near").folder)


@pytest.mark.slow
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), TimeoutError("its own")])
def test_a_tasks_own_error_is_raised_as_on_this_machine(cluster, error):
    with cluster_pool(cluster.address, Progress()) as pool, pytest.raises(type(error)) as raised:
        pool.run(FailingWith(error), [0], None)
    assert raised.value.args == error.args


class FailingWith:
    """Raises an error on the worker that unpickles it, as a plug-in's file that cannot be read would."""

    def __init__(self, error):
        self.error = error

    def __reduce__(self):
        return exec, ("raise error", {"error": self.error})


def without_kotsim(folder):
    (folder / "kotsim.py").write_text("raise ImportError")
    return folder


def with_another_dask(folder):
    """Dask reads its version from the first record of an installation that it finds."""
    (record := folder / "distributed-2025.1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: distributed\nVersion: 2025.1.0\n")
    (record / "entry_points.txt").write_text(distribution("distributed").read_text("entry_points.txt"))
    return os.pathsep.join(map(str, (folder, ROOT)))


@pytest.mark.slow
@pytest.mark.parametrize("role", ["scheduler", "worker"])
@pytest.mark.parametrize(
    ("install", "named"), [(without_kotsim, "another kotsim or none"), (with_another_dask, "Dask 2025.1.0")]
)
@pytest.mark.filterwarnings("ignore::distributed.versions.VersionMismatchWarning")
def test_a_machine_that_cannot_work_with_this_one_is_named(tmp_path_factory, monkeypatch, role, install, named):
    monkeypatch.setattr(dask_pool, "_CONNECT_SECONDS", PATIENCE)
    imports = {"scheduler": ROOT, "worker": ROOT, role: install(tmp_path_factory.mktemp("installed"))}
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack, imports=imports["scheduler"])
        cluster.add_workers(1, imports=imports["worker"])
        assert re.search(rf"the {role} at \S+ has {named}, and this", failure(3, "--cluster", cluster.address))
        assert len(cluster.client.nthreads()) == 1 and not Path("out").exists()


def test_a_scheduler_too_old_to_greet_is_named(monkeypatch):
    def connect(*args, **options):
        """Dask 2026.11 fails so on a scheduler of 2025.1."""
        raise TypeError("Scheduler.identity() got an unexpected keyword argument 'n_workers'")

    monkeypatch.setattr(dask_pool, "Client", connect)
    assert "has an older Dask, and this machine has Dask 20" in failure(3, "--cluster", f"{LOOPBACK}:{closed_port()}")


@pytest.mark.slow
@pytest.mark.parametrize(("look_seconds", "named"), [(0, r"the worker at \S+"), (PATIENCE, "joined late")])
def test_a_worker_of_another_release_is_refused_whenever_it_joins(empty, tmp_path, monkeypatch, look_seconds, named):
    old = shutil.copytree(ROOT / "kotsim", tmp_path / "old" / "kotsim")
    with (old / "versions.py").open("a") as versions:
        versions.write('__version__ = "0.0.1"')
    monkeypatch.setattr(dask_pool, "_LOOK_SECONDS", look_seconds)
    empty.add_workers(1)
    with cluster_pool(empty.address, Progress()) as pool:
        empty.add_workers(1, imports=old.parent)
        empty.workers[0].kill()
        with pytest.raises(RunFailed, match=rf"{named} has kotsim 0\.0\.1"):
            play("far", pool=pool)
    assert "has kotsim 0.0.1" in failure(3, "--cluster", empty.address)
    assert not Path("out").exists()


@pytest.mark.slow
def test_a_worker_on_another_python_is_refused_whenever_it_joins(empty, newest_python):
    theirs = subprocess.check_output([newest_python, "-c", "import sys; print(*sys.version_info[:2], sep='.', end='')"])
    empty.add_workers(1)
    with cluster_pool(empty.address, Progress()) as pool:
        empty.add_workers(1, python=newest_python)
        empty.workers[0].kill()
        with pytest.raises(RunFailed, match=f"worker .* has .* on Python {theirs.decode()}, and this machine"):
            play("far", pool=pool)
    assert f"on Python {theirs.decode()}," in failure(3, "--cluster", empty.address)
    assert empty.workers[1].poll() is None and not Path("out").exists()


@pytest.mark.slow
def test_a_result_that_is_lost_on_its_way_is_played_again(empty, monkeypatch):
    empty.add_workers(1)
    fetch, losses = Future.result, []

    def lose_first(future, *timeout):
        if not losses:
            losses.append(empty.workers[0].kill())
            empty.workers[0].wait()
            empty.start("worker", empty.address, "--no-nanny", "--nthreads", "1")
        return fetch(future, *timeout)

    monkeypatch.setattr(Future, "result", lose_first)
    with cluster_pool(empty.address, Progress()) as pool:
        play("far", pool=pool)
    assert losses
    assert_same_rows(Path("far"), play("near").folder)
