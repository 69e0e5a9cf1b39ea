from pathlib import Path

import pytest

from kotsim.tools.scenario.file import load_scenario
from kotsim.vocabulary import Face, Place

RULINGS = Path(__file__).parents[1] / "scenarios" / "rulings"


@pytest.fixture
def load(write):
    """A scenario of monsters A and B, with more keys for each of them and for the file."""

    def load(top="", a="", b=""):
        monsters = [f'[[monsters]]\nname = "{name}"\n{keys}' for name, keys in (("A", a), ("B", b))]
        return load_scenario(write("\n".join([top, *monsters])))

    return load


def turn(choice):
    return f'[[turns]]\ndice = ""\nchoices = ["{choice}"]'


def test_the_rulings_load():
    assert [load_scenario(path) for path in RULINGS.glob("*.toml")]


def test_defaults_come_from_the_rules(load):
    scenario = load("[rules]\nhealth = 8\nstart_energy = [0, 2]\nstart_points = 1")
    assert [(each.health, each.energy, each.points) for each in scenario.monsters] == [(8, 0, 1), (8, 2, 1)]
    assert (scenario.active, scenario.skip_start, scenario.monsters[0].place) == (0, False, Place.OUTSIDE)


def test_piles_are_completed_in_id_order(load):
    scenario = load('market = ["frenzy"]\ndraw_pile = ["tank"]\ndiscard_pile = ["heal"]', 'cards = ["alien_origin"]')
    assert scenario.market == ("frenzy", "acid_attack", "alpha_monster")
    assert scenario.draw_pile[:3] == ("tank", "apartment_building", "armor_plating")
    assert (len(scenario.draw_pile), scenario.discard_pile) == (61, ("heal",))
    assert scenario.draw_pile.count("extra_head") == 2


def test_no_deck_leaves_the_piles_empty(load):
    scenario = load('deck = "none"')
    assert scenario.market == scenario.draw_pile == ()


def test_a_copy_raises_the_cap_and_has_its_own_counter(load):
    a, _ = load(a='cards = ["mimic"]\nmimic = "even_bigger"\nhealth = 12', b='cards = ["even_bigger"]').monsters
    assert (a.health, a.mimic) == (12, ("even_bigger", 1))
    a, b = load(
        a='cards = ["mimic"]\nmimic = "smoke_cloud from B"\ncounters = { mimic = 0 }', b='cards = ["smoke_cloud"]'
    ).monsters
    assert (a.counters, b.counters) == ({"mimic": 0}, {"smoke_cloud": 3})


def test_dice(load):
    (played,) = load('[[turns]]\ndice = "S 1  2 3 H E"\nthrows = "h 2"').turns
    assert played.dice == (Face.SMASH, Face.ONE, Face.TWO, Face.THREE, Face.HEART, Face.ENERGY)
    assert played.throws == (Face.HEART, Face.TWO)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("B yield", {"seat": 1, "verb": "yield"}),
        ("A buy tank", {"verb": "buy", "card": "tank"}),
        ("A buy wings from B", {"verb": "buy", "card": "wings", "other": 1}),
        ("A sell mimic", {"verb": "sell", "card": "mimic"}),
        ("A mimic jets from A", {"verb": "mimic", "card": "jets", "other": 0}),
        ("A cure shrink", {"verb": "cure", "token": "shrink"}),
        ("A use healing_ray B", {"verb": "use", "card": "healing_ray", "other": 1}),
        ("A use stretchy 1 S", {"verb": "use", "card": "stretchy", "faces": (Face.ONE, Face.SMASH)}),
        ("A use herd_culler 3", {"verb": "use", "card": "herd_culler", "faces": (Face.THREE,)}),
        ("A use freeze_time", {"verb": "use", "card": "freeze_time"}),
    ],
)
def test_choices(load, text, parts):
    (choice,) = load(turn(text)).turns[0].choices
    assert choice.model_dump(exclude_defaults=True) == {"text": text, "seat": 0} | parts


def test_use_follows_the_mechanic_and_not_the_id(load):
    edit = '[cards.wings]\neffects = [{ do = "probe" }, { do = "heal_others", fee = 1 }]\n'
    assert load(edit + turn("A use wings E")).turns[0].choices[0].faces == (Face.ENERGY,)
    assert load(edit + turn("A use wings B")).turns[0].choices[0].other == 1


def test_names_may_have_spaces(write):
    text = 'monsters = [{ name = "The" }, { name = "The King" }]\n' + turn("The King buy jets from The")
    (choice,) = load_scenario(write(text)).turns[0].choices
    assert (choice.seat, choice.other) == (1, 0)


