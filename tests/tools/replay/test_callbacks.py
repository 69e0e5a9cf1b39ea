"""An exception in Python code that the engine calls is never swallowed."""

import signal
import sys

import pytest
from playing import deciding, new_match, play, watch

from kotsim.engine.terms import Decision, Event


@pytest.mark.parametrize("error", [ValueError("broken"), KeyboardInterrupt(), SystemExit(1)])
def test_an_observers_exception_stops_the_game_and_is_raised(error):
    match, heard, hook = new_match("careful", 4), [], sys.unraisablehook

    def observer(event, *_):
        heard.append(event)
        if event == Event.ROLL:
            raise error

    with pytest.raises(type(error)) as caught:
        watch(match, 1, observer)
    assert caught.value is error
    assert heard.count(Event.ROLL) == 1
    assert (match.game.table.turn, match.game.observer, sys.unraisablehook) == (1, 0, hook)


def test_an_answer_that_is_no_number_is_raised():
    match = new_match("careful", 2)
    with pytest.raises(ValueError, match="all of them"), deciding(match, Decision.KEEP, lambda *_: "all of them"):
        play(match, 1)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that signals")
def test_ctrl_c_is_raised_wherever_it_lands():
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for attempt in range(20):
            match = new_match("careful", 4)
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.005 + attempt / 10_000)
                watch(match, 5_000, lambda *_: None)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
