"""Running tasks on local worker processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from types import ModuleType
from typing import TypeVar

from kotsim.errors import RunFailed

Task = TypeVar("Task")
Result = TypeVar("Result")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool:
    """Workers that stay for many rounds of tasks. With one worker, the tasks run in this process."""

    def __init__(self, executor: Executor | None, workers: int) -> None:
        self._executor, self._workers = executor, workers

    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], finish: Callable[[Task, Result], None]
    ) -> None:
        """Call `work` on every task, and `finish` in this process with each result, in any order."""
        if self._executor:
            feed(self._executor, work, tasks, self._workers + 1, finish)
        else:
            for task in tasks:
                finish(task, work(task))


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    if workers <= 1:
        yield Pool(None, 1)
        return
    # polars is threaded, so a forked child can hang.
    executor = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_prepare_worker)
    try:
        yield Pool(executor, workers)
    except BrokenProcessPool as error:
        raise RunFailed(
            "A worker process died, perhaps for lack of memory. The finished games are stored, "
            "and the same command carries on from them; fewer --workers need less memory."
        ) from error
    finally:
        executor.shutdown(cancel_futures=True)


def feed(
    executor: Executor,
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    in_flight: int,
    finish: Callable[[Task, Result], None],
) -> None:
    """Keep a few tasks submitted at a time, so that memory stays flat and an interruption has little to wait for."""
    running: dict[Future[Result], Task] = {}

    def finish_some() -> None:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            finish(running.pop(future), future.result())

    for task in tasks:
        if len(running) >= in_flight:
            finish_some()
        with _interrupts_blocked(), _script_hidden():
            running[executor.submit(work, task)] = task
    while running:
        finish_some()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Submitting may start a worker. It inherits the block, so Ctrl-C cannot break into its imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A spawned worker would import the user's script, and so run it again. It needs only kotsim."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _prepare_worker() -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # There is a process for each core already.
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
