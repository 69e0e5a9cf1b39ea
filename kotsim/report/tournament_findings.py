"""The findings of a tournament."""

from collections.abc import Iterator

from kotsim.analysis.tournament import TournamentResults
from kotsim.report.commands import study_command
from kotsim.report.page import Finding
from kotsim.report.paired_findings import most_important
from kotsim.store.manifest import Manifest
from kotsim.study.messages import listed
from kotsim.wording import counted, percent


def tournament_findings(manifest: Manifest, results: TournamentResults) -> list[Finding]:
    findings = [each for here in results.by_table_size() for each in _at_table(manifest, here)]
    return most_important(manifest, findings, "no two strategies can be told apart")


def _at_table(manifest: Manifest, results: TournamentResults) -> Iterator[Finding]:
    players, standings = results.players, results.standings
    if (standings["rank"] == 1).all():
        return
    best, last = standings.row(0, named=True), standings.row(-1, named=True)
    level = standings.filter(rank=1)["strategy"].to_list()[1:]
    rivals = f" It cannot be told from {listed(level, 'or')}." if level else ""
    safe = " No other can invade its table." if best["invasion"] == "resists" else ""
    for row, verb, rest in ((best, "leads", rivals + safe), (last, "comes last", "")):
        sentence = (
            f"With {players} players, {row['strategy']} {verb}. It wins {percent(row, 'win_rate')} for each seat, "
            f"against a fair share of {1 / players:.1%}, in {counted(row['games'], 'game')}.{rest}"
        )
        # A strategy that is too strong spoils a game more than one that is too weak.
        importance = (best["win_rate"] - 1 / players) / (1 if row is best else 2)
        command = study_command(manifest, "tournament", "--players", str(players), "--set", "deck=none")
        yield Finding(sentence, importance, f"standings-{players}p", command, "See how much the cards decide it")
