import json
import re
import shlex
import shutil
from collections import ChainMap
from html.parser import HTMLParser
from xml.etree import ElementTree

from command_line import kotsim
from markdown_it import MarkdownIt

from kotsim.experiments.registry import EXPERIMENTS
from kotsim.report.glossary import MEANINGS
from kotsim.store.manifest import read_manifest


class Texts(HTMLParser):
    """The text of a page, by the tag that holds it."""

    def __init__(self, html):
        super().__init__()
        self.found, self.tag = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tag = "column" if ("scope", "col") in attrs else tag

    def handle_endtag(self, tag):
        self.tag = ""

    def handle_data(self, data):
        self.found.append((self.tag, data))

    def within(self, *tags):
        return [text for tag, text in self.found if tag in tags]


def read(report, name):
    return (report.folder / name).read_text(encoding="utf-8")


def subjects(report):
    return {"cards": report.cards, "compare": report.variants}.get(report.command, report.strategies)


def test_names_stay_text_on_both_pages(marked_up):
    html = Texts(read(marked_up, "report.html"))
    markdown = Texts(MarkdownIt("commonmark").enable("table").render(read(marked_up, "report.md")))
    for page in (html, markdown):
        assert page.within("h1")[0].endswith(f"an edited deck and house rules, 3 players ({marked_up.study_name})")
        assert {*subjects(marked_up), *marked_up.cards} <= set(page.within("th", "td", "h3", "summary"))
    assert (len(html.within("script")), len(markdown.within("script"))) == (1, 0)
    prose = re.sub(r"```.*?```", "", read(marked_up, "report.md"), flags=re.DOTALL)
    assert not re.search(r"(?<!\\)\$", prose), "GitHub would set this as a formula"


def test_names_stay_text_in_charts_and_the_terminal(marked_up):
    charts = [ElementTree.parse(path) for path in (marked_up.folder / "charts").iterdir()]
    labels = "\n".join(label.text or "" for chart in charts for label in chart.findall(".//{*}text"))
    for name in subjects(marked_up):
        assert name in labels
        assert name in marked_up.printed


def test_every_column_has_a_meaning(marked_up):
    page = Texts(read(marked_up, "report.html"))
    columns = set(page.within("column")) - {"Column", "Meaning"}
    assert columns
    known = ChainMap(MEANINGS, *(each.report.MEANINGS for each in EXPERIMENTS.values()))
    meanings = {
        column: known.get(re.sub(r"\d players", "N players", column.removesuffix(" (95% interval)")))
        for column in columns
    }
    assert [column for column, meaning in meanings.items() if meaning not in page.within("td")] == []


def test_the_page_says_what_differs_from_the_printed_game(marked_up):
    markdown = read(marked_up, "report.md")
    assert "| rolls | 3 | 4 |" in markdown
    assert markdown.count("New discard card, cost 2, copies 4.") == 3


def test_no_page_has_our_own_jargon(marked_up):
    assert not re.search(
        "rung|trunk|branching", re.sub(r"```.*?```", "", read(marked_up, "report.md"), flags=re.DOTALL)
    )


def test_the_summary_does_not_depend_on_the_folder(marked_up, tmp_path):
    shutil.copytree(marked_up.folder, tmp_path / "moved", ignore=shutil.ignore_patterns("summary.json"))
    kotsim(["report", str(tmp_path / "moved")])
    assert (tmp_path / "moved/summary.json").read_bytes() == (marked_up.folder / "summary.json").read_bytes()


def test_findings_are_in_every_format(marked_up):
    findings = json.loads(read(marked_up, "summary.json"))["findings"]
    page = Texts(read(marked_up, "report.html"))
    assert (page.within("h2")[0] == "Findings") == bool(findings)
    assert findings
    for finding in findings:
        assert finding["text"] in marked_up.printed
        assert finding["text"] in map(str.strip, page.within("p"))
        assert not finding["chart"] or f'href="#chart-{finding["chart"]}"' in read(marked_up, "report.html")


def test_the_printed_command_plays_the_same_games(marked_up, tmp_path, monkeypatch):
    command = Texts(read(marked_up, "report.html")).within("pre")[-1]
    monkeypatch.chdir(marked_up.folder)
    kotsim([*shlex.split(command)[1:], "--no-report", "--workers", "1", "--out", str(tmp_path / "again")])
    first, again = read_manifest(marked_up.folder), read_manifest(tmp_path / "again")
    assert (again.identity, again.games) == (first.identity, first.games)
