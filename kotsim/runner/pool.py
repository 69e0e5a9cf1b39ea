"""Running tasks in this process, or on local worker processes."""

import atexit
import gc
import multiprocessing
import os
import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, Protocol, TypeVar

from kotsim.errors import RunFailed

Task = TypeVar("Task")
Result = TypeVar("Result")

ATTEMPTS = 3
"""A task that has killed this many workers would kill any number."""
_ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
"""There is a process for each core already."""
_OBJECTS_PER_COLLECTION = 50_000
"""Python's own 700 suits programs that make garbage, and nearly all that numba and polars make at import lives on."""


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool(Protocol):
    """Workers that stay for many rounds of tasks."""

    @property
    def size(self) -> int:
        """How many tasks it plays at once."""
        return 1

    def run(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], finish: Callable[[Task, Result], None]
    ) -> None:
        """Call `work` on every task, and `finish` in this process with each result, in any order."""


class _ThisProcess(Pool):
    def run(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], finish: Callable[[Task, Result], None]
    ) -> None:
        for task in tasks:
            finish(task, work(task))


def hired(pool: Pool | None, workers: int) -> AbstractContextManager[Pool]:
    """Return the pool that the caller was lent, or else one of its own."""
    return nullcontext(pool) if pool else local_pool(workers)


def at_once(pool: Pool | None, workers: int) -> int:
    """Return how many of those workers truly run at the same time."""
    return pool.size if pool else min(workers, available_cores())


@contextmanager
def local_pool(count: int) -> Iterator[Pool]:
    if count <= 1:
        yield _ThisProcess()
        return
    workers = _Workers(count)
    try:
        yield workers
    finally:
        workers.end()


@contextmanager
def warm_pool(count: int, tasks: int, warm_up: Callable[[], None]) -> Iterator[Pool]:
    """Start the workers that so many tasks need at once, so that they get ready while this process does."""
    with local_pool(count) as pool:
        if isinstance(pool, _Workers):
            pool.warm_up(min(count, tasks), warm_up)
        yield pool


class _Attempt(NamedTuple):
    task: Any
    number: int


class _Workers(Pool):
    """They start when first needed, and stay until `end`.

    Each is a loky executor of its own with one task at a time, since a death breaks an executor and all its tasks.
    That also keeps clear of Windows, which lets one thread wait for at most 63 processes.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._all: list[Any] = []
        self._lifeline, self._held_end = multiprocessing.Pipe(duplex=False)

    @property
    def size(self) -> int:
        return self._count

    def warm_up(self, count: int, work: Callable[[], None]) -> None:
        for _ in range(count):
            with _interrupts_blocked():
                self._hire().submit(work)

    def run(self, work: Callable[[Any], Any], tasks: Iterable[Any], finish: Callable[[Any, Any], None]) -> None:
        from loky.process_executor import TerminatedWorkerError

        untried, again, idle = (_Attempt(task, 1) for task in tasks), deque[_Attempt](), list(self._all)
        busy: dict[Future[Any], tuple[Any, _Attempt]] = {}

        def hand_out() -> None:
            while len(busy) < self._count and (attempt := again.popleft() if again else next(untried, None)):
                worker = idle.pop() if idle else self._hire()
                try:
                    with _interrupts_blocked():
                        busy[worker.submit(work, attempt.task)] = worker, attempt
                except TerminatedWorkerError as death:  # It died while idle.
                    dismiss(worker, attempt, death)

        def dismiss(worker: Any, attempt: _Attempt, death: BaseException) -> None:
            self._all.remove(worker)
            worker.shutdown()
            again.append(_Attempt(attempt.task, attempt.number + 1))
            if attempt.number >= ATTEMPTS:
                raise RunFailed(
                    f"{ATTEMPTS} worker processes died on the same part, the last with {_cause(death)}. The finished "
                    "games are stored, and the same command carries on from them. If memory ran out, fewer --workers "
                    "need less."
                )

        hand_out()
        while busy:
            future = wait(busy, return_when=FIRST_COMPLETED).done.pop()
            worker, attempt = busy.pop(future)
            if isinstance(death := future.exception(), TerminatedWorkerError):
                dismiss(worker, attempt, death)
                hand_out()
                continue
            result = future.result()
            idle.append(worker)
            hand_out()  # First, so that the worker plays while its last result is stored.
            finish(attempt.task, result)

    def end(self) -> None:
        """Workers write nothing that matters, so they can be killed in the middle of a task."""
        while self._all:
            self._all.pop().shutdown(kill_workers=True)

    def _hire(self) -> Any:
        """loky starts a fresh Python, which neither inherits polars' threads nor runs the user's script again."""
        from loky import ProcessPoolExecutor

        self._all.append(ProcessPoolExecutor(1, initializer=_begin, initargs=(self._lifeline,), env=_ONE_THREAD))
        return self._all[-1]


def _cause(death: BaseException) -> str:
    code = re.search(r"\((-?)(\d+)\)}", str(death))
    return f"{'signal' if code[1] else 'exit code'} {code[2]}" if code else "no exit code"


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


def _begin(lifeline: Connection) -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Connection) -> None:
    """The pipe closes when the parent ends, even if it is killed."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)


def collect_seldom() -> None:
    """Save a quarter of the time that a process takes to start and end. Only for kotsim's own, never a caller's."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # The collections at exit would free only what the system is about to.
