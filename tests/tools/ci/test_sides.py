"""What the gate takes for an edit, and what it measures. No game is played."""

from pathlib import Path

import pytest

from kotsim.study.bounds import Key
from kotsim.tools.ci.sides import read_sides
from kotsim.tools.ci.sizing import LATER_LOOKS, first_look, later_look

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def card(key, amount=1, **more):
    keys = "".join(f", {name} = {value!r}" for name, value in ({"cost": 3} | more).items())
    return f'cards.{key} = {{ kind = "keep", effects = [{{ do = "discount", amount = {amount} }}]{keys} }}\n'


def evolution(key, monster, amount=1):
    effects = f'[{{ do = "gain_points", amount = {amount} }}]'
    return f'evolutions.{key} = {{ monster = "{monster}", kind = "temporary", effects = {effects} }}\n'


def sides(old, new, **settings):
    Path("old.toml").write_text(f"players = 2\n{old}")
    Path("new.toml").write_text(f"players = 2\n{new}")
    return read_sides("new.toml", "old.toml", None, settings)


def roster(monster):
    return f'roster = ["{monster}", "gigazaur"]\n'


HARMLESS = [
    (card("axe"), card("zebra")),
    (card("axe", text="Old."), card("axe", text="New.") + "description = 'Mine'"),
    (card("axe", 2) + card("bow", 3), card("bow", 2) + card("axe", 3)),
    (card("axe", 2) + card("bow", 3), card("bow", 2) + card("cap", 3)),
    (card("axe", copies=0) + 'rules.start_cards = ["axe"]', card("zed", copies=0) + 'rules.start_cards = ["zed"]'),
    (card("axe") + 'rules.draft = ["axe", "jets"]', card("zed") + 'rules.draft = ["zed", "jets"]'),
    (card("axe", 1, copies=0), card("axe", 4, copies=0)),
    (card("axe", copies=0), ""),
    ('strategies = ["careful", "racer"]\nseating = "fixed"\nseed = 7', ""),
    ('strategies = "gone.toml"\nexpect.mean_turn.max = 3', ""),
    (roster("ant") + evolution("bite", "ant"), roster("ant") + evolution("nip", "ant")),
    (roster("ant") + evolution("bite", "ant"), roster("wasp") + evolution("sting", "wasp")),
]


@pytest.mark.parametrize(("old", "new"), HARMLESS)
def test_names_prose_and_who_plays_change_no_game(old, new):
    assert sides(old, new).play_alike


def test_a_strategy_and_a_bound_may_follow_a_rename():
    Path("mine.toml").write_text('never_buy = ["zed"]')
    rest = 'strategies = "mine.toml"\nexpect.card_gain = {{ card = "{}", max = 0.1 }}'
    found = sides(card("axe") + rest.format("axe"), card("zed") + rest.format("zed"))
    assert found.play_alike and found.base.expect == found.head.expect
    assert [*found.edits()] == ["Zed: Name Zed, was Axe."]


START, DRAFT = 'rules.start_cards = ["axe"]', 'rules.draft = ["axe", "jets"]'
EDITS = [
    (card("axe", 1, copies=0) + START, card("axe", 4, copies=0) + START, "Axe: Now: "),
    (card("axe", 1, copies=0) + DRAFT, card("axe", 4, copies=0) + DRAFT, "Axe: Now: "),
    (card("axe"), card("axe") + START, "rules.start_cards"),
    ("", 'rules.everybody = [{ do = "discount", amount = 1 }]', "rules.everybody"),
    ("", "cards.tank.copies = 3", "Tank: Copies 3, was 1."),
    ("", "cards.tank.copies = 0", "Tank: Left out."),
    (card("axe"), card("zed", cost=1), "Zed: Name Zed, was Axe. Cost 1, was 3."),
    (card("axe"), card("axe") + card("zed"), "Zed: New keep card"),
    (card("axe", 2) + card("bow", 3), card("bow", 2), "Bow: Left out."),
    ("", 'roster = ["alienoid", "gigazaur"]', "roster: Alienoid and Gigazaur, was none."),
    (roster("ant") + evolution("bite", "ant"), roster("ant") + evolution("bite", "ant", 5), "5 points"),
    ("", "cards.corner_store = { effects = [{ do = 'gain_points', amount = 3 }], text = '1 point.' }", "3 points"),
]


@pytest.mark.parametrize(("old", "new", "told"), EDITS)
def test_every_edit_to_a_game_is_seen_and_has_every_card_measured(old, new, told):
    found = sides(old, new, expect={"card_gain": {"max": 0.1}})
    assert not found.play_alike and told in "\n".join(found.edits())
    assert {"jets", "wings"} <= {*first_look(found).measure}


def test_without_a_bound_on_every_card_only_the_edited_and_the_named_are_measured():
    found = sides("", 'cards.tank.cost = 1\nexpect.card_gain = { card = "jets", max = 0.1 }')
    assert first_look(found).measure == ("jets", "tank")


def test_a_later_look_plays_only_for_what_is_undecided_and_on_new_deals():
    first = first_look(sides("", "cards.tank.cost = 1\nexpect.card_gain.max = 0.1", players=[2, 4], games=1_000_000))
    undecided = [Key("card_gain", 4, "jets"), Key("mean_turns", 2)]
    study, keys = later_look(first, LATER_LOOKS[0], undecided)
    assert keys == undecided[:1] and (study.measure, study.players, study.games) == (("jets",), (4,), 1)
    assert study.seed != first.seed and study.card_studies()["expert"].precision == 0.01
