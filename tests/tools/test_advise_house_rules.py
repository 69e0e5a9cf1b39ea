"""Advice under house rules: it follows the turn, the roll and the rest of the past, or asks for them."""

import tomllib
from pathlib import Path

import pytest
from command_line import kotsim

from kotsim import BadInput, advise_position
from kotsim.messages import Where
from kotsim.study.rules import RulesTable
from kotsim.tools.advise.position import read_situation

pytestmark = pytest.mark.usefixtures("in_empty_folder")

DUEL = 'monsters = [{ name = "A", points = 17, energy = 1 }, { name = "B", place = "city" }]'
ROLLING = 'dice = "3 3 H H E E"\nrolls_left = 1'
FINAL = 'dice = "1 1 2 2 H E"\nrolls_left = 0'


def everybody(*effects):
    return f"rules.everybody = [{', '.join('{' + effect + '}' for effect in effects)}]"


def text_of(*lines):
    return "\n".join([*lines, *[DUEL] * (not any(line.startswith("monsters") for line in lines))])


def last_turn(*lines, playouts=50):
    """Nobody wins after turn 9, so A's chance is that of reaching 20 points in it."""
    Path("position.toml").write_text(text_of("turn = 9", "rules.turn_limit = 9", *lines))
    return advise_position("position.toml", strategy="berserker", playouts=playouts)


def chance(*lines, **options):
    return last_turn(*lines, **options)["monsters"][0]["chance"]


def refusal_of(*lines):
    """Return why a position is refused, or nothing."""
    try:
        read_situation(tomllib.loads(text_of(*lines)), Path(), Where("position"))
    except BadInput as refusal:
        return str(refusal)
    return ""


def test_a_ban_of_the_first_turn_needs_the_turn():
    Path("late.toml").write_text(
        text_of(
            FINAL,
            everybody('do = "forbid", what = "enter", when = "turn == 1"'),
            'monsters = [{ name = "A", points = 19 }, { name = "B", points = 19 }]',
        )
    )
    command = "advise late.toml --strategy berserker --playouts 50"
    assert "Give --turn N" in kotsim(command, 2).stderr
    assert "In turn 21, A has rolled" in kotsim(f"{command} --turn 21").stdout
    chances = [advise_position("late.toml", strategy="berserker", playouts=50, turn=turn) for turn in (1, 21)]
    assert [each["monsters"][0]["chance"] for each in chances] == [0, 1]


def test_no_reroll_is_advised_when_a_third_roll_kills():
    result = last_turn(ROLLING, everybody('on = "roll", when = "rolls >= 3", do = "lose_health", amount = 20'))
    assert (result["roll"], result["options"][0]["option"]) == (2, "keep all")
    assert {row["chance"] for row in result["options"]} == {0}


@pytest.mark.parametrize(
    ("keys", "roll"),
    [("rolls_left = 0", 3), ("rolls_left = 0\nroll = 1", 1), ("rolls_left = 1", 2), ("rolls_left = 2", 1)],
)
def test_dice_that_are_kept_count_the_rolls_made(keys, roll):
    for wanted in (1, 2, 3):
        rule = everybody(f'on = "dice", when = "rolls == {wanted}", do = "gain_points", amount = 3')
        result = last_turn('dice = "S S S S S S"\nrules.faces = ["smash"]', keys, rule)
        chances = {row["option"]: row["chance"] for row in result["options"]}
        assert chances.get("keep all", result["monsters"][0]["chance"]) == (wanted == roll)


@pytest.mark.parametrize(
    ("ban", "keys", "may_roll"),
    [
        ("", "rolls_left = 2", False),
        (', when = "hearts >= 2"', "rolls_left = 1", False),
        (', when = "hearts >= 3"', "rolls_left = 1", True),
        (', when = "rolls >= 2"', "rolls_left = 2", True),
        (', when = "rolls >= 2"', "rolls_left = 1\nroll = 1", True),
        (', when = "rolls >= 2"', "rolls_left = 1\nroll = 2", False),
    ],
)
def test_a_forbidden_reroll_is_not_weighed(ban, keys, may_roll):
    result = last_turn('deck = "none"\ndice = "3 3 H H E E"', keys, everybody(f'do = "forbid", what = "rerolls"{ban}'))
    assert (bool(result["options"]), result["monsters"][0]["chance"] > 0) == (may_roll, may_roll)


