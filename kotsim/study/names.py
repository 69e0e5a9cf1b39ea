"""Names as people say them: `Extra Head`, `extra-head` and `extra_head` are one name."""

import re
import unicodedata
from collections.abc import Iterable

_UNSPOKEN = re.compile(r"[\s_\-\u2010-\u2015\u200b\ufeff'\u2019!?.,:]")


def folded(name: str) -> str:
    """What is left of a name without its letter case, spaces and punctuation."""
    return _UNSPOKEN.sub("", unicodedata.normalize("NFKC", name).casefold()) or name


def resolve_name(name: str, names: Iterable[str]) -> str:
    """The one of `names` that `name` stands for. If there is none, or several, it comes back unchanged."""
    wanted = folded(name)
    alike = {each for each in names if folded(each) == wanted}
    return alike.pop() if len(alike) == 1 else name


def as_id(name: str) -> str:
    """The id that a new card of this name gets."""
    return "_".join(re.sub(r"['\u2019!?.,:]", "", tidy(name).lower()).split())


def tidy(name: str) -> str:
    """A name with single plain spaces, and with its accents encoded in one way."""
    return " ".join(unicodedata.normalize("NFC", name).split())
