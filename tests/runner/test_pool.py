"""The local pool, on real processes. Its tasks are defined inside the tests, so that a worker imports little."""

import multiprocessing
import os
import subprocess
import sys
import time

import psutil
import pytest
from mishaps import PATIENCE

from kotsim.limits import MAX_WORKERS
from kotsim.runner.pool import local_pool, warm_pool

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")

UNDER_A_LIMIT = """
import resource, sys
from kotsim.runner.pool import local_pool

soft, hard, workers, tasks = map(int, sys.argv[1:])
resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
results = []
with local_pool(workers) as pool:
    pool.run(abs, range(tasks), lambda task, result: results.append(result))
assert sorted(results) == list(range(tasks))
print(pool.size, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""


def under_a_limit(soft, hard, workers, tasks):
    """Return the size of a pool that has run the tasks, and the limit on open files that it left."""
    output = subprocess.check_output([sys.executable, "-c", UNDER_A_LIMIT, *map(str, (soft, hard, workers, tasks))])
    return tuple(map(int, output.split()))


def results_of(pool, work, tasks):
    results = []
    pool.run(work, tasks, lambda task, result: results.append(result))
    return results


def processes_that_meet(pool, folder, count):
    """Return the processes that ran so many tasks, each of which waits until all have begun."""
    folder.mkdir()

    def meet(task):
        (folder / str(task)).touch()
        deadline = time.monotonic() + PATIENCE
        while len(list(folder.iterdir())) < count and time.monotonic() < deadline:
            time.sleep(0.01)
        return os.getpid()

    return set(results_of(pool, meet, range(count)))


def test_a_warm_pool_starts_only_the_workers_that_its_tasks_need_and_more_when_they_are_needed(tmp_path):
    with warm_pool(8, 2, lambda: (tmp_path / f"{os.getpid()}.warm").touch()) as pool:
        assert processes_that_meet(pool, tmp_path / "two", 2) == {int(file.stem) for file in tmp_path.glob("*.warm")}
        assert len(multiprocessing.active_children()) == 2
        assert len(processes_that_meet(pool, tmp_path / "three", 3)) == 3
        assert len(multiprocessing.active_children()) == 3
    assert not multiprocessing.active_children()


def test_a_task_is_not_blamed_for_the_deaths_of_others(tmp_path):
    def outlive_or_die(task):
        """Task 0 is under way whenever the others die, which each does twice."""
        marks = [tmp_path / f"{task}-{death}" for death in range(2)]
        if task and (unused := [mark for mark in marks if not mark.exists()]):
            unused[0].touch()
            os._exit(1)
        time.sleep(0 if task else 0.3)
        return task

    with local_pool(2) as pool:
        assert sorted(results_of(pool, outlive_or_die, range(3))) == [0, 1, 2]
    assert len(list(tmp_path.iterdir())) == 4


def test_a_worker_that_dies_between_rounds_is_replaced(tmp_path):
    with local_pool(2) as pool:
        victim = psutil.Process(processes_that_meet(pool, tmp_path / "before", 2).pop())
        victim.kill()
        assert victim.pid not in processes_that_meet(pool, tmp_path / "after", 2)


@posix_only
def test_a_worker_costs_two_open_files_even_where_semaphores_count(monkeypatch):
    """macOS counts both against a limit of 256."""
    from loky.backend.synchronize import SemLock

    semaphores, make = [], SemLock.__init__
    monkeypatch.setattr(SemLock, "__init__", lambda *args, **options: semaphores.append(make(*args, **options)))

    def cost(workers):
        before = psutil.Process().num_fds() + len(semaphores)
        with warm_pool(workers, workers, int):
            return psutil.Process().num_fds() + len(semaphores) - before

    cost(2)  # The first pool also starts the trackers of resources.
    assert cost(18) <= 2 * 18 + 20


@posix_only
def test_the_limit_on_open_files_is_raised_for_the_most_workers():
    import resource

    if (hard := resource.getrlimit(resource.RLIMIT_NOFILE)[1]) in range(4096):
        pytest.skip("This system allows too few open files")
    size, soft = under_a_limit(256, hard, MAX_WORKERS, tasks=1)
    assert size == MAX_WORKERS and soft > 2 * MAX_WORKERS


@posix_only
def test_a_limit_that_cannot_be_raised_gives_fewer_workers():
    size, _ = under_a_limit(64, 140, MAX_WORKERS, tasks=200)
    assert 1 < size < 10


@posix_only
@pytest.mark.slow
def test_more_workers_run_than_the_first_limit_has_room_for():
    assert under_a_limit(32, 1024, 40, tasks=100)[0] == 40


def test_windows_gets_no_more_workers_than_one_thread_can_wait_for(monkeypatch):
    from loky.backend.context import _MAX_WINDOWS_WORKERS

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        with local_pool(MAX_WORKERS) as pool:
            size = pool.size
    assert size == _MAX_WINDOWS_WORKERS
