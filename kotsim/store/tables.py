"""The Parquet tables of a stored run: their names, and how games are numbered. docs/formats.md has the columns."""

TABLES = ("games", "seats", "cards", "tallies")
BRANCHES = "branches"
"""The further table of a card study."""
ALL_TABLES = (*TABLES, BRANCHES)
GIFTS = ("energy", "point", "health")
"""What a card study also gives for free, as yardsticks for the cards."""

_TABLE_SIZE_STEP = 10**10
_ARM_STEP = 10**11


def game_number(players: int, arm: int, index: int) -> int:
    """Return a game's `game` column, which reads in decimal as arm, table size and index: 40000000017."""
    return arm * _ARM_STEP + players * _TABLE_SIZE_STEP + index
