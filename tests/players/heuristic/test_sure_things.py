"""`balanced` takes a sure win and avoids a sure death. It plays every seat for one turn, from a position."""

import pytest

from kotsim.vocabulary import Place

IDLE = "112233"
CITY = 'place="city"'
THORNS = """[cards.thorns]
cost = 3
kind = "keep"
effects = [{ on = "wounded", do = "hit", amount = 2, target = "attacker" }]
"""


def owns(*cards):
    return f"cards={list(cards)}"


ONE_ROLL = "[rules]\nrolls = 1\n"


@pytest.mark.parametrize(
    ("dice", "me", "rival"),
    [
        ("111EEH", "points=19", CITY),
        ("111222", "points=17", CITY),
        ("111333", "points=16", CITY),
        ("111EEH", "points=18", "health=10"),
        ("2223333", f"points=14, {owns('extra_head')}", CITY),
        ("SSS333", "health=2", f"{CITY}, health=3"),
        ("SS3333", f"health=2, {owns('fire_breathing')}", f"{CITY}, health=3"),
        ("222EEH", owns("poison_quills"), f"{CITY}, health=2"),
        ("123SHE", f"points=11, {owns('complete_destruction')}", CITY),
        ("123EEE", f"points=18, {owns('detritivore')}", CITY),
        ("111EEH", f"points=17, {owns('gourmet')}", CITY),
        ("111SEH", f"points=18, {CITY}, {owns('alpha_monster')}", "health=10"),
    ],
)
def test_it_keeps_dice_that_win(turn, dice, me, rival):
    assert turn(dice, me, rival, rerolls="H" * 7).winners == 1


@pytest.mark.parametrize(
    ("dice", "me", "rival"),
    [
        ("11HH23", f"points=19, {owns('herd_culler')}", CITY),
        ("33HH12", f"points=17, {owns('plot_twist')}", CITY),
        ("SS1122", owns("plot_twist"), f"{CITY}, health=3"),
        ("3HHH12", f"points=17, energy=4, {owns('stretchy')}", CITY),
        ("S11223", f"energy=4, {owns('stretchy')}", f"{CITY}, health=3"),
    ],
)
def test_it_sets_dice_to_win(turn, dice, me, rival):
    assert turn(dice, me, rival, extra=ONE_ROLL).winners == 1


@pytest.mark.parametrize(
    ("me", "rival_health", "market"),
    [
        ("points=19, energy=7", 10, ["corner_store", "giant_brain"]),
        ("points=16, energy=4, health=4", 10, ["tank"]),
        ("points=17, energy=5", 10, ["death_from_above"]),
        ("points=16, energy=8", 10, ["death_from_above", "corner_store", "acid_attack"]),
        ("points=17, energy=7", 10, ["corner_store", "commuter_train", "acid_attack"]),
        ("points=16, energy=7, health=2", 10, ["tank", "heal"]),
        ("points=13, energy=11, health=2", 10, ["jet_fighters", "nuclear_power_plant"]),
        (f"points=16, energy=6, health=2, {owns('wings')}", 10, ["tank"]),
        (f"points=19, energy=5, {owns('media_friendly')}", 10, ["jets"]),
        ("points=19, energy=6", 10, ["herbivore", "acid_attack"]),
        (f"points=19, energy=6, {owns('energy_hoarder')}", 3, ["flame_thrower"]),
        (f"points=19, energy=3, {owns('herbivore', 'metamorph')}", 3, ["flame_thrower"]),
        ("energy=3", 2, ["flame_thrower"]),
        ("energy=9", 5, ["flame_thrower", "gas_refinery"]),
    ],
)
def test_it_shops_to_win(turn, me, rival_health, market):
    assert turn(IDLE, me, f"{CITY}, health={rival_health}", market=market, extra=ONE_ROLL).winners == 1


def test_it_prefers_a_win_now_to_a_win_in_an_extra_turn(turn):
    me = f"{CITY}, points=19, energy=7"
    assert turn(IDLE, me, "health=10", market=["frenzy", "skyscraper"], extra=ONE_ROLL).winners == 1


@pytest.mark.parametrize("poison", [0, 1])
@pytest.mark.parametrize(("card", "hit"), [("tank", 3), ("jet_fighters", 4), ("high_altitude_bombing", 3)])
def test_it_buys_no_card_that_kills_it(turn, card, hit, poison):
    me = f"points=19, energy=5, health={hit + poison}, poison={poison}"
    assert turn(IDLE, me, f"{CITY}, health=3", market=[card], extra=ONE_ROLL).monsters[0].health == hit


def test_points_that_a_revival_would_wipe_out_are_no_win(turn):
    me = f"points=16, energy=4, health=3, {owns('it_has_a_child')}"
    assert turn(IDLE, me, CITY, market=["tank"], extra=ONE_ROLL).monsters[0].points == 16


@pytest.mark.parametrize(
    ("dice", "me", "market", "extra"),
    [
        ("H33333", "health=1, poison=1, points=15", [], ""),
        ("HH1122", "health=1, poison=2", [], ONE_ROLL),
        ("H11223", f"health=2, poison=3, {owns('regeneration')}", [], ONE_ROLL),
        (IDLE, f"health=1, poison=2, energy=4, {owns('stretchy')}", [], ONE_ROLL),
        (IDLE, "health=1, poison=1, energy=3, points=19", ["corner_store", "heal"], ONE_ROLL),
        (IDLE, f"health=1, poison=2, energy=4, points=19, {owns('rapid_healing')}", ["corner_store"], ONE_ROLL),
        (IDLE, f"health=1, poison=1, energy=4, points=19, {owns('wings')}", ["corner_store"], ONE_ROLL),
    ],
)
def test_it_outlives_a_lethal_poison(turn, dice, me, market, extra):
    assert turn(dice, me, CITY, market=market, extra=extra).monsters[0].health > 0


@pytest.mark.parametrize("defence", [f"energy=2, {owns('wings')}", f"energy=4, {owns('rapid_healing')}", owns("jets")])
def test_it_defends_against_a_lethal_hit(turn, defence):
    assert turn("SSS123", "health=10", f"{CITY}, health=2, {defence}", extra=ONE_ROLL).monsters[1].health > 0


@pytest.mark.parametrize(
    ("attacker", "holder", "place"),
    [
        ("points=0", "points=0", Place.OUTSIDE),
        ("points=0", "points=18", Place.CITY),
        ("points=0", f"points=17, {owns('urbavore')}", Place.CITY),
        ("points=19", "points=0", Place.CITY),
    ],
)
def test_at_its_last_health_it_stays_in_tokyo_only_to_win_or_to_stop_a_win(turn, attacker, holder, place):
    assert turn("S11223", attacker, f"{CITY}, health=2, {holder}", extra=ONE_ROLL).monsters[1].place == place


def test_it_yields_to_knock_out_the_attacker(turn):
    assert turn("S11223", "health=1, points=19", f"{CITY}, {owns('burrowing')}", extra=ONE_ROLL).winners == 2


@pytest.mark.parametrize(("cards", "rival_health"), [(owns("thorns"), 10), (owns(), 7)])
def test_it_does_not_attack_into_lethal_retaliation(turn, cards, rival_health):
    assert turn("SSS123", f"{CITY}, health=2", cards, extra=THORNS).monsters[1].health == rival_health
