"""A comparison's page, with a section for each table size, and its findings."""

from collections.abc import Iterator, Mapping

import polars as pl

from kotsim.analysis.metrics import SEAT_GAP, unit_of
from kotsim.experiments.compare import text
from kotsim.experiments.compare.analysis import Comparison
from kotsim.experiments.compare.charts import sweep_chart, variants_chart
from kotsim.experiments.compare.plan import COMPARE
from kotsim.experiments.compare.text import differences_table, how_to_read, variant_verdicts
from kotsim.experiments.compare.variants import setting_of
from kotsim.report import layout
from kotsim.report.commands import replay_command
from kotsim.report.layout import captioned, chart_names, most_important, opening, table_size
from kotsim.report.page import Chart, Finding, Page, Topic
from kotsim.report.provenance import how_it_was_made
from kotsim.store.layout import game_number
from kotsim.store.manifest import Manifest
from kotsim.study.model import Study
from kotsim.wording import counted, number, points

_SEATING = {"rotate": "Games take the distinct seatings in turn.", "fixed": "They sit as listed."}
_FIGURES = "The variants' tables below have the figures."
_METHOD = [
    "A change applies to the whole table. The study and every variant play the same deals, which are draws of the "
    "dice and the deck, and each deal's difference is one observation. The variance saved is measured against "
    "playing separate deals: 90% means that those would need ten times the games.",
    "Intervals stand one at a time. Whether a difference stands out allows for their number, by Holm's method: at "
    "one table size, the chance that any stands out by luck is at most 5%. One that stands out may still be too "
    "small to matter.",
    "The gap between seats and the figures of cards belong to all the games together. Their differences take the two "
    "sides as unrelated, which errs on the wide side.",
    "The bots are not tuned again for a variant, and people might find better ways to play it.",
]
_A_CARD = 0.005
"""A dead or dominant card ranks as this much win share, and turns as their share of a game's length."""
MEANINGS = {
    "Best seat less worst": "The gap between the highest and the lowest of the seats' win rates.",
    "Difference": "The variant less the study, in its own unit or in percentage points.",
    "Stands out": "The direction of a difference that luck is unlikely to explain.",
    "Variant": "The variant, or the figure with its changes.",
}


def page(manifest: Manifest, results: Comparison) -> Page:
    sections = []
    charts: dict[tuple[int, str], str] = {}
    for here in results.by_table_size():
        charted = list(_charts(manifest.study, here))
        charts |= {(here.players, variant): chart.name for _, chart, variants in charted for variant in variants}
        topics = [Topic(heading, [text.how_to_read(here)], chart) for heading, chart, _ in charted]
        sections.append(table_size(here, [*filter(None, [text.seats_ranking(here)]), *topics, *_variants(here)]))
    sections.append(how_it_was_made(manifest, COMPARE, _SEATING[manifest.study.seating], _METHOD))
    return Page(
        layout.heading("Comparison", manifest.study),
        opening(manifest),
        sections,
        comparison_findings(manifest, results, charts),
    )


def _charts(study: Study, results: Comparison) -> Iterator[tuple[str, Chart, pl.Series]]:
    """Yield each chart between its heading and its variants. A key with several numbers gets a curve of its own."""
    settings = results.variants.select("variant", "key", "setting")
    rows = text.worth_showing(results.differences).drop_nulls("difference")
    rows = rows.join(settings, on="variant", maintain_order="left")
    is_swept = pl.col("setting").is_not_null() & (pl.col("setting").drop_nulls().n_unique().over("key") > 1)
    sweeps, others = rows.filter(is_swept).partition_by("key"), rows.filter(~is_swept)

    for place, sweep in enumerate(sweeps, 1):
        key = sweep["key"][0]
        heading = f"What {key} changes"
        name, title = chart_names(f"sweep-{place}", heading, sweep)
        svg = sweep_chart(title, key, setting_of(study, key), sweep)
        yield heading, captioned(name, heading, svg, _FIGURES), sweep["variant"]
    if not others.is_empty():
        heading = f"What {'the other variants change' if sweeps else 'each variant changes'}"
        name, title = chart_names("variants", heading, others)
        yield heading, captioned(name, heading, variants_chart(title, others), _FIGURES), others["variant"]


