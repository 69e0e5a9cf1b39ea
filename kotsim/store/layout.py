"""The names in a run's folder, and how games are numbered. docs/formats.md has the tables' columns."""

import re

TABLES = ("games", "seats", "cards", "tallies")
BRANCHES = "branches"
"""The further table of a card study."""
ALL_TABLES = (*TABLES, BRANCHES)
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
CHARTS = "charts"
CHART_MARK = "kotsim chart"
"""In the metadata of every chart, which tells it from a user's picture in the same folder."""

PART_NAME = re.compile(r"a\d{4,}-p\d-\d{10}\.parquet")
INNER_RUN_NAME = re.compile(r"(values-[A-Za-z0-9_-]*|ladder)-[0-9a-f]{8}")
UNFINISHED_NAME = re.compile(r"\..+\.\d+\.kotsim-tmp")


def game_number(players: int, arm: int, index: int) -> int:
    """Return a game's `game` column, which reads in decimal as arm, table size and index: 40000000017."""
    return arm * _ARM_STEP + players * _TABLE_SIZE_STEP + index


def part_name(arm: int, players: int, first: int) -> str:
    """Name a part. Names sort as game numbers do.

    The name leaves out where the part ends. A longer last part then replaces a shorter one in one rename,
    and no reader ever sees a game twice.
    """
    return f"a{arm:04d}-p{players}-{first:010d}.parquet"
