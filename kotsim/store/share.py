"""`--shard I/N`: one machine's share of a run. Users call it a shard, but in the runner that is one unit of work."""

import re
from pathlib import Path
from typing import Self

from pydantic import Field

from kotsim.errors import BadInput
from kotsim.study.model import Frozen

MAX_SHARES = 1_000_000


class Share(Frozen):
    number: int = Field(ge=1, le=MAX_SHARES)
    of: int = Field(ge=1, le=MAX_SHARES)

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not found:
            raise BadInput(f"--shard: {text!r} is not of the form I/N, such as 2/8 for the second of eight.")
        number, of = map(int, found.groups())
        if not 1 <= of <= MAX_SHARES:
            raise BadInput(f"--shard: N is {of}, and must be from 1 to {MAX_SHARES:,}.")
        if not 1 <= number <= of:
            raise BadInput(f"--shard: I is {number}, and must be from 1 to {of}. Shards count from 1.")
        return cls(number=number, of=of)

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def takes(self, place: int) -> bool:
        """Work is dealt out like cards, from place 0. So a longer run leaves every shard what it had."""
        return place % self.of == self.number - 1

    def takes_inner_run(self, place: int) -> bool:
        """Card studies and then the ladder are dealt from the last shard, which has the fewest games, backwards."""
        return self.takes(-1 - place)

    def beside(self, folder: Path) -> Path:
        """Return where the shard goes without --out, given where the whole run would."""
        return folder.with_name(f"{folder.name}-shard-{self.number:0{len(str(self.of))}}-of-{self.of}")
