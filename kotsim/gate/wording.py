"""A check in words, for the terminal and for JUnit."""

from kotsim.gate.questions import SEAT_WIN_RATE
from kotsim.gate.verdicts import VERDICTS, Check, Judgement, Verdict
from kotsim.wording import NOTHING

_OF_A_CHANGE = {"pass": "steady", "fail": "moved", "undecided": "undecided"}


def verdict_word(check: Check, verdict: Verdict | None = None) -> str:
    verdict = verdict or check.verdict
    return _OF_A_CHANGE[verdict] if check.compared else verdict


def name(check: Check) -> str:
    figure, _, subject = check.key
    if figure == SEAT_WIN_RATE:
        return f"win_rate of seat {subject}"
    return f"{figure} of {subject}" if subject else figure


def amount(check: Check, value: float | None, form: str = ".2f") -> str:
    if value is None:
        return NOTHING
    return f"{value * 100:{form}}%" if check.key.is_share else f"{value:{form}}"


def measured(check: Check) -> str:
    value, low, high, _ = check.estimate
    form = "+.2f" if check.compared else ".2f"
    return f"{amount(check, value, form)} ({_between(check, low, high, form) or 'no interval'})"


def allowed(check: Check) -> str:
    return _between(check, check.min, check.max, "+.3g" if check.compared else "g")


def _between(check: Check, low: float | None, high: float | None, form: str) -> str:
    least, most = amount(check, low, form), amount(check, high, form)
    if low is None:
        return "" if high is None else f"at most {most}"
    return f"at least {least}" if high is None else f"{least} to {most}"


def tally(judgement: Judgement) -> str:
    return ", ".join(f"{judgement.count(each):,} {verdict_word(judgement.checks[0], each)}" for each in VERDICTS)
