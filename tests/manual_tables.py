"""The manual's tables that follow from the code. `python tests/manual_tables.py` rewrites them."""

import re
from pathlib import Path

from kotsim.study.english import agree
from kotsim.study.evolutions import printed_evolutions
from kotsim.study.load import load_study
from kotsim.study.values import word
from kotsim.study.vocabulary import MECHANICS, POWER_UP, Action
from kotsim.tools.catalogue import weight_rows

DOCS = Path(__file__).parent.parent / "docs"


def weights():
    return ["| `{id}` | {unit} | {default:g} | {range} | {meaning} |".format(**row) for row in weight_rows()]


def mechanics():
    cards = sorted(load_study(None).cards, key=lambda card: len(card.effects))
    cards += load_study(None, sets=["deck=gallery"]).cards
    for action, mechanic in MECHANICS.items():
        if action in POWER_UP:
            continue
        keys = ", ".join(f"`{key}`" for key in mechanic.keys)
        words = re.sub(r"\{(\w+)\}", r"`\1`", agree(mechanic.words, 2))
        words += " when its conditions hold" * (action in (Action.WIN, Action.REQUIRES))
        printed = next((card.name for card in cards if action in (effect.do for effect in card.effects)), "")
        yield f"| `{word(action)}` | {keys} | {words} | {'yes' if mechanic.stacks else 'no'} | {printed} |"


def evolution_words():
    for action in POWER_UP:
        about = action.about
        keys = ", ".join(f"`{key}`" for key in about.keys if key not in ("on", "when"))
        words = about.words if action in MECHANICS else f"{about.verb} {about.what}"
        words = re.sub(r"\{(\w+)\}", r"`\1`", agree(words, 2))
        words += f", in `{word(about.window)}`" if getattr(about, "window", None) is not None else ""
        printed = next(each.name for each in printed_evolutions().values() if action in (e.do for e in each.effects))
        yield f"| `{word(action)}` | {keys} | {words} | {printed} |"


TABLES = {
    "power-up-rules.md": ("| Evolution's `do` | Keys | Means | As on |", evolution_words),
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
