"""Running tasks in this process, or on local worker processes."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

from kotsim.runner.workers import Workers

Task = TypeVar("Task")
Result = TypeVar("Result")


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
