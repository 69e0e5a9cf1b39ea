"""The results of a card study. docs/formats.md gives the meaning of each column."""

from dataclasses import dataclass

import polars as pl

from kotsim.analysis.frames import Columns, Frames, bounded_columns, estimate_columns


@dataclass(frozen=True)
class CardValues(Frames):
    cards: pl.DataFrame
    splits: pl.DataFrame
    curves: pl.DataFrame
    exchange: pl.DataFrame


_VALUE = {**estimate_columns("effect"), **bounded_columns("fair_price"), "beyond": str, "verdict": str}

COLUMNS: dict[str, Columns] = {
    "tables": {
        **{"games": int, "loops_cut": int, "trunk_limit": int},
        **{"margin": float, "comparisons": int, "variance_saved": float},
    },
    "cards": {
        **{"card": str, "name": str, "cost": int, **_VALUE, "more_branchings": int},
        **{"too_rare": bool, "depends_on_strategy": bool, "seldom_used": bool},
        **{**bounded_columns("take_rate"), **bounded_columns("use_rate"), "variance_saved": float},
    },
    "splits": {"card": str, "split": str, "group": str, **_VALUE},
    "curves": {"card": str, "price": int, **estimate_columns("gain")},
    "exchange": {"resource": str, **estimate_columns("gain")},
}