def _variants(results: Comparison) -> Iterator[Topic]:
    basis = f"These rest on {counted(results.tables['deals'].item(), 'deal')}."
    for variant in results.variants.to_dicts():
        changes = "" if variant["key"] else f"Changes: {variant['changes'] or 'none'}."
        paragraphs = [variant["description"], changes, " ".join([*text.variant_verdicts(results, variant), basis])]
        table = text.differences_table(results, variant["variant"], with_bounds=True)
        yield Topic(variant["variant"], [each for each in paragraphs if each], table=table)


def comparison_findings(
    manifest: Manifest, results: Comparison, charts: Mapping[tuple[int, str], str]
) -> list[Finding]:
    """Tell each variant's largest difference, or for one about seats, how much more level it leaves them.

    `charts` names the chart that shows each variant at each table size.
    """
    if (results.differences["verdict"].drop_nulls() == "same").all():
        return [Finding(f"Every one of these {counted(manifest.games, 'game')} came out as in the study itself.", 0.0)]
    length = pl.col("baseline").filter(pl.col("metric") == "turns").first().over("players", "variant")
    units = {metric: unit_of(metric) for metric in results.differences["metric"]}
    unit, change = pl.col("metric").replace_strict(units), pl.col("difference").abs()
    scale = pl.when(unit == "cards").then(_A_CARD).when(unit != "").then(1 / length).otherwise(1)
    size = pl.when(text.ABOUT_SEATS).then(-pl.col("difference")).otherwise(change * scale)
    rows = results.differences.join(results.variants, on=["players", "variant"], maintain_order="left")
    is_told = pl.col("verdict").is_in(text.STANDING_OUT)
    seats_moved = (is_told & pl.col("metric").str.starts_with("seat")).any().over("players", "variant")
    rows = text.worth_showing(rows.with_columns(size=size, about_seats=text.ABOUT_SEATS))
    rows = rows.filter(pl.when("about_seats").then((pl.col("metric") == SEAT_GAP) & seats_moved).otherwise(is_told))
    rows = rows.sort("size", descending=True, maintain_order=True).unique("variant", keep="first", maintain_order=True)
    findings = []
    for row in rows.to_dicts():
        before, after = (text.level(row, key, with_bounds=False) for key in ("baseline", "value"))
        amount = number(row, "difference") if unit_of(row["metric"]) else points(row, "difference")
        does = "takes" if row["about_seats"] else "does most to"
        sentence = (
            f'With {row["players"]} players, {row["variant"]} {does} "{text.metric_name(row["metric"])}"'
            f"{'' if row['about_seats'] else ':'} from {before} to {after}, a change of {amount}, "
            f"in {counted(row['games'], 'game')}."
        )
        command = replay_command(manifest, game_number(row["players"], row["arm"], 0))
        chart = charts[row["players"], row["variant"]]
        findings.append(Finding(sentence, row["size"], chart, command, "Watch a game of this variant"))
    return most_important(manifest, COMPARE, findings, "no variant's difference stands out from luck")


def headlines(results: Comparison) -> list[Topic]:
    size = results.tables.row(0, named=True)
    topics = []
    for variant in results.variants.to_dicts():
        title = f"{variant['variant']}: {size['players']} players, {counted(size['deals'], 'deal')}"
        table = differences_table(results, variant["variant"], with_bounds=False)
        topics.append(Topic(title, variant_verdicts(results, variant), table=table))
    topics[-1].paragraphs.extend(["", how_to_read(results)])
    return [*topics, *filter(None, [text.seats_ranking(results)])]
