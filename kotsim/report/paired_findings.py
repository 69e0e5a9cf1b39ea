"""What the findings of a comparison and of a tournament share."""

from kotsim.report.commands import MORE_GAMES, reproduce_command
from kotsim.report.page import Finding, ranked
from kotsim.store.manifest import Manifest
from kotsim.wording import counted

_MOST_FINDINGS = 5


def most_important(manifest: Manifest, findings: list[Finding], nothing: str) -> list[Finding]:
    """Without any findings, say `nothing` and suggest ten times the games."""
    if findings:
        return ranked(findings)[:_MOST_FINDINGS]
    more = str(max(10 * manifest.study.games, MORE_GAMES))
    sentence = f"Nothing can be told yet: {nothing} in {counted(manifest.games, 'game')}."
    return [Finding(sentence, 0.0, command=reproduce_command(manifest, "--games", more), purpose="Play more games")]
