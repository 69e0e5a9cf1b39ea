import codecs
import subprocess
import sys

import made_up
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kotsim.errors import BadInput
from kotsim.experiments.cards.plan import CARDS
from kotsim.study.game import Rules
from kotsim.study.load import load_study
from kotsim.study.model import Study
from kotsim.study.weights import Weights
from kotsim.vocabulary import Face


@pytest.mark.parametrize(
    ("name", "players", "rules"),
    [
        ("base", (4,), {}),
        ("duel", (2,), {}),
        ("all-tables", (2, 3, 4, 5, 6), {}),
        ("first-edition-entry", (4,), {"enter_needs_smash": True}),
        ("flat-triples", (4,), {"triple_score": "flat"}),
        ("three-rerolls", (4,), {"rolls": 4, "win_check": "own_turn_end"}),
    ],
)
def test_shipped_studies(name, players, rules):
    study = load_study(name)
    assert (study.name, study.players, study.games, study.rules) == (name, players, 1_000_000, Rules(**rules))
    assert study.description
    assert [strategy.name for strategy in study.strategies] == ["balanced"]


def test_the_default_study_is_base_and_survives_json():
    study = load_study(None)
    assert study == load_study("base") == Study.model_validate_json(study.model_dump_json())


def test_options_override_sets_which_override_the_file(write):
    path = write("games = 5\nseed = 7\nbranchings = 9\n[rules]\nrolls = 4\ndice = 5")
    study = made_up.study_for(
        CARDS, str(path), games="30", sets=["games=20", "seed=8", "rules.dice=3", "rules.dice = 7"]
    )
    assert (study.name, study.games, study.seed, study.branchings) == ("mine", 30, 8, 9)
    assert (study.rules.rolls, study.rules.dice) == (4, 7)


@pytest.mark.parametrize(
    ("text", "sets", "precision"),
    [
        ("precision = 0.01", ["branchings=50"], None),
        ("branchings = 50", ["precision=0.01"], 0.01),
        ("precision = 0.01\nbranchings = 50", [], 0.01),
        ("precision = 0.02", ["branchings=50", "precision=0.01"], 0.01),
    ],
)
def test_an_option_sizes_a_card_study_however_the_file_does(write, text, sets, precision):
    study = made_up.study_for(CARDS, str(write(text)), sets=sets)
    assert (study.branchings, study.precision) == (50, precision)


@pytest.mark.parametrize(
    ("text", "sizes"), [("4", (4,)), ("4, 2", (2, 4)), ("2-6", (2, 3, 4, 5, 6)), ("2,4-5", (2, 4, 5)), ("3,3", (3,))]
)
def test_players(text, sizes):
    assert load_study(None, players=text).players == sizes
    assert load_study(None, sets=[f"players={text}"]).players == sizes


@pytest.mark.parametrize(
    ("setting", "key", "value"),
    [
        ("triple_score=flat", "triple_score", "flat"),
        ('triple_score="flat"', "triple_score", "flat"),
        ("bay=false", "bay", False),
        ("start_energy=2", "start_energy", (2, 2, 2, 2, 2, 2)),
        ("start_energy=[0, 1]", "start_energy", (0, 1, 0, 0, 0, 0)),
        ("start_points=0,1,2", "start_points", (0, 1, 2, 0, 0, 0)),
        ('faces=[1, "1", "smash"]', "faces", (Face.ONE, Face.ONE, Face.SMASH)),
        ("faces=3,heart", "faces", (Face.THREE, Face.HEART)),
    ],
)
def test_set_takes_toml_or_a_bare_word(setting, key, value):
    assert getattr(load_study(None, sets=[f"rules.{setting}"]).rules, key) == value


