"""The legacy encodings in which spreadsheets save CSV. A file does not say which it has, so its words must tell."""

import re
from contextlib import suppress

_OTHERS = ["cp1250", "cp1251", "cp1253", "cp932", "gbk", "cp949", "cp950", "mac_roman", "cp850"]
# What other encodings look like when they are read as Western: a run of accents, or a sign inside a word.
_GARBLED = re.compile(
    r"[^\x00-\x7f]{4}|[A-Za-z][\u0192\u2020\u2021\u02c6\xa2-\xa8\xaf\xb3\xb9\xbc-\xbf][a-z]|[a-z][\u017d\u0160\u0178]"
)


def decode_legacy(content: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if not _GARBLED.search(text := content.decode("cp1252")):
            return text
    from charset_normalizer import from_bytes

    # Most of a deck is English keywords, which would drown the few words that tell.
    telling = b" ".join(cell for cell in re.split(rb'[,;"\t\r\n]', content) if not cell.isascii())
    best = from_bytes(telling, cp_isolation=_OTHERS).best()
    return content.decode(best.encoding if best else "cp1252", errors="replace")
