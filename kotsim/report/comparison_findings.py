"""The findings of a comparison."""

from collections.abc import Mapping

import polars as pl

from kotsim.analysis.comparison import Comparison
from kotsim.analysis.metrics import METRICS, unit_of
from kotsim.report import comparison_text
from kotsim.report.commands import replay_command
from kotsim.report.page import Finding
from kotsim.report.paired_findings import most_important
from kotsim.store.manifest import Manifest
from kotsim.store.tables import game_number
from kotsim.wording import counted, number, points


def comparison_findings(
    manifest: Manifest, results: Comparison, charts: Mapping[tuple[int, str], str]
) -> list[Finding]:
    """Tell each variant's largest difference. One that is no share ranks as a share of a game's length.

    `charts` names the chart that shows each variant at each table size.
    """
    if (results.differences["verdict"].drop_nulls() == "same").all():
        return [Finding(f"Every one of these {counted(manifest.games, 'game')} came out as in the study itself.", 0.0)]
    length = pl.col("baseline").filter(pl.col("metric") == "turns").first().over("players", "variant")
    is_count = pl.col("metric").is_in(list(filter(unit_of, METRICS)))
    size = pl.col("difference").abs() / pl.when(is_count).then(length).otherwise(1)
    rows = comparison_text.worth_showing(results.differences.with_columns(size=size))
    rows = rows.filter(pl.col("verdict").is_in(comparison_text.STANDING_OUT))
    rows = rows.sort("size", descending=True, maintain_order=True).unique("variant", keep="first", maintain_order=True)
    findings = []
    for row in rows.join(results.variants, on=["players", "variant"], maintain_order="left").to_dicts():
        before, after = (comparison_text.level(row, key, with_bounds=False) for key in ("baseline", "value"))
        change = number(row, "difference") if unit_of(row["metric"]) else points(row, "difference")
        metric = comparison_text.metric_name(row["metric"])
        sentence = (
            f'With {row["players"]} players, {row["variant"]} does most to "{metric}'
            f'": from {before} to {after}, a change of {change}, in {counted(row["games"], "game")}.'
        )
        command = replay_command(manifest, game_number(row["players"], row["arm"], 0))
        chart = charts[row["players"], row["variant"]]
        findings.append(Finding(sentence, row["size"], chart, command, "Watch a game of this variant"))
    return most_important(manifest, findings, "no variant's difference stands out from luck")