def test_a_limit_on_rolls_can_leave_the_roll_open():
    with pytest.raises(BadInput, match="Give --roll N"):
        last_turn(ROLLING, everybody('do = "forbid", what = "rerolls", when = "rolls >= 2"'))


def test_a_roll_that_a_card_gives_is_still_to_come():
    """Only with Smoke Cloud can A roll again, and only a new roll can win."""
    monsters = 'monsters = [{ name = "A", points = 19, cards = ["smoke_cloud"] }, { name = "B", place = "city" }]'
    Path("position.toml").write_text(text_of('dice = "3 3 1 2 H H"\nrolls_left = 0\nrules.turn_limit = 1', monsters))
    rolled, stopped = (advise_position("position.toml", strategy="balanced", playouts=50, roll=n) for n in (3, 2))
    assert rolled["monsters"][0]["chance"] > 0.5 and stopped["monsters"][0]["chance"] == 0


PRIZE = 'on = "dice", do = "gain_points", amount = 3'


@pytest.mark.parametrize(
    ("rule", "winning", "losing"),
    [
        (everybody(f'{PRIZE}, once = "game"'), 'used = { B = ["house_rule"] }', 'used = { A = ["house_rule"] }'),
        (everybody(f'{PRIZE}, when = "own_turns == 5"'), "", "own_turns = { A = 4 }"),
        (
            everybody(PRIZE, 'on = "turn_start", when = "energy == 0", do = "forbid", what = "winning"'),
            "lasting = {}",
            'lasting = { A = ["house_rule"] }',
        ),
        (
            everybody(f'{PRIZE}, when = "lost >= 1"', 'on = "roll", when = "ones >= 1", do = "hit"'),
            "this_turn = { A = { lost = 1 } }",
            "this_turn = {}",
        ),
        (
            f'cards.prize = {{ cost = 1, kind = "keep", copies = 0, effects = [{{ {PRIZE} }}] }}\n'
            'rules.start_cards = ["prize"]',
            "",
            'lost_cards = { A = ["prize"] }',
        ),
    ],
)
def test_the_past_decides_the_game(rule, winning, losing):
    assert (chance(FINAL, rule, winning), chance(FINAL, rule, losing)) == (1, 0)


def test_the_last_seat_still_has_its_turn_at_the_end_of_a_round():
    """B holds Tokyo for its own 20 points, and shares the win only if it has yet to play."""
    a, b = '{ name = "A", points = 20 }', '{ name = "B", points = 18, place = "city" }'
    chances = []
    for seats in (f"{a}, {b}", f"{b}, {a}"):
        rules = 'active = "A"\ndeck = "none"\nrules.win_check = "round_end"'
        Path("position.toml").write_text(text_of(FINAL, rules, f"monsters = [{seats}]"))
        result = advise_position("position.toml", strategy="berserker", playouts=50)
        chances += [row["chance"] for row in result["monsters"] if row["name"] == "A"]
    assert chances == [0.5, 1]


@pytest.mark.parametrize("ban", ["yield", "stay"])
def test_a_forced_choice_is_not_weighed(ban):
    with pytest.raises(BadInput, match="may forbid it to yield or to stay"):
        last_turn('dice = "S 1 2 3 H E"\ndeciding = "B"', everybody(f'do = "forbid", what = "{ban}"'))


RULES_THAT_ASK = {
    "turn_limit = 30": "--turn N",
    'everybody = [{ on = "dice", do = "heal", per = "turn" }]': "--turn N",
    'draft = ["jets", "wings"]': "began with one of jets or wings",
}
RULES_THAT_A_POSITION_SETTLES = (
    *("rolls = 4", "dice = 6", 'faces = ["3", "heart", "energy"]', 'triple_score = "flat"', "health = 12"),
    *("points_to_win = 30", "start_energy = 2", "start_points = 2", "enter_points = 0", "hold_points = 1"),
    *("enter_needs_smash = true", "bay = false", 'bay_closing = "promote"', 'win_check = "round_end"'),
    *("two_player_variant = true", "market_size = 5", "sweep_cost = 1", 'start_cards = ["jets"]'),
)


