"""Running tasks in this process, or on local worker processes."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any, Protocol, TypeVar

from kotsim.errors import RunFailed

Task = TypeVar("Task")
Result = TypeVar("Result")

ATTEMPTS = 3
"""A task that has killed this many workers would kill any number."""
# polars is threaded, so a forked child can hang.
_SPAWN = multiprocessing.get_context("spawn")

_OBJECTS_PER_COLLECTION = 50_000
"""Python's own 700 suits programs that make garbage, and nearly all that numba and polars make at import lives on."""


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool(Protocol):
    """Workers that stay for many rounds of tasks."""

    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], finish: Callable[[Task, Result], None]
    ) -> None:
        """Call `work` on every task, and `finish` in this process with each result, in any order."""


class _ThisProcess:
    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], finish: Callable[[Task, Result], None]
    ) -> None:
        for task in tasks:
            finish(task, work(task))


@contextmanager
def local_pool(count: int) -> Iterator[Pool]:
    if count <= 1:
        yield _ThisProcess()
        return
    workers = Workers(count)
    try:
        yield workers
    finally:
        workers.end()


class _Worker:
    def __init__(self) -> None:
        self.pipe, far_end = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_serve, args=(far_end,), daemon=True)
        with far_end, _interrupts_blocked(), _script_hidden():
            self._process.start()

    def give(self, work: Callable[[Any], Any], task: Any) -> None:
        with suppress(OSError):  # If it is dead, `take` finds that out.
            self.pipe.send((work, task))

    def take(self) -> tuple[Any, Exception | None] | None:
        """Return the task's result and its failure, or None if the worker died."""
        try:
            answer = self.pipe.recv_bytes()
        except (EOFError, OSError):
            return None
        result, failure = pickle.loads(answer)
        return result, failure

    def kill(self) -> None:
        self._process.kill()

    def bury(self) -> str:
        """Wait for its end, and say what caused it."""
        self._process.join()
        self.pipe.close()
        code = self._process.exitcode or 0
        return f"signal {-code}" if code < 0 else f"exit code {code}"


class Workers:
    """They start when first needed, and stay until `end`."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._alive: list[_Worker] = []

    def run(self, work: Callable[[Any], Any], tasks: Sequence[Any], finish: Callable[[Any, Any], None]) -> None:
        waiting, deaths = deque(range(len(tasks))), Counter[int]()
        busy: dict[_Worker, int] = {}

        def hand_out() -> None:
            while len(self._alive) < min(self._count, len(busy) + len(waiting)):
                self._alive.append(_Worker())
            for worker in self._alive:
                if waiting and worker not in busy:
                    busy[worker] = waiting.popleft()
                    worker.give(work, tasks[busy[worker]])

        hand_out()
        while busy:
            ready = wait([worker.pipe for worker in busy])
            worker = next(worker for worker in busy if worker.pipe in ready)
            index, answer = busy.pop(worker), worker.take()
            if answer is None:
                deaths[index] += 1
                self._dismiss(worker, deaths[index])
                waiting.appendleft(index)
            elif answer[1]:
                raise answer[1]
            hand_out()  # First, so that the worker plays while its last result is stored.
            if answer:
                finish(tasks[index], answer[0])

    def end(self) -> None:
        """Workers write nothing that matters, so they can be killed in the middle of a task."""
        for worker in self._alive:
            worker.kill()
        while self._alive:
            self._alive.pop().bury()

    def _dismiss(self, worker: _Worker, deaths: int) -> None:
        worker.kill()
        cause = worker.bury()
        self._alive.remove(worker)
        if deaths >= ATTEMPTS:
            raise RunFailed(
                f"{deaths} worker processes died on the same task, the last with {cause}. The finished games are "
                "stored, and the same command carries on from them. If memory ran out, fewer --workers need less."
            )


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A worker inherits the block, so Ctrl-C cannot break into its imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Its start lifts the block.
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


def _serve(pipe: Connection) -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # There is a process for each core already.
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")
    collect_seldom()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))


def _answer(request: bytes) -> bytes:
    try:
        work, task = pickle.loads(request)
        return pickle.dumps((work(task), None))
    except Exception as error:
        return pickle.dumps((None, _sendable(error, f"In a worker process:\n{traceback.format_exc()}")))


def _sendable(error: Exception, trace: str) -> Exception:
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(trace)
    return copy


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def collect_seldom() -> None:
    """Save a quarter of the time that a process takes to start and end. Only for kotsim's own, never a caller's."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # The collections at exit would free only what the system is about to.
