"""The parts of a refusal: where the fault is, what is allowed, and what was probably meant."""

import difflib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from kotsim.errors import BadInput

_LONGEST_SHOWN = 80


@dataclass(frozen=True)
class Where:
    """A place in the user's input. `Where("a.toml") / "rules" / "dice"` prints as `a.toml: rules.dice`."""

    origin: str
    keys: tuple[str | int, ...] = ()
    form: str = "{origin}: {keys}"

    @classmethod
    def option(cls, name: str) -> "Where":
        """An option that stands for one key, which therefore needs no mention."""
        return cls(name, form="{origin}")

    def __truediv__(self, key: str | int) -> "Where":
        return replace(self, keys=(*self.keys, key))

    def __str__(self) -> str:
        if not self.keys:
            return self.origin
        return self.form.format(origin=self.origin, keys=".".join(map(str, self.keys)))

    def refuse(self, problem: str) -> BadInput:
        return BadInput(f"{self}: {problem}")


def shown(value: object) -> str:
    """A value roughly as TOML writes it, cut short if it is long."""
    if isinstance(value, dict):
        return "a table"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "..."


def listed(words: Iterable[object], last: str = "or") -> str:
    """`a, b or c`."""
    *rest, final = [str(word) for word in words] or ["none"]
    return f"{', '.join(rest)} {last} {final}" if rest else final


def did_you_mean(word: object, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> str:
    """A sentence to append that suggests the nearest name, or nothing if none is near."""
    spellings = {spelling.lower(): name for spelling, name in (aliases or {}).items()}
    spellings |= {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(word).lower(), spellings, n=1)
    return f" Did you mean {shown(spellings[nearest[0]])}?" if nearest else ""


def unknown(what: str, word: object, names: Iterable[str]) -> str:
    names = list(names)
    return f"unknown {what} {shown(word)}.{did_you_mean(word, names)} Allowed: {', '.join(names)}."
