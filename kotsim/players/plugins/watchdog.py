"""Calling compiled code in which plug-ins play. What they print goes to standard error, and none can run away.

A plug-in's loops count their laps, but it can also stick, or fill the memory, within one call of numpy or in loops
that each stay below the limit. Compiled code cannot be interrupted, so it runs in a thread that can be left behind.
"""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import redirect_stdout
from threading import Thread
from types import FrameType
from typing import Any

from kotsim.engine.terms import Decision
from kotsim.errors import RunFailed
from kotsim.native.jit import Entry
from kotsim.players.bot import Bot
from kotsim.vocabulary import word

MOST_SECONDS = 5
MOST_MEGABYTES = 250
"""For one decision."""
_LOOK_SECONDS = 0.01


def call_watched(bots: Sequence[Bot], entry: Entry, *arguments: Any) -> int:
    """Call an entry that asks these bots, or raise RunFailed if one's plug-in runs away."""
    watches = [_Watch(bot) for bot in bots if bot.plugin]
    if not watches:
        return entry(*arguments)
    entry.compile()
    answer = Future[int]()
    with redirect_stdout(sys.stderr):
        Thread(target=_work, args=(lambda: entry(*arguments), answer, sys._getframe()), daemon=True).start()
        while not wait([answer], _LOOK_SECONDS).done:
            for watch in watches:
                watch.look()
    return answer.result()


def _work(call: Callable[[], int], answer: Future[int], _callers: FrameType) -> None:
    """The callers' frames own the records that the code works on, so a thread that is left behind keeps them."""
    try:
        answer.set_result(call())
    except BaseException as error:
        answer.set_exception(error)


class _Watch:
    def __init__(self, bot: Bot) -> None:
        assert bot.plugin
        self._name, self._plugin = bot.strategy.name, bot.plugin
        self._clock = self._looks = self._first_megabytes = 0
        self._first_seconds = 0.0

    def look(self) -> None:
        """Time counts only if both the looks and the processor bear it out, so a pause or a blocked print is none."""
        clock = int(self._plugin.memory.clock.count)
        self._looks = self._looks + 1 if clock == self._clock and clock % 2 else 0
        self._clock = clock
        if self._looks == 1:
            self._first_seconds, self._first_megabytes = time.process_time(), _megabytes()
        elif self._looks and _megabytes() - self._first_megabytes > MOST_MEGABYTES:
            raise self._failure(f"took more than {MOST_MEGABYTES} MB of memory")
        elif min(self._looks * _LOOK_SECONDS, time.process_time() - self._first_seconds) > MOST_SECONDS:
            raise self._failure(f"ran for more than {MOST_SECONDS} seconds, and may never end")

    def _failure(self, problem: str) -> RunFailed:
        code, decision = self._plugin.code, word(Decision(self._plugin.memory.decision))
        line = code.line_of(decision)
        return RunFailed(
            f"{code.source.place(line)}: The strategy {self._name} failed: "
            f"its decision `{decision}` {problem}.{code.source.quote(line)}"
        )


def _megabytes() -> int:
    import psutil  # Only a slow decision waits for it.

    return int(psutil.Process().memory_info().rss // 1_000_000)