def test_paths_start_from_the_file_or_from_the_working_folder(write, tmp_path, monkeypatch):
    write('bot = "random"', "sub dir/é.toml")
    write('bot = "careful"', "é.toml")
    write('[cards.x]\ncost = 1\nkind = "keep"\neffects = []', "sub dir/deck.toml")
    write('strategies = ["é.toml"]\ndeck = "deck.toml"', "sub dir/study.toml")
    monkeypatch.chdir(tmp_path)
    study = load_study("sub dir/study.toml")
    assert (study.strategies[0].name, study.strategies[0].bot) == ("é", "random")
    assert [card.id for card in study.cards] == ["x"]
    assert load_study("sub dir/study.toml", strategies="é.toml").strategies[0].bot == "careful"
    assert load_study("sub dir/study.toml", sets=["strategies=é.toml"]).strategies[0].bot == "careful"


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
    ],
)
def test_files_as_windows_saves_them(write, mark, encoding):
    study = load_study(str(write(mark + 'description = "café"\r\ngames = 12\r\n'.encode(encoding))))
    assert (study.description, study.games) == ("café", 12)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('games = "many"', ["games", "whole number"]),
        ("games = true", ["games", "not true"]),
        ("games = 2.5", ["games", "not 2.5"]),
        ("games = 0", ["games", "from 1 to"]),
        ("games = inf", ["games"]),
        ("players = 7", ["players", "from 2 to 6"]),
        ("players = []", ["players"]),
        ("strategies = []", ["strategies"]),
        ('strategies = ["ballanced"]', ["strategies", 'Did you mean "balanced"']),
        ('seating = "rotated"', ["seating", 'Did you mean "rotate"']),
        ('deck = "gone.toml"', ["deck", "no file"]),
        ("rolls = 4", ["rolls", 'Did you mean "rules.rolls"']),
        ('deck = "non"', ["deck", 'Did you mean "none"']),
        ("rules = 3", ["rules", "a table"]),
        ("rules.roll = 4", ["rules.roll:", 'Did you mean "rolls"']),
        ("rules.dice = 13", ["rules.dice", "from 1 to 12"]),
        ("rules.bay = 1", ["rules.bay", "true or false"]),
        ("rules.faces = []", ["rules.faces"]),
        ('rules.faces = ["hart"]', ["rules.faces", 'Did you mean "heart"']),
        ("rules.start_energy = [0, 0, 0, 0, 0, 0, 0]", ["rules.start_energy", "up to 6"]),
        ("rules.start_points = 20", ["rules.start_points", "below points_to_win"]),
        ("games = 3\nseed = = 4", ["line 2"]),
        ("games = 3\nplayers = [2,", ["at end of document"]),
        ("games = " + "[" * 5000, ["not valid TOML"]),
        (b'games = 3\ndescription = "caf\xe9"', ["line 2", "UTF-8"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_place(write, refusal, text, words):
    path = write(text)
    message = refusal(load_study, str(path))
    assert message.startswith(f"{path}: ")
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({"games": "-1"}, "--games: must be"),
        ({"games": 0}, "--games: must be"),
        ({"players": "7"}, "--players: must be"),
        ({"players": "6-2"}, "--players: must be"),
        ({"seed": 2**63}, "--seed: must be"),
        ({"strategies": "careful,"}, "--strategies: each item"),
        ({"strategies": "nobody"}, "--strategies: unknown strategy"),
        ({"sets": ["rules.rolls"]}, "--set: must be KEY=VALUE"),
        ({"sets": ["rules.rolls=many"]}, "--set rules.rolls: must be"),
        ({"sets": ["rules.faces=[heart]"]}, "--set rules.faces: [heart] is not a TOML value"),
        ({"sets": ["cards.extra_hed.cost=3"]}, "--set cards.extra_hed: the deck has no card"),
    ],
)
def test_a_bad_option_is_refused_by_name(refusal, options, start):
    assert refusal(load_study, None, **options).startswith(start)


def test_a_missing_study_suggests_a_near_one(write, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert 'Did you mean "duel"' in refusal(load_study, "dual")
    write("")
    assert 'mine.toml"?' in refusal(load_study, "mine")
    assert "is a folder" in refusal(load_study, str(tmp_path))


def test_yardsticks_and_repeats():
    strategies = load_study(None, strategies="random, berserker,careful,careful,careful").strategies
    assert [each.bot for each in strategies] == ["random", "berserker", "careful", "careful", "careful"]


def test_a_strategy_file_gets_every_weight(write):
    path = write('name = "[bold]<b>"\npoints = 2')
    (strategy,) = load_study(None, strategies=str(path)).strategies
    assert (strategy.name, strategy.bot, strategy.weights["points"]) == ("[bold]<b>", "heuristic", 2)
    assert strategy.weights.keys() == Weights.model_fields.keys()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pointz = 1", 'Did you mean "points"'),
        ("points = true", "points: must be a number"),
        ("points = -1", "points: must be a number from 0 to"),
        ("points = nan", "points: must be"),
        ('bot = "careful"\npoints = 1', "has no weights"),
        ('name = ""', "name: must be"),
        ('name = "careful"', 'both are named "careful"'),
    ],
)
def test_bad_strategies(write, refusal, text, words):
    assert words in refusal(load_study, None, strategies=f"careful,{write(text)}")


KEYS = ["games", "players", "strategies", "deck", "rules", "rules.faces", "rules.start_energy", "cards", "cards.tank"]
KEYS += [f"cards.tank.{key}" for key in ("aliases", "effects", "effects.0", "effects.0.when", "effects.0.do", "name")]
VALUES = ["[]", "{}", "[[]]", "[{}]", "[1]", "true", "nan", "1e400", "1979-05-27", "07:32:00", '""', "{a = 1}", "~x"]


@settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(st.tuples(st.sampled_from(KEYS), st.sampled_from(VALUES) | st.text(max_size=8)), max_size=2))
def test_nonsense_is_refused_and_never_crashes(pairs):
    try:
        load_study(None, sets=[f"{key}={value}" for key, value in pairs])
    except BadInput as error:
        assert str(error).startswith("--set")


def test_reading_files_loads_no_heavy_library():
    code = (
        "import sys, kotsim.tools.scenario.file, kotsim.tools.catalogue;"
        "print(sorted({'numba', 'numpy', 'polars', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_an_option_can_name_a_card_with_a_comma_or_an_equals_sign(tmp_path):
    cards = "".join(f'[cards."{name}"]\ncost = 1\nkind = "keep"\neffects = []\n' for name in ("E=mc2", "Hit, Run"))
    (tmp_path / "odd.toml").write_text(cards)
    study = made_up.study_for(CARDS, str(tmp_path / "odd.toml"), sets=['cards."E=mc2".cost=3'], measure="Hit, Run,jets")
    by_name = {card.name: card for card in study.cards}
    assert by_name["E=mc2"].cost == 3 and study.measure == (by_name["Hit, Run"].id, "jets")
