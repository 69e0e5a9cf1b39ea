"""The page of a comparison: a section for each table size, then how it was made."""

from collections.abc import Iterator

import polars as pl

from kotsim.analysis.comparison import Comparison
from kotsim.report import comparison_text as text
from kotsim.report.common import how_it_was_made, opening, table_size
from kotsim.report.comparison_charts import sweep_chart, variants_chart
from kotsim.report.page import Chart, Page, Topic
from kotsim.report.paired_findings import comparison_findings
from kotsim.store.manifest import Manifest
from kotsim.study.model import Study
from kotsim.study.variants import setting_of
from kotsim.wording import counted

_SEATING = {"rotate": "Games take the distinct seatings in turn.", "fixed": "They sit as listed."}
_METHOD = [
    "A change applies to the whole table. The study and every variant play the same deals, which are draws of the "
    "dice and the deck, and each deal's difference is one observation. The variance saved is measured against "
    "playing separate deals: 90% means that those would need ten times the games.",
    "Intervals stand one at a time. Whether a difference stands out allows for their number, by Holm's method: at "
    "one table size, the chance that any stands out by luck is at most 5%. One that stands out may still be too "
    "small to matter.",
    "The bots are not tuned again for a variant, and people might find better ways to play it.",
]


def comparison_page(manifest: Manifest, results: Comparison) -> Page:
    sections = []
    for players in results.tables["players"]:
        here = results.at(players)
        sections.append(table_size(here, [*_charts(manifest.study, here), *_variants(here)]))
    sections.append(how_it_was_made(manifest, _SEATING[manifest.study.seating], _METHOD))
    return Page(
        f"Comparison: {manifest.study.name}",
        opening(manifest),
        sections,
        comparison_findings(manifest, results, sections),
    )


def _charts(study: Study, results: Comparison) -> Iterator[Topic]:
    """A key with several numbers gets a curve, and the other variants share a chart."""
    players = results.tables["players"].item()
    settings = results.variants.select("variant", "key", "setting")
    rows = text.worth_showing(results.differences).drop_nulls("difference")
    rows = rows.join(settings, on="variant", maintain_order="left")
    is_swept = pl.col("setting").is_not_null() & (pl.col("setting").drop_nulls().n_unique().over("key") > 1)
    sweeps, others = rows.filter(is_swept).partition_by("key"), rows.filter(~is_swept)

    def topic(heading: str, name: str, svg: bytes) -> Topic:
        description = f"Chart: {heading}, with 95% intervals. The variants' tables below have the figures."
        return Topic(heading, [text.how_to_read(results)], Chart(f"{name}-{players}p", description, svg))

    for number, sweep in enumerate(sweeps, 1):
        key = sweep["key"][0]
        heading = f"What {key} changes"
        svg = sweep_chart(f"{heading}, {players} players", key, setting_of(study, key), sweep)
        yield topic(heading, f"sweep-{number}", svg)
    if not others.is_empty():
        heading = f"What {'the other variants change' if sweeps else 'each variant changes'}"
        yield topic(heading, "variants", variants_chart(f"{heading}, {players} players", others))


def _variants(results: Comparison) -> Iterator[Topic]:
    basis = f"These rest on {counted(results.tables['deals'].item(), 'deal')}."
    for variant in results.variants.to_dicts():
        changes = "" if variant["key"] else f"Changes: {variant['changes'] or 'none'}."
        paragraphs = [variant["description"], changes, " ".join([*text.variant_verdicts(results, variant), basis])]
        table = text.differences_table(results, variant["variant"], with_bounds=True)
        yield Topic(variant["variant"], [each for each in paragraphs if each], table=table)
