"""A judgement as JUnit XML, which CI services show as test results."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kotsim.gate import wording
from kotsim.gate.verdicts import Judgement

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(judgement: Judgement, *, strict: bool) -> bytes:
    """An undecided check is skipped, or a failure if `strict`."""
    tags = {"fail": "failure", "undecided": "failure" if strict else "skipped"}
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="kotsim check")
    for check in judgement.checks:
        # The name holds no measurement, so that a service can follow a check from one build to the next.
        name = wording.name(check) + ("" if check.compared else f": {wording.allowed(check)}")
        case = SubElement(suite, "testcase", classname=f"{check.key.players} players", name=name)
        message = (
            f"{wording.verdict_word(check)}: {wording.measured(check)} in {check.estimate.games:,} games, "
            f"against {wording.allowed(check)}"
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
