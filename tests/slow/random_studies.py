"""Random legal studies, drawn mostly from the ends of each range. kotsim's own reader decides what is legal."""

from contextlib import suppress

import tomlkit
from hypothesis import strategies as st

from kotsim import limits
from kotsim.errors import BadInput
from kotsim.study.deck import read_card
from kotsim.study.load import load_study
from kotsim.study.messages import Where
from kotsim.study.values import word
from kotsim.study.vocabulary import COUNTS, Action, Face, Quantity, Target, Trigger
from kotsim.study.weights import Weights

_WORDS = {"on": Trigger, "target": Target, "face": Face, "per": list(COUNTS)}


def number(random, low, high):
    return random.choice([low, high, random.randint(low, high), random.randint(low, min(low + 5, high))])


def _condition(random):
    quantity = random.choice(list(Quantity))
    if quantity not in COUNTS:
        return random.choice(["", "not "]) + word(quantity)
    bound = number(random, 0, random.choice([3, limits.MAX_DICE, limits.MAX_STOCK]))
    return f"{word(quantity)} {random.choice(['<', '<=', '==', '>=', '>'])} {bound}"


def _value(random, key):
    if key in _WORDS:
        return word(random.choice(list(_WORDS[key])))
    if key == "when":
        return [_condition(random) for _ in range(random.choice([1, 1, 2, limits.MAX_CONDITIONS]))]
    return number(random, int(key in ("every", "charges")), limits.MAX_AMOUNT)


def _card(random, actions):
    cost = number(random, 0, random.choice([0, 5, limits.MAX_AMOUNT]))
    card = {"cost": cost, "kind": random.choice(["keep", "keep", "keep", "discard"]), "effects": []}
    for action in random.choices(actions, k=number(random, 1, limits.MAX_EFFECTS)):
        for _ in range(8):
            keys = [
                key for key in action.about.keys if random.random() < (0.35 if key in ("when", "per", "every") else 0.9)
            ]
            effect = {"do": word(action)} | {key: _value(random, key) for key in keys}
            with suppress(BadInput):
                read_card("card", card | {"effects": [*card["effects"], effect]}, {}, Where("card"))
                card["effects"].append(effect)
                break
    return card


def _deck(random):
    """A deck of few actions piles them up, and one of all mixes them."""
    actions = random.sample(list(Action), random.choice([2, 5, 12, len(Action)]))
    size = random.choice([1, 5, 60, limits.MAX_CARDS, limits.MAX_CARDS])
    designs = min(size, random.choice([1, 4, 10, 20, 20, 40, limits.MAX_CARDS]))
    return {f"card_{index}": _card(random, actions) | {"copies": size // designs} for index in range(designs)}


def _rules(random):
    goal = random.choice([20, number(random, 1, limits.MAX_POINTS)])
    ranges = {
        "rolls": (1, limits.MAX_ROLLS),
        "dice": (1, limits.MAX_START_DICE),
        "health": (1, limits.MAX_HEALTH),
        "market_size": (0, limits.MAX_MARKET),
        **dict.fromkeys(["start_energy", "enter_points", "hold_points", "sweep_cost"], (0, limits.MAX_AMOUNT)),
    }
    switches = {
        **dict.fromkeys(["enter_needs_smash", "bay", "two_player_variant"], (True, False)),
        "triple_score": ("face", "flat"),
        "bay_closing": ("outside", "promote"),
        "win_check": ("turn_end", "own_turn_end"),
    }
    rules = {key: number(random, *ends) for key, ends in ranges.items()}
    rules |= {key: random.choice(values) for key, values in switches.items()}
    rules["faces"] = [_value(random, "face") for _ in range(number(random, 1, limits.MAX_SIDES))]
    rules["start_points"] = [number(random, 0, goal - 1) for _ in range(limits.MAX_PLAYERS)]
    changed = {key: value for key, value in rules.items() if random.random() < 0.6}
    return changed | {"points_to_win": goal, "turn_limit": random.choice([1, 60, 60, 300, 300, limits.MAX_TURNS])}


def _strategy(random, deck):
    strategy = {
        name: random.choice([field.metadata[0].ge, field.metadata[1].le, field.default, field.default])
        for name, field in Weights.model_fields.items()
    }
    strategy["likes"] = {card: random.choice([-100, 100, 100]) for card in deck if random.random() < 0.5}
    return strategy | {"save_for": [card for card in deck if random.random() < 0.1]}


@st.composite
def files(draw):
    """A study file and a strategy file. A full deck takes more draws than hypothesis allows, so it gives a seed."""
    random = draw(st.randoms(use_true_random=True))
    deck = _deck(random)
    study = {
        "seed": draw(st.integers(0, limits.MAX_SEED)),
        "players": draw(st.integers(limits.MIN_PLAYERS, limits.MAX_PLAYERS)),
        "strategies": random.sample(["random", "extreme.toml", "balanced"], random.randint(1, 2)),
        "rules": _rules(random),
        "cards": deck,
    }
    return {"study": study, "extreme": _strategy(random, deck)}


def load(tables, folder):
    for name, table in (tables | {"study": {"deck": "none"} | tables["study"]}).items():
        (folder / f"{name}.toml").write_text(tomlkit.dumps(table), encoding="utf-8")
    return load_study(str(folder / "study.toml"))