def test_expectations_take_the_form_of_the_result(load):
    expect = load('[expect]\nwinners = ["B", "A"]\nnext = ""\nmonsters.A = { cards = ["wings", "jets"], points = 99 }')
    assert expect.expect == {
        "winners": ["A", "B"],
        "next": None,
        "monsters": {"A": {"cards": ["jets", "wings"], "points": 99}},
    }


@pytest.mark.parametrize(
    ("top", "a", "b", "words"),
    [
        ('activ = "A"', "", "", 'Did you mean "active"'),
        ('active = "C"', "", "", 'active: unknown monster "C"'),
        ("", 'place = "eliminated"', "", 'active: "A" is eliminated'),
        ('[[monsters]]\nname = "A"', "", "", "monsters.1.name: two monsters"),
        ('[[monsters]]\nname = "C"\n' * 5, "", "", "2 to 6 monsters, not 7"),
        ("", "helth = 3", "", 'monsters.0.helth: unknown key "helth". Did you mean "health"'),
        ("", "health = 11", "", "monsters.0.health: must be a whole number from 1 to 10"),
        ("", "health = true", "", "monsters.0.health"),
        ("", "health = 0", "", 'place = "eliminated"'),
        ("", "points = 21", "", "from 0 to 20"),
        ("", "energy = -1", "", "monsters.0.energy"),
        ("", "", 'place = "eliminated"\nenergy = 2', "monsters.1.energy: an eliminated monster"),
        ("", 'place = "city"', 'place = "city"', "monsters.1.place: the city holds one"),
        ("", 'place = "bay"', "", "5 or more"),
        ("rules.bay = false", 'place = "bay"', "", "there is no Bay"),
        ("", 'cards = ["tank"]', "", "discard card"),
        ("", 'cards = ["wngs"]', "", 'Did you mean "wings"'),
        ('market = ["wings"]', 'cards = ["wings"]', "", "more copies of wings"),
        ('market = ["tank"]\ncards.tank.copies = 0', "", "", "0 copies"),
        ('market = ["tank", "heal", "jets", "wings"]', "", "", "market_size is 3"),
        ("", 'mimic = "jets"', 'cards = ["jets"]', "owns no card that copies"),
        ("", 'cards = ["mimic"]\nmimic = "jets"', "", "nobody owns jets"),
        ("", 'cards = ["mimic"]\nmimic = "mimic"', "", "cannot be copied"),
        ("", 'cards = ["mimic"]\nmimic = "jets from A"', 'cards = ["jets"]', "A does not own jets"),
        ("", 'cards = ["mimic", "extra_head"]\nmimic = "extra_head"', 'cards = ["extra_head"]', "several monsters"),
        ("", 'cards = ["jets"]\ncounters = { jets = 1 }', "", "counters.jets"),
        ("", 'cards = ["smoke_cloud"]\ncounters = { smoke_cloud = 0 }', "", "from 1 to 3"),
        ("[[turns]]", "", "", "turns.0.dice: this key is required"),
        ('[[turns]]\ndice = "S 4"', "", "", '"4" is not a face'),
        (f'[[turns]]\ndice = "{"S " * 16}"', "", "", "at most 15 dice"),
        ('rules.faces = [1]\n[[turns]]\ndice = "S"', "", "", "not among rules.faces"),
        (turn("C yield"), "", "", 'turns.0.choices.0 ("C yield"): a choice begins with'),
        (turn(""), "", "", "a choice begins with"),
        (turn("A yeild"), "", "", 'Did you mean "yield"'),
        (turn("A sweep twice"), "", "", "MONSTER sweep."),
        (turn("A cure"), "", "", "cure poison|shrink"),
        (turn("A buy jets from A"), "", "", "other than A"),
        (turn("A buy extra head from"), "", "", "name a card as"),
        (turn("A use stretchy 1"), "", "", "use stretchy DIE NEW_FACE"),
        (turn("A use healing_ray C"), "", "", 'unknown monster "C"'),
        (turn("A use mimic"), "", "", "the card that it copies"),
        (turn("A use gourmet"), "", "", "works by itself"),
        ("expect.over = 1", "", "", "expect.over: must be true or false"),
        ('expect.winner = ["A"]', "", "", 'Did you mean "winners"'),
        ("expect.monsters.C.points = 1", "", "", 'unknown monster "C"'),
        ("expect.monsters.A.points = true", "", "", "expect.monsters.A.points: must be a whole number"),
    ],
)
def test_bad_scenarios_are_refused(load, refusal, top, a, b, words):
    message = refusal(load, top, a, b)
    assert "mine.toml: " in message
    assert words in message


def test_a_missing_file(refusal, tmp_path):
    assert "gone.toml: cannot be read" in refusal(load_scenario, tmp_path / "gone.toml")
