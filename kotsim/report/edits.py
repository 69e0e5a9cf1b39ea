"""How one study's game differs from another's, in words."""

from collections.abc import Sequence

from kotsim.study.evolutions import kind_of
from kotsim.study.load import DEFAULT_STUDY, load_study
from kotsim.study.messages import listed
from kotsim.study.model import Card, Evolution, Rules, Study, monster_name
from kotsim.study.rules import rules_table
from kotsim.study.syntax import written

_PLAIN = {"name": "Name", "cost": "Cost", "copies": "Copies", "kind": "Kind", "monster": "Monster"}


def changed_rules(before: Rules, after: Rules) -> list[list[str]]:
    """Return each one's key, with its old value and its new."""
    old, new = rules_table(before), rules_table(after)
    return [[key, written(old[key]), written(value)] for key, value in new.items() if value != old[key]]


def changed_cards(before: Sequence[Card], after: Sequence[Card]) -> list[tuple[Card, str]]:
    """Evolutions are cards too."""
    old, new = ({card.id: card for card in cards if card.copies} for cards in (before, after))
    rows = [(card, change) for card in new.values() if (change := _change(old.get(card.id), card))]
    return rows + [(card, "Left out.") for card in old.values() if card.id not in new]


def _change(old: Card | None, new: Card) -> str:
    if old is None and isinstance(new, Evolution):
        return f"New {kind_of(new)} evolution of {monster_name(new.monster)}. {new.text}".strip()
    if old is None:
        return f"New {new.kind} card, cost {new.cost}, copies {new.copies}. {new.text}".strip()
    changes = [
        f"{label} {getattr(new, key)}, was {getattr(old, key)}."
        for key, label in _PLAIN.items()
        if getattr(new, key, None) != getattr(old, key, None)
    ]
    is_reworked = any(getattr(new, key, None) != getattr(old, key, None) for key in ("effects", "windows"))
    return " ".join(changes + [f"Now: {new.text}"] * is_reworked)


def what_was_played(study: Study) -> str:
    """Such as "an edited deck, 2 and 4 players"."""
    has_deck = any(card.copies for card in study.cards)
    edits = {
        "an edited deck" if has_deck else "no cards": changed_cards(load_study(DEFAULT_STUDY).cards, study.cards),
        "house rules": changed_rules(Rules(), study.rules),
        "Power Up!": study.rules.evolutions,
    }
    game = listed([words for words, changes in edits.items() if changes] or ["the printed game"], "and")
    sizes = sorted(study.players)
    is_span = len(sizes) > 2 and sizes[-1] - sizes[0] == len(sizes) - 1
    return f"{game}, {f'{sizes[0]} to {sizes[-1]}' if is_span else listed(sizes, 'and')} players"
