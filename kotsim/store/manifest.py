"""`manifest.json`: every input of a run, and which parts make it complete."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from math import gcd
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, SerializerFunctionWrapHandler, ValidationError, field_serializer

from kotsim.errors import BadInput
from kotsim.files import write_atomically
from kotsim.frozen import Frozen
from kotsim.store.compatibility import as_stored, in_stored_order, stored_name
from kotsim.store.layout import ALL_TABLES, MANIFEST
from kotsim.study.model import StoredStudy, Study
from kotsim.study.rules_version import rules_version
from kotsim.versions import FORMAT_VERSION, __version__

MAX_SHARDS = 1_000_000
_STORED_NAMES = ConfigDict(alias_generator=stored_name)


class Shard(Frozen):
    """`--shard I/N`: one machine's share of a run."""

    number: int = Field(ge=1, le=MAX_SHARDS)
    of: int = Field(ge=1, le=MAX_SHARDS)

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not found:
            raise BadInput(f"--shard: {text!r} is not of the form I/N, such as 2/8 for the second of eight.")
        number, of = map(int, found.groups())
        if not 1 <= of <= MAX_SHARDS:
            raise BadInput(f"--shard: N is {of}, and must be from 1 to {MAX_SHARDS:,}.")
        if not 1 <= number <= of:
            raise BadInput(f"--shard: I is {number}, and must be from 1 to {of}. Shards count from 1.")
        return cls(number=number, of=of)

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def takes(self, place: int) -> bool:
        """Work is dealt out like cards, from place 0. So a longer run leaves every shard what it had."""
        return place % self.of == self.number - 1

    def takes_of(self, rows: range, column: int, columns: int) -> range:
        """Return the rows that it takes in one column of a grid whose places are dealt out row by row."""
        common = gcd(columns, self.of)
        step, (lead, rest) = self.of // common, divmod(self.number - 1 - column, common)
        return range(0) if rest else rows[lead * pow(columns // common, -1, step) % step :: step]

    def takes_inner_run(self, place: int) -> bool:
        """Card studies and then the ladder are dealt from the last shard, which has the fewest games, backwards."""
        return self.takes(-1 - place)

    def beside(self, folder: Path) -> Path:
        """Return where the shard goes without --out, given where the whole run would."""
        return folder.with_name(f"{folder.name}-shard-{self.number:0{len(str(self.of))}}-of-{self.of}")


class Versions(Frozen):
    kotsim: str = __version__
    format: int = FORMAT_VERSION
    rules: int
    bots: int
    """The highest among those who play."""


class PlannedPart(Frozen):
    first: int
    games: int = Field(ge=1)
    plan: str = ""
    """In a card study, a digest of what the part tried."""


class Series(Frozen):
    """The games of one arm at one table size: those with indices from 0 to `games - 1`."""

    model_config = _STORED_NAMES

    arm: int
    players: int
    games: int = Field(ge=1)
    part_games: int = Field(ge=1)
    games_per_deal: int = Field(default=1, ge=1)
    """`games` and `part_games` are multiples of it."""
    parts: tuple[PlannedPart, ...] = ()
    """Listed where they are not all alike, as in a card study."""

    @property
    def part_count(self) -> int:
        return len(self.parts) or -(-self.games // self.part_games)

    def part(self, row: int) -> PlannedPart:
        first = row * self.part_games
        return (
            self.parts[row] if self.parts else PlannedPart(first=first, games=min(self.part_games, self.games - first))
        )

    def row_of(self, index: int) -> int:
        """Return the number of the part in which a game's index would fall."""
        if self.parts:
            return bisect(self.parts, index, key=lambda part: part.first) - 1
        return index // self.part_games


class Manifest(Frozen):
    model_config = _STORED_NAMES

    versions: Versions
    command: str
    identity: str
    tables: tuple[str, ...]
    series: tuple[Series, ...]
    """What the complete run holds. Whether it is all there, only the parts can tell."""
    finished: bool = True
    """False while a card study is under way, since its series are known only at its end."""
    shard: Shard | None = None
    """Set if the folder holds only one `--shard` of the series."""
    study: StoredStudy

    @classmethod
    def of_today(cls, study: Study, **fields: Any) -> Self:
        """Return the manifest of a run that this release plays."""
        versions = Versions(rules=rules_version(study), bots=study.bots_version)
        return cls(versions=versions, study=as_stored(study), **fields)

    @field_serializer("study", mode="wrap")
    def _ordered(self, study: StoredStudy, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return in_stored_order(dump(study))

    def planned(self) -> Iterator[tuple[Series, range]]:
        """Yield the numbers of each series' parts that the complete folder holds. They may be too many to list."""
        for column, series in enumerate(self.series):
            rows = range(series.part_count)
            yield series, self.shard.takes_of(rows, column, len(self.series)) if self.shard else rows

    @property
    def part_count(self) -> int:
        return sum(len(rows) for _, rows in self.planned())

    @property
    def games(self) -> int:
        """Games in all, over every arm and table size."""
        if self.shard:  # Only a series' last part can be short.
            planned = ((series, rows) for series, rows in self.planned() if rows)
            return sum((len(rows) - 1) * series.part_games + series.part(rows[-1]).games for series, rows in planned)
        return sum(series.games for series in self.series)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, manifest.model_dump_json(indent=2).encode() + b"\n", durable=True)


def read_manifest(folder: Path) -> Manifest:
    """Return the manifest of the run in a folder, or raise BadInput with the reason why there is none."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Give the folder that `kotsim run` wrote.")
    if not (folder / MANIFEST).exists():
        raise BadInput(f"{folder} holds no kotsim run: it has no {MANIFEST}.")
    document = _load(folder / MANIFEST)
    if not _is_signed(document):
        raise BadInput(f"{folder / MANIFEST} is damaged, or is not kotsim's.")
    versions = document["versions"]
    if versions["format"] > FORMAT_VERSION:
        raise BadInput(
            f"{folder} was written by kotsim {versions['kotsim']} in format {versions['format']}, "
            f"and kotsim {__version__} reads formats up to {FORMAT_VERSION}. Upgrade kotsim."
        )
    try:
        return Manifest.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise BadInput(
            f"{folder / MANIFEST}, written by kotsim {versions['kotsim']}, cannot be read: {key}: {problem['msg']}."
        ) from error


def has_manifest(folder: Path) -> bool:
    """Tell whether some release of kotsim wrote the folder's manifest, even if this one cannot read it."""
    return _is_signed(_load(folder / MANIFEST))


def stored_manifest(folder: Path) -> Manifest | None:
    """Return the manifest in a folder, if it has one that can be read."""
    try:
        return read_manifest(folder)
    except BadInput:
        return None


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def _is_signed(document: Any) -> bool:
    match document:
        case {"versions": {"kotsim": str(), "format": int()}}:
            return True
    return False


def tables_in(folder: Path) -> set[str]:
    """Return the names of the tables that a run may have here, even if its manifest is lost or cannot be read."""
    match _load(folder / MANIFEST):
        case {"versions": {"kotsim": str()}, "tables": list(own)}:
            return {*ALL_TABLES, *map(str, own)}
    return set(ALL_TABLES)
