"""docs/limits.md states every limit, at the value that the code has."""

import re
from pathlib import Path

from kotsim import limits
from kotsim.engine.state import MAX_OPTIONS
from kotsim.engine.terms import Source
from kotsim.experiments.compare.variants import MAX_VARIANTS
from kotsim.runner.plan import PART_GAMES
from kotsim.store.manifest import MAX_SHARDS
from kotsim.study import sheet
from kotsim.study.bounds import MAX_BOUNDS
from kotsim.study.deck import MAX_DECKS
from kotsim.study.files import MAX_FILE_BYTES
from kotsim.study.layers import MAX_STRATEGIES
from kotsim.study.sheet import MAX_TITLE_ROWS
from kotsim.study.strategy_file import MAX_EXTENDS
from kotsim.study.syntax import MAX_NESTING
from kotsim.study.values import NAME
from kotsim.tools.replay.find import MAX_GAMES_AGAIN

ROOT = Path(__file__).parents[2]
STATED = {
    "Bytes in": MAX_FILE_BYTES,
    "Bytes that a workbook": sheet.MAX_UNPACKED_BYTES,
    "Rows of a card list": sheet.MAX_ROWS,
    "Filled columns": sheet.MAX_COLUMNS,
    "Decks": MAX_DECKS,
    "Effects that everybody": limits.MAX_RULE_EFFECTS,
    "Starting cards": limits.MAX_START_CARDS,
    "Cards in the draft": limits.MAX_DRAFT,
    "Mechanics": limits.MAX_MARKS,
    "Tables and lists": MAX_NESTING,
    "Rows above": MAX_TITLE_ROWS,
    "Characters": NAME.longest,
    "Strategy files in a chain": MAX_EXTENDS,
    "Games that": MAX_GAMES_AGAIN,
    "Games": limits.MAX_GAMES,
    "Seed": limits.MAX_SEED,
    "Players": limits.MAX_PLAYERS,
    "Strategies": MAX_STRATEGIES,
    "Variants": MAX_VARIANTS,
    "Bounds": MAX_BOUNDS,
    "Rows of": limits.MAX_PART_PURCHASES,
    "Workers": limits.MAX_WORKERS,
    "Shards": MAX_SHARDS,
    "Cards in a game": limits.MAX_CARDS,
    "Ids in a deck": limits.MAX_CARDS,
    "Effects on": limits.MAX_EFFECTS,
    "Monsters": limits.MAX_MONSTERS,
    "Evolutions": limits.MAX_EVOLUTIONS,
    "Conditions": limits.MAX_CONDITIONS,
    "A cost": limits.MAX_AMOUNT,
    "Cards in the market": limits.MAX_MARKET,
    "Dice at the start": limits.MAX_START_DICE,
    "Sides": limits.MAX_SIDES,
    "Rolls": limits.MAX_ROLLS,
    "Health": limits.MAX_HEALTH,
    "Points to win": limits.MAX_POINTS,
    "Turns": limits.MAX_TURNS,
    "Dice in a hand": limits.MAX_DICE,
    "A monster's energy": limits.MAX_STOCK,
    "Options": MAX_OPTIONS,
    "Points from one source": limits.MAX_POINTS_TALLIED,
    "Effects that": limits.MAX_CHAIN,
    "Times in a row": limits.MAX_REPEATS,
    "Purchases": limits.MAX_PURCHASES,
}
"""By the start of each row."""


def test_the_page_agrees_with_the_constants():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+) \| ([\d,]+) \|$", page, re.M)
    found = {next((start for start in STATED if label.startswith(start)), label): value for label, value in rows}
    assert found == {start: f"{value:,}" for start, value in STATED.items()}


def test_a_shards_sums_of_squares_fit_64_bits():
    """Sums over shards are Python's integers. A tournament's deal has a game for each seat."""
    winners_points = limits.MAX_PLAYERS * len(Source) * limits.MAX_POINTS_TALLIED
    sweeps_in_a_deal = limits.MAX_PLAYERS * limits.MAX_TURNS * limits.MAX_REPEATS
    assert PART_GAMES * winners_points**2 < 2**63
    assert (PART_GAMES // limits.MAX_PLAYERS + 1) * sweeps_in_a_deal**2 < 2**63