def test_every_rule_is_settled_by_a_position_or_asked_about():
    listed = {rule.split()[0] for rule in (*RULES_THAT_ASK, *RULES_THAT_A_POSITION_SETTLES)}
    assert listed == set(RulesTable.model_fields), "if the new rule depends on the past, ask in advise/questions.py"
    assert [rule for rule in RULES_THAT_A_POSITION_SETTLES if refusal_of(ROLLING, f"rules.{rule}")] == []
    assert [rule for rule, asked in RULES_THAT_ASK.items() if asked not in refusal_of(ROLLING, f"rules.{rule}")] == []


def holding(*cards, keys=""):
    return f'monsters = [{{ name = "A", cards = {[*cards]}{keys} }}, {{ name = "B", place = "city" }}]'


def evolved(keys):
    return f'monsters = [{{ name = "A", {keys} }}, {{ name = "B", place = "city" }}]'


OWN_TURNS = everybody('on = "dice", do = "heal", per = "own_turns"')
ONE_IS_OUT = 'monsters = [{ name = "A" }, { name = "B" }, { name = "C", place = "eliminated" }]'
CURSE = 'cards.curse = { cost = 1, kind = "discard", effects = [{ do = "fewer_dice", lasts = "game" }] }'


@pytest.mark.parametrize(
    ("lines", "asked"),
    [
        (['cards.late = { cost = 1, kind = "keep", effects = [{ do = "armor", when = "turn > 9" }] }'], "--turn N"),
        ([OWN_TURNS], "--turn N"),
        ([OWN_TURNS, "own_turns = { A = 2 }"], "--turn N"),
        ([OWN_TURNS, "own_turns = { A = 2, B = 1 }"], ""),
        ([OWN_TURNS, "turn = 20", ONE_IS_OUT], "own_turns = "),
        ([everybody('on = "dice", do = "heal", per = "rolls"'), 'dice = "S 1 2 3 H E"\ndeciding = "B"'], "--roll N"),
        ([everybody('on = "dice", do = "heal", once = "round"')], "used = "),
        ([everybody('on = "dice", do = "heal", once = "game"'), "turn = 1"], ""),
        ([everybody('on = "dice", do = "heal", once = "turn"'), ROLLING], ""),
        ([everybody('on = "roll", do = "heal", once = "turn"'), ROLLING], "used = "),
        ([everybody('on = "turn_start", do = "extra_rolls"')], ""),
        ([everybody('on = "turn_start", do = "extra_rolls"'), ROLLING], "lasting = "),
        ([everybody('on = "turn_start", do = "heal"', 'on = "healed", do = "extra_turn"'), ROLLING], "extra_turns = "),
        ([everybody('on = "yield", do = "skip_turn"')], "skips = "),
        ([everybody('on = "roll", do = "hit"'), holding("herbivore"), ROLLING], "this_turn = "),
        ([everybody('on = "roll", do = "hit"'), holding("wings"), ROLLING], "immune = true"),
        ([CURSE], ""),
        ([CURSE, 'discard_pile = ["curse"]'], "lasting = "),
        (['deck = ["base", "gallery"]', holding("zombify", "super_jump", "cheerleader", "ghost"), ROLLING], ""),
        ([evolved('monster = "alienoid", evolutions = ["exotic_arms"]'), ROLLING], "bet = true"),
        (['rules.start_cards = ["jets"]', holding("wings")], "A began with jets"),
        (['rules.draft = ["jets"]', holding("jets")], ""),
        (['rules.draft = ["jets", "wings"]', "set_up = true"], ""),
        (['rules.draft = ["jets", "wings"]', "set_up = true", ROLLING], "before the first roll"),
        (["set_up = true", "turn = 3"], "drop turn"),
        (["turn = 31", "rules.turn_limit = 30"], "ends after turn 30"),
        (['lost_cards = { A = ["jets"] }'], "A was not handed jets"),
        (['used = { A = ["jets"] }'], "jets has no effect with the key once"),
        (["skips = { C = 1 }", ONE_IS_OUT], "C is eliminated"),
        (["this_turn = { A = { lost = 1 } }"], "a turn that has not begun"),
    ],
)
def test_a_position_is_asked_only_what_matters(lines, asked):
    refusal = refusal_of(*lines)
    assert asked in refusal and bool(refusal) == bool(asked)
