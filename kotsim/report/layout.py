"""The pieces that the pages of all commands are laid out with."""

from collections.abc import Sequence

import polars as pl

from kotsim.analysis.frames import Frames
from kotsim.report.charts import Panel, rates_chart
from kotsim.report.commands import MORE_GAMES, Command, reproduce_command
from kotsim.report.page import Chart, Finding, Section, Topic, ranked
from kotsim.store.manifest import Manifest
from kotsim.wording import counted, loops_caution

_MOST_FINDINGS = 5


def opening(manifest: Manifest) -> list[str]:
    size = (
        f"{counted(manifest.games, 'simulated game')} of King of Tokyo. "
        "The brackets after an estimate hold its 95% interval."
    )
    return [text for text in (manifest.study.description, size) if text]


def table_size(results: Frames, topics: list[Topic]) -> Section:
    size = results.tables.row(0, named=True)
    return Section(f"{size['players']}-players", f"{size['players']} players", topics, loops_caution(size["loops_cut"]))


def captioned(name: str, title: str, svg: bytes, figures: str = "The table below has the figures.") -> Chart:
    return Chart(name, f"Chart: {title}, with 95% intervals. {figures}", svg)


def chart_names(stem: str, title: str, rows: pl.DataFrame) -> tuple[str, str]:
    """Return the name and the title of a chart, given any rows of its table size."""
    players = rows["players"][0]
    return f"{stem}-{players}p", f"{title}, {players} players"


def rates(stem: str, title: str, labels: Sequence[str], rows: pl.DataFrame, *panels: Panel) -> Chart:
    """Return a chart of one table size's rows, with a label for each."""
    name, title = chart_names(stem, title, rows)
    return captioned(name, title, rates_chart(title, labels, rows, panels))


def most_important(manifest: Manifest, command: Command, findings: list[Finding], nothing: str) -> list[Finding]:
    """Without any findings, say `nothing` and suggest ten times the games."""
    if findings:
        return ranked(findings)[:_MOST_FINDINGS]
    more = str(max(10 * manifest.study.games, MORE_GAMES))
    sentence = f"Nothing can be told yet: {nothing} in {counted(manifest.games, 'game')}."
    return [
        Finding(sentence, 0.0, command=reproduce_command(manifest, command, "--games", more), purpose="Play more games")
    ]
