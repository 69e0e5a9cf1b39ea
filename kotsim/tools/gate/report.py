"""A judgement in words, for the terminal, and as JUnit XML, which CI services show as test results."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kotsim.study.bounds import SEAT_WIN_RATE
from kotsim.tools.gate.verdicts import VERDICTS, Check, Judgement, Verdict
from kotsim.wording import NOTHING

_OF_A_CHANGE = {"pass": "steady", "fail": "moved", "undecided": "undecided"}

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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


def junit(judgement: Judgement, *, strict: bool) -> bytes:
    """An undecided check is skipped, or a failure if `strict`."""
    tags = {"fail": "failure", "undecided": "failure" if strict else "skipped"}
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="kotsim check")
    for check in judgement.checks:
        # The name holds no measurement, so that a service can follow a check from one build to the next.
        title = name(check) + ("" if check.compared else f": {allowed(check)}")
        case = SubElement(suite, "testcase", classname=f"{check.key.players} players", name=title)
        message = (
            f"{verdict_word(check)}: {measured(check)} in {check.estimate.games:,} games, against {allowed(check)}"
        )
        if check.verdict in tags:
            SubElement(case, tags[check.verdict], message=message)
        SubElement(case, "system-out").text = message
    counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {key: str(len(suite.findall(path))) for key, path in counts.items()}
    SubElement(suite, "system-out").text = "\n".join(judgement.notes)
    indent(root)
    text = _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()
