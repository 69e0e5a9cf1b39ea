"""The page of a run, with the card values and the skill ladder if its study asks for them."""

from dataclasses import replace

from kotsim.analysis.full import FullResults
from kotsim.analysis.results import Results
from kotsim.report import card_topics
from kotsim.report.agreement import agreement_findings, agreement_sentences, agreement_table
from kotsim.report.card_findings import card_findings
from kotsim.report.cards_page import METHOD
from kotsim.report.ladder import ladder_finding, ladder_section
from kotsim.report.page import Page, Section, Topic, ranked
from kotsim.report.run_page import run_page
from kotsim.store.manifest import Manifest
from kotsim.wording import counted, loops_caution


def full_page(manifest: Manifest, results: Results) -> Page:
    page = _with_values(manifest, results) if isinstance(results, FullResults) else run_page(manifest, results)
    if results.ladder is None:
        return page
    *sections, made = page.sections
    findings = ranked([*page.findings, ladder_finding(results.ladder)])
    return replace(page, sections=[*sections, ladder_section(results.ladder), made], findings=findings)


def _with_values(manifest: Manifest, results: FullResults) -> Page:
    page = run_page(manifest, results.plain(), results.values())
    *sections, made = page.sections
    for players in results.values().tables["players"]:
        anchors = [section.anchor for section in sections]
        own = f"{players}-players"
        sections.insert(anchors.index(own) + 1 if own in anchors else len(anchors), _values(results.at(players)))
    if across := card_topics.table_sizes_topic(results.values()):
        sections.append(Section("card-values", "Card values across table sizes", [across]))
    sections.append(replace(made, topics=[*made.topics, Topic("How cards are measured", METHOD)]))
    findings = [*page.findings, *card_findings(manifest, results.values()), *agreement_findings(results)]
    return replace(page, sections=sections, findings=ranked(findings))


def _values(results: FullResults) -> Section:
    players, first = results.players, results.values()
    topics = [_prices(results, index) for index in range(len(results.played_by))]
    if len(results.played_by) > 1:
        topics.append(Topic("Who plays", agreement_sentences(results), table=agreement_table(results)))
    makers = card_topics.strategies_topic, card_topics.curves_topic, card_topics.exchange_topic
    topics += [_played_by(topic, results, 0) for make in makers if (topic := make(first))]
    caution = loops_caution(int(results.card_studies["loops_cut"].sum()))
    return Section(f"card-values-{players}p", f"Card values, {players} players", topics, caution)


def _prices(results: FullResults, index: int) -> Topic:
    name = results.played_by[index]
    values = results.values(name)
    topic = card_topics.prices_topic(values)
    basis = f"These come from {counted(values.tables['games'].item(), 'trunk game')} at tables of {name}."
    return _played_by(replace(topic, paragraphs=[*topic.paragraphs, basis]), results, index)


def _played_by(topic: Topic, results: FullResults, index: int) -> Topic:
    """Where there are several card studies, keep their topics and chart files apart."""
    if len(results.played_by) == 1:
        return topic
    chart = replace(topic.chart, name=f"{topic.chart.name}-{index + 1}") if topic.chart and index else topic.chart
    return replace(topic, title=f"{topic.title}: {results.played_by[index]}", chart=chart)
