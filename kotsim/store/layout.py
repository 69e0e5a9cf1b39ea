"""Where a run goes, the names in its folder, and how its games are numbered. None of this may change."""

import hashlib
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kotsim.study.model import Study
from kotsim.study.players import STRATEGY_PROSE
from kotsim.study.rules_version import rules_version

TABLES = ("games", "seats", "cards", "tallies")
BRANCHES, OFFERS = "branches", "offers"
"""The further tables of a card study."""
EVOLUTIONS = "evolutions"
"""That of a run with a roster."""
HANDS, CHOICES = "hands", "choices"
"""Those of `combos` and `crib`."""
ALL_TABLES = (*TABLES, BRANCHES, OFFERS, EVOLUTIONS, HANDS, CHOICES)
FACTS = ("points", "health", "energy", "in_tokyo", "rival_points", "rival_health", "monsters")
"""The columns of `offers` that say how the game stood."""
GIFTS = ("energy", "point", "health")
"""What a card study also gives for free, as yardsticks for the cards."""

_TABLE_SIZE_STEP = 10**10
_ARM_STEP = 10**11

MANIFEST = "manifest.json"
LOCK = ".kotsim-lock"
REPORT_HTML = "report.html"
REPORT_MARKDOWN = "report.md"
SUMMARY = "summary.json"
REPORT_FILES = (REPORT_HTML, REPORT_MARKDOWN, SUMMARY)
EARLIER_REPORT = "earlier-report"
"""The subfolder that keeps a replaced report, if kotsim could not tell whether the user had edited it."""
EDITION_STUDY, EDITION_DECK = EDITION_FILES = "study.toml", "deck.csv"
CRIB_STRATEGY = "crib.py"
"""What `rebalance` and `crib` write for their user to play or edit. No clearing of the folder removes them."""
CHARTS = "charts"
CHART_MARK = "kotsim chart"
"""In the metadata of every chart, which tells it from a user's picture in the same folder."""

STAMP_KEY = "kotsim"
"""The key in a part's footer that says which games it holds."""
PART_NAME = re.compile(r"a(\d{4,})-p(\d)-(\d{10})\.parquet")
INNER_RUN_NAME = re.compile(r"(values-[A-Za-z0-9_-]*|ladder|survey|run|evolutions)-[0-9a-f]{8}")
UNFINISHED_NAME = re.compile(r"\..+\.\d+\.kotsim-tmp")

_CARD_PROSE = {"__all__": {"name", "aliases", "text"}}
# Sizes and prose cannot change a game, so mending a comment or a card's name keeps what is stored.
_NO_PART_OF_IDENTITY: dict[str, Any] = {
    "games": True,
    "branchings": True,
    "trunk_games": True,
    "margin": True,
    "precision": True,
    "measure": True,
    "dead_below": True,
    "dominant_above": True,
    "hold": True,
    "max_changes": True,
    "seats_only": True,
    "proposals": True,
    "by_cards": True,
    "card_values": True,
    "ladder": True,
    "ladder_games": True,
    "second_opinion": True,
    "expect": True,
    "name": True,
    "description": True,
    "deck_text": True,
    "strategies": {"__all__": STRATEGY_PROSE},
    "cards": _CARD_PROSE,
    "rules": {"evolutions": _CARD_PROSE},
}
_NO_PART_OF_IDENTITY["variants"] = {"__all__": _NO_PART_OF_IDENTITY | {"changes": True}}

_REPORTS = Path("reports")
_STUDY_LETTERS = 80
"""A name is cut to these, since file systems limit the length of a path."""
_SUFFIX_DIGITS = 6


def tables_of(study: Study) -> tuple[str, ...]:
    """Return those in which a study's ordinary games are stored."""
    return (*TABLES, EVOLUTIONS) if study.has_roster else TABLES


def game_number(players: int, arm: int, index: int) -> int:
    """Return a game's `game` column, which reads in decimal as arm, table size and index: 40000000017."""
    return arm * _ARM_STEP + players * _TABLE_SIZE_STEP + index


def part_name(arm: int, players: int, first: int) -> str:
    """Name a part. Names sort as game numbers do.

    The name leaves out where the part ends. A longer last part then replaces a shorter one in one rename,
    and no reader ever sees a game twice.
    """
    return f"a{arm:04d}-p{players}-{first:010d}.parquet"


def run_identity(
    study: Study, command: str = "run", own_keys: Collection[str] = (), versions: tuple[int, int] | None = None
) -> str:
    """Return a hash of everything that decides the rows of game *g*.

    `own_keys` do so for this command alone. `versions` are those of the rules and the bots, if not today's.
    """
    rules, bots = versions or (rules_version(study), study.bots_version)
    return _hashed(
        {"command": command, "rules_version": rules, "bots_version": bots, "study": _settings(study, own_keys)}
    )


def settings_digest(study: Study, own_keys: Collection[str] = ()) -> str:
    """Return a hash of the study's share of the identity, which is the same in every release."""
    return _hashed(_settings(study, own_keys))


def _settings(study: Study, own_keys: Collection[str]) -> dict[str, Any]:
    left_out = {key: part for key, part in _NO_PART_OF_IDENTITY.items() if key not in own_keys}
    # Without defaults, so that a release can add a key and still extend the runs of earlier ones.
    return study.model_dump(mode="json", exclude=left_out, exclude_defaults=True)


def _hashed(inputs: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def default_folder(study: Study, command: str, identity: str, as_written: str | None) -> Path:
    """Return where a run goes without --out. `as_written` is the identity before options, if the study is valid so."""
    words = [re.sub(r"[^\w.-]+", "-", study.name).strip(".-")[:_STUDY_LETTERS] or "study"]
    if command != "run":
        words.append(command)
    if as_written != identity:
        words.append(identity[:_SUFFIX_DIGITS])
    return _REPORTS / "-".join(words)
