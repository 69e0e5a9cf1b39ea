"""The manual's tables that follow from the code. `python tests/manual_tables.py` rewrites them."""

import re
from pathlib import Path

from kotsim.tools.catalogue import effect_rows

DOCS = Path(__file__).parent.parent / "docs"


def evolution_words():
    for row in effect_rows():
        if "evolutions" in row["kind"]:
            meaning = re.sub(r"\{(\w+)\}", r"`\1`", row["meaning"])
            yield f"| `{row['id']}` | {row['keys']} | {meaning} | `{row['example']}` |"


TABLES = {"power-up-rules.md": ("| Evolution's `do` | Keys | Means | As on |", evolution_words)}


def current(name):
    """Return a page as it should be."""
    head, rows = TABLES[name]
    table = "\n".join([head, "|---" * (head.count("|") - 1) + "|", *rows(), ""])
    page, found = re.subn(re.escape(head) + r"\n(\|.*\n)*", lambda _: table, (DOCS / name).read_text("utf-8"))
    assert found == 1
    return page


if __name__ == "__main__":
    for name in TABLES:
        (DOCS / name).write_text(current(name), "utf-8")
