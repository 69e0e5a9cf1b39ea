"""The new edition as files that a user can play or edit."""

from collections.abc import Mapping
from pathlib import Path

from kotsim.files import write_together
from kotsim.store.layout import EDITION_DECK, EDITION_STUDY
from kotsim.study.bounds import FIGURES
from kotsim.study.evolutions import power_up_table
from kotsim.study.layers import StudyTable
from kotsim.study.model import Rules, Study
from kotsim.study.rules import rules_table
from kotsim.study.sheet import deck_csv
from kotsim.study.syntax import written

_CARRIED = ("dead_below", "dominant_above", "seed")


def write_edition(folder: Path, found: Study, *, replacing: bool) -> None:
    """`found` has the edition as its variant. The deck has the mark by which spreadsheets know UTF-8."""
    edition = found.varied(found.variants[0])
    files = {
        folder / EDITION_STUDY: study_text(edition).encode(),
        folder / EDITION_DECK: deck_csv(edition.cards).encode("utf-8-sig"),
    }
    write_together({path: content for path, content in files.items() if replacing or not path.exists()})


def study_text(edition: Study) -> str:
    keys = {"description": f"The study {edition.name}, rebalanced.", "players": edition.players, "deck": EDITION_DECK}
    keys |= {key: value for key in _CARRIED if (value := getattr(edition, key)) != _usual(key)}
    keys |= power_up_table(edition.rules.evolutions) if edition.rules.evolutions else {}
    printed = rules_table(Rules())
    rules = {key: value for key, value in rules_table(edition.rules).items() if value != printed[key]}
    lines = _lines(keys)
    for name, table in {"rules": rules, "expect": _bounds(edition)}.items():
        lines += ["", f"[{name}]", *_lines(table)] if table else []
    return "\n".join(lines) + "\n"


def _bounds(edition: Study) -> dict[str, list[dict[str, object]]]:
    """The edition names no strategies, so it has no bounds on them."""
    tables: dict[str, list[dict[str, object]]] = {}
    for bound in edition.expect:
        subject = FIGURES[bound.figure].subject
        if subject != "strategy" and bound.players in (None, *edition.players):
            keys = {subject or "": bound.subject or None, "players": bound.players, "min": bound.min, "max": bound.max}
            tables.setdefault(bound.figure, []).append({key: each for key, each in keys.items() if each is not None})
    return tables


def _usual(key: str) -> object:
    return StudyTable.model_fields[key].default


def _lines(table: Mapping[str, object]) -> list[str]:
    return [f"{key} = {written(value, ' ')}" for key, value in table.items()]
