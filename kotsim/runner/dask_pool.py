"""Running tasks on a Dask cluster, whose workers may come and go."""

import inspect
import logging
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from threading import Event
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from kotsim.errors import BadInput, KotsimError, RunFailed
from kotsim.runner import dask_task
from kotsim.runner.pool import Pool, Result, Task
from kotsim.runner.progress import Progress
from kotsim.wording import counted

_CONNECT_SECONDS = 4
_FIRST_WORKER_SECONDS = 4
_EMPTY_SECONDS = 600
"""How long a run outlasts the loss of its last worker, since a batch queue may send more."""
_LOOK_SECONDS = 1
"""Between two looks at the cluster's workers."""
_FETCH_SECONDS = 60
"""Ample for a part to arrive."""
_TASKS_PER_THREAD = 3
"""One being played, one waiting, and one whose result is on its way back."""
_GO_ON = "The finished games are stored, and the same command carries on from them."


@contextmanager
def dask_pool(address: str, progress: Progress) -> Iterator[Pool]:
    with _dask_silenced():
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="kotsim")
        except OSError as error:
            raise RunFailed(
                f"--cluster: no Dask scheduler can be reached at {address}. "
                "Check that `dask scheduler` is running, and give the address that it prints, not the dashboard's."
            ) from error
        except (ValueError, TypeError) as error:
            raise BadInput(f"--cluster: Dask cannot use {address}: {error}") from error
        try:
            pool = DaskPool(client, address, progress)
            pool.check_workers()
            yield pool
        finally:
            with suppress(OSError):
                client.close(timeout=1)  # The scheduler drops a client's tasks when it leaves.


class DaskPool(Pool):
    def __init__(self, client: Client, address: str, progress: Progress) -> None:
        self._client, self._address, self._progress = client, address, progress
        self._release, _ = dask_task.play_if_same_release("", b"")
        self._threads: dict[str, int] = {}
        """By worker."""
        self._looked = self._last_manned = time.monotonic()

    @property
    def size(self) -> int:
        return max(sum(self._threads.values()), 1)

    def check_workers(self) -> None:
        """Refuse a cluster that has no workers, or any of another release or Python."""
        while not (threads := self._ask(self._client.nthreads)):
            if time.monotonic() - self._last_manned > _FIRST_WORKER_SECONDS:
                raise RunFailed(
                    f"--cluster: the scheduler at {self._address} has no workers. "
                    f"Start some with `dask worker {self._address}`."
                )
            time.sleep(_LOOK_SECONDS / 4)
        self._threads = threads
        answers = self._ask(self._client.run, _remotely("", b""), on_error="ignore")
        for worker, (release, _) in sorted(answers.items()):
            self._check_release(f"the worker at {worker}", release)
        self._progress.note(
            f"The cluster has {counted(len(threads), 'worker')}, with {counted(sum(threads.values()), 'thread')}."
        )

    def run(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], finish: Callable[[Task, Result], None]
    ) -> None:
        waiting, one_is_done = iter(tasks), Event()
        running: dict[Future, Task] = {}
        while True:
            self._look_at_workers()
            room = _TASKS_PER_THREAD * self.size - len(running)
            for task in islice(waiting, max(room, 0)):
                call = _remotely(self._release, pickle.dumps((work, task)))
                future = self._ask(self._client.submit, call, key=f"kotsim-{uuid4()}")
                future.add_done_callback(lambda _future: one_is_done.set())
                running[future] = task
            if not running:
                return
            one_is_done.wait(_LOOK_SECONDS)
            one_is_done.clear()
            for future in list(running):
                if answer := self._answer(future):
                    finish(running.pop(future), self._result(*answer))

    def _answer(self, future: Future) -> Any:
        """A result lies on its worker until it is fetched. If that leaves first, Dask plays the task again."""
        try:
            return self._ask(_fetched, future)
        except KilledWorker as error:
            raise RunFailed(
                f"Several of the cluster's workers died on the same games, perhaps for lack of memory. {_GO_ON}"
            ) from error

    def _result(self, release: str, answer: bytes) -> Any:
        self._check_release("a worker that joined late", release)
        result = pickle.loads(answer)
        if isinstance(result, KotsimError):
            raise result
        return result

    def _check_release(self, worker: str, release: str) -> None:
        if release != self._release:
            raise RunFailed(
                f"--cluster: {worker} has {release}, and this machine has {self._release}. "
                "Install the same kotsim and Python on every worker, and start them again."
            )

    def _look_at_workers(self) -> None:
        """Dask plays a lost worker's tasks again by itself. But with no worker left, it would wait in silence."""
        if time.monotonic() - self._looked < _LOOK_SECONDS:
            return
        before, self._threads = self._threads, self._ask(self._client.nthreads)
        self._looked = time.monotonic()
        if lost := len(before.keys() - self._threads.keys()):
            rest = "The others take over." if self._threads else f"Waiting {_EMPTY_SECONDS // 60} minutes for another."
            self._progress.note(f"The cluster lost {counted(lost, 'worker')}. {rest}")
        if before or self._threads:
            self._last_manned = self._looked
        elif self._looked - self._last_manned > _EMPTY_SECONDS:
            raise RunFailed(f"The cluster at {self._address} has no workers left. {_GO_ON}")

    def _ask(self, call: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Call Dask, which has many ways to say that the scheduler is gone."""
        try:
            return call(*args, **kwargs)
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise RunFailed(f"The connection to the scheduler at {self._address} was lost. {_GO_ON}") from error


def _remotely(release: str, request: bytes) -> Callable[[], Any]:
    """Return a call that any Python can unpickle, since it is made of a built-in function and text."""
    names = {"source": inspect.getsource(dask_task), "release": release, "request": request, "names": {}}
    return partial(eval, "exec(source, names) or names['play_if_same_release'](release, request)", names)


def _fetched(future: Future) -> Any:
    """Return None if the result is not there yet, or is lost for now, so that the workers are looked at meanwhile."""
    while future.done():
        with suppress(TimeoutError):
            return future.result(_FETCH_SECONDS)
    return None


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs a traceback for each of the failures that are worded here."""
    logger = logging.getLogger("distributed")
    before = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(before)
