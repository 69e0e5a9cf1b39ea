"""The manual's tables that follow from the code. `python tests/manual_tables.py` rewrites them."""

import re
from pathlib import Path

from kotsim.study.english import agree
from kotsim.study.load import load_study
from kotsim.study.values import word
from kotsim.study.vocabulary import MECHANICS, Action
from kotsim.tools.catalogue import weight_rows

DOCS = Path(__file__).parent.parent / "docs"


def weights():
    return ["| `{id}` | {unit} | {default:g} | {range} | {meaning} |".format(**row) for row in weight_rows()]


def mechanics():
    cards = sorted(load_study(None).cards, key=lambda card: len(card.effects))
    cards += load_study(None, sets=["deck=gallery"]).cards
    for action, mechanic in MECHANICS.items():
        keys = ", ".join(f"`{key}`" for key in mechanic.keys)
        words = re.sub(r"\{(\w+)\}", r"`\1`", agree(mechanic.words, 2))
        words += " when its conditions hold" * (action in (Action.WIN, Action.REQUIRES))
        printed = next((card.name for card in cards if action in (effect.do for effect in card.effects)), "")
        yield f"| `{word(action)}` | {keys} | {words} | {'yes' if mechanic.stacks else 'no'} | {printed} |"


TABLES = {
    "strategies.md": ("| Weight | Unit | Default | Range | Meaning |", weights),
    "cards.md": ("| `do` | Keys | For its owner | A second adds | As on |", mechanics),
}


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
