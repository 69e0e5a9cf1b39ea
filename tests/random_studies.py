"""Random legal studies, drawn mostly from the ends of each range. kotsim's own reader decides what is legal."""

from contextlib import suppress

import tomlkit
from hypothesis import strategies as st

from kotsim import limits
from kotsim.errors import BadInput
from kotsim.messages import Where
from kotsim.study.deck import read_card
from kotsim.study.evolutions import edit_evolutions
from kotsim.study.game import Rules
from kotsim.study.load import load_study
from kotsim.study.rules import edit_rules
from kotsim.study.weights import Weights
from kotsim.vocabulary import (
    COUNTS,
    NAMED,
    POWER_UP,
    Action,
    Ban,
    Face,
    Quantity,
    Span,
    Target,
    Trigger,
    Whose,
    Window,
    basic,
    word,
)
from kotsim.vocabulary.checks import can_last, keys_of

_WORDS = {"on": [*Trigger, *[Trigger.THEN] * 3], "target": Target, "face": Face, "die": Face, "per": list(COUNTS)}
_WORDS |= {"of": Whose, "once": Span, "lasts": Span, "what": Ban}
_OF_CARDS = [action for action in Action if action not in POWER_UP]
_SELDOM = dict.fromkeys(("when", "per", "of", "may", "chain"), 0.3) | dict.fromkeys(
    ("once", "charges", "every", "beyond"), 0.15
)


def number(random, low, high):
    return random.choice([low, high, random.randint(low, high), random.randint(low, min(low + 5, high))])


def _condition(random):
    quantity, who = random.choice(list(Quantity)), random.choice([*[""] * 12, *(f"{word(each)}." for each in NAMED)])
    if quantity not in COUNTS:
        return random.choice(["", "not "]) + who + word(quantity)
    bound = number(random, 0, random.choice([3, limits.MAX_DICE, limits.MAX_STOCK]))
    return f"{who}{word(quantity)} {random.choice(['<', '<=', '==', '>=', '>'])} {bound}"


def _value(random, key, most=limits.MAX_AMOUNT):
    if key in _WORDS:
        return word(random.choice(list(_WORDS[key])))
    if key in ("may", "chain"):
        return random.random() < 0.7
    if key == "when":
        return [_condition(random) for _ in range(random.choice([1, 1, 2, limits.MAX_CONDITIONS]))]
    return number(random, int(key in ("every", "charges")), most)


def _effects(random, actions, count, most, check, is_basic=False):
    effects = []
    for action in random.choices(actions, k=count):
        for _ in range(30):
            own = action.about.keys
            keys = own if is_basic else keys_of(action, can_last(action) and random.random() < 0.4)
            chances = {key: _SELDOM.get(key, 0.9) for key in keys} | {"fee": 0.2}
            chances |= {key: 1 for key in own if key in ("fee", "charges")}
            effect = {key: _value(random, key, most) for key in keys if random.random() < chances[key]}
            with suppress(BadInput):
                if check([*effects, effect | {"do": word(action)}]):
                    effects.append(effect | {"do": word(action)})
                    break
    return effects


def _card(random, actions, most=limits.MAX_AMOUNT, is_basic=False):
    cost = number(random, 0, random.choice([0, 5, most]))
    card = {"cost": cost, "kind": random.choice(["keep", "keep", "keep", "discard"])}

    def check(effects):
        read = read_card("card", card | {"effects": effects}, {}, Where("card"))
        return not is_basic or all(effect.is_basic for effect in read.effects)

    return card | {"effects": _effects(random, actions, number(random, 1, limits.MAX_EFFECTS), most, check, is_basic)}


def _house_rules(random, deck, most):
    def check(effects):
        return edit_rules(Rules(), {"everybody": effects}, Where("rules"))

    keeps = [name for name, card in deck.items() if card["kind"] == "keep"]
    rules = {
        "everybody": _effects(random, _OF_CARDS, random.choice([1, 2, 4]), most, check),
        "start_cards": [random.sample(keeps, min(len(keeps), random.randint(0, 2))) for _ in range(2)],
        "draft": random.sample(keeps, min(len(keeps), random.choice([1, 3, 8]))),
    }
    return {key: value for key, value in rules.items() if random.random() < 0.3}


def lively(random):
    """A study with small numbers and cheap cards, so that its games go on for long enough to use them."""
    deck = {f"card_{index}": _card(random, _OF_CARDS, most=3) for index in range(24)}
    rules = {"start_energy": 6, "turn_limit": 60, "win_check": random.choice(["turn_end", "round_end"])}
    return {"players": random.randint(2, 6), "cards": deck, "rules": rules | _house_rules(random, deck, most=2)}


def _evolution(random, monster):
    table = {"monster": monster, "kind": random.choice(["temporary", "permanent"])}
    table |= {"windows": random.sample([*map(word, Window)], 3)} if random.random() < 0.4 else {}

    def check(effects):
        return edit_evolutions({}, {"evolution": table | {"effects": effects}}, Where("evolutions"))

    return table | {"effects": _effects(random, [*Action, *POWER_UP * 2], random.choice([1, 2, 4]), 3, check)}


def evolving(random):
    """A lively study with made-up monsters, whose hearts come often."""
    study = lively(random)
    monsters = [f"beast_{index}" for index in range(study["players"])]
    sizes = {monster: random.choice([1, 3, 8, 12]) for monster in monsters}
    evolutions = {f"{each}_{index}": _evolution(random, each) for each in monsters for index in range(sizes[each])}
    rules = study["rules"] | {"faces": ["1", "2", "3", "smash", "energy", "heart", "heart"]}
    return study | {"roster": monsters, "evolutions": evolutions, "rules": rules}


def _deck(random):
    """A deck of few actions piles them up, and one of all mixes them. Only basic words leave room for a full deck."""
    is_basic = random.random() < 0.35
    words = basic(Action) if is_basic else _OF_CARDS
    actions = random.sample(words, random.choice([2, 5, 12, len(words)]))
    size = random.choice([1, 5, 60, limits.MAX_CARDS, limits.MAX_CARDS] if is_basic else [1, 5, 60, 60])
    designs = min(size, random.choice([1, 4, 10, 20, 20, 40, limits.MAX_CARDS] if is_basic else [1, 4, 10, 20]))
    cards = [_card(random, actions, is_basic=is_basic) | {"copies": size // designs} for _ in range(designs)]
    return {f"card_{index}": card for index, card in enumerate(cards)}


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
        "win_check": ("turn_end", "own_turn_end", "round_end"),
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
    has_room = sum(card["copies"] for card in deck.values()) <= 60
    study = {
        "seed": draw(st.integers(0, limits.MAX_SEED)),
        "players": draw(st.integers(limits.MIN_PLAYERS, limits.MAX_PLAYERS)),
        "strategies": random.sample(["random", "extreme.toml", "balanced"], random.randint(1, 2)),
        "rules": _rules(random) | (_house_rules(random, deck, limits.MAX_AMOUNT) if has_room else {}),
        "cards": deck,
    }
    return {"study": study, "extreme": _strategy(random, deck)}


def load(tables, folder):
    for name, table in (tables | {"study": {"deck": "none"} | tables["study"]}).items():
        (folder / f"{name}.toml").write_text(tomlkit.dumps(table), encoding="utf-8")
    return load_study(str(folder / "study.toml"))
