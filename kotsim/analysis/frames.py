"""The shape of every command's results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Self

import polars as pl

Row = tuple[object, ...]
Columns = dict[str, type]


@dataclass(frozen=True)
class Frames:
    """A field for each key of `summary.json`. Every frame starts with `players`, and is in a fixed order."""

    tables: pl.DataFrame
    """A row for each table size, with `games` and `loops_cut`."""

    @classmethod
    def of(cls, columns: Mapping[str, Columns], sizes: Mapping[int, Mapping[str, Iterable[Row]]]) -> Self:
        """Build the frames from each table size's rows."""

        def frame(name: str) -> pl.DataFrame:
            rows = [(players, *row) for players, tables in sizes.items() for row in tables[name]]
            return pl.DataFrame(rows, {"players": int, **columns[name]}, orient="row")

        return cls(**{name: frame(name) for name in columns})

    def frames(self) -> dict[str, pl.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def at(self, players: int) -> Self:
        """Return the rows of one table size."""
        return type(self)(**{name: frame.filter(players=players) for name, frame in self.frames().items()})


def estimate_columns(name: str) -> Columns:
    """Return the columns that an `Estimate` fills."""
    return {name: float, "low": float, "high": float, "games": int}
