import base64
import json
import warnings
from itertools import product

import numpy as np
import pytest
from playing import new_match, play
from typer.testing import CliRunner

from kotsim import run_study
from kotsim.cli import app
from kotsim.errors import BadInput
from kotsim.native.records import layout_of
from kotsim.players.expert import state
from kotsim.players.expert.setup import decoded
from kotsim.runner.games import play_columns, win_shares
from kotsim.solver.lattice import lattice
from kotsim.study.load import load_study
from kotsim.study.network import WIDTH


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def kotsim(arguments):
    return CliRunner().invoke(app, arguments)


def least_win_rate(strategy, others, players, games, *sets):
    """Return a strategy's win rate alone among others, less two standard errors."""
    match = new_match(",".join([strategy, *[others] * (players - 1)]), players, *sets)
    seatings = np.array(match.arm.seatings)
    wins = win_shares(play_columns(match, 0, games)["winners"], players)[seatings[np.arange(games) % players] == 0]
    return wins.mean() - 2 * wins.std() / np.sqrt(games)


@pytest.mark.parametrize(("players", "least"), [(2, 0.58), (4, 0.33)])
def test_it_beats_balanced(players, least):
    assert least_win_rate("expert", "balanced", players, 12_000) >= least


@pytest.mark.slow
def test_it_is_close_to_perfect_without_cards():
    assert least_win_rate("expert", "perfect", 2, 40_000, "deck=none") >= 0.47


def test_it_judges_a_home_made_card_by_its_effects():
    def card(name, action):
        return f'cards.{name}={{cost=2, kind="discard", copies=10, effects=[{{do="{action}", amount=4}}]}}'

    match = new_match("expert", 3, card("good", "gain_points"), card("bad", "lose_points"))
    play(match, 300)
    counts = {card.id: count for card, count in zip(match.cards, match.game.counts, strict=False) if count.seen}
    # `affordable` counts games, in each of which several copies may come up.
    assert counts["good"].bought > counts["good"].affordable > 150
    assert counts["bad"].bought == 0 and counts["bad"].affordable > 150


@pytest.mark.parametrize(
    "rules",
    [
        "dice=1,rolls=1",
        "dice=9,rolls=6,turn_limit=30",
        "health=100,points_to_win=200,turn_limit=60",
        "health=1,points_to_win=1,market_size=0",
        "market_size=12,start_energy=100,sweep_cost=0,enter_needs_smash=true",
    ],
)
@pytest.mark.parametrize("players", [2, 6])
def test_its_choices_are_legal_under_odd_rules(rules, players):
    match = new_match("expert", players, *(f"rules.{rule}" for rule in rules.split(",")))
    assert len(play_columns(match, 0, 15)["turns"]) == 15


def test_a_game_does_not_depend_on_those_before_it():
    whole, last = (play_columns(new_match("expert", 4), first, 40) for first in (0, 30))
    assert (whole["points"][-40:] == last["points"]).all() and (whole["turns"][-10:] == last["turns"]).all()


def test_its_sums_are_those_of_its_network_as_numpy_works_them_out():
    """After a game, its memory holds the last position that it judged."""
    match = new_match("expert", 3)
    play_columns(match, 0, 1)
    expert = match.bots[0].state
    rows = decoded(match.arm.strategies[0].network).reshape(-1, WIDTH)
    assert rows.nbytes == layout_of(state.Network).itemsize
    features = expert.features
    sums = features.values[: features.count] @ rows[features.rows[: features.count]]
    candidates = [expert.sums, *expert.after_attacks["sums"]]
    assert features.count >= 3 and any(np.allclose(each["lanes"], sums, atol=1e-4) for each in candidates)


def test_the_lattice_numbers_every_hand_once():
    hands = lattice(5)
    counts = [tuple(row) for row in hands.counts]
    assert set(counts) == {each for each in product(range(6), repeat=6) if sum(each) <= 5} and len(counts) == 462
    small = hands.counts.sum(axis=1) < 5
    assert (hands.counts[hands.more[small]] - hands.counts[small, None] == np.eye(6)).all()
    assert (hands.counts[:, None] - hands.counts[hands.fewer] == np.eye(6) * (hands.counts[:, None] > 0)).all()


def test_other_rules_get_a_warning():
    command = "run --strategies expert --games 2 --workers 1 --no-report"
    assert "trained with other values of rolls" in kotsim(f"{command} --set rules.rolls=4").stderr
    assert "Warning" not in kotsim(f"{command} --set cards.tank.cost=2").stderr


def test_a_caller_in_python_is_warned_too(tmp_path):
    options = {"strategies": ["expert"], "games": 2, "workers": 1}
    with pytest.warns(UserWarning, match="trained with other values of rolls"):
        run_study(settings={"rules.rolls": 4}, out=tmp_path / "other", **options)
    with warnings.catch_warnings(action="error"):
        assert run_study(out=tmp_path / "printed", **options)["tables"]["games"].to_list() == [2]


@pytest.mark.parametrize(
    ("weights", "message"),
    [(b"ab", "not 171,520 numbers"), (b"\xff" * 2 * 171_520, "not 171,520 numbers"), (None, "is damaged")],
    ids=["short", "not finite", "not JSON"],
)
def test_a_damaged_network_is_refused(tmp_path, weights, message):
    text = json.dumps({"rules": {}, "weights": base64.b64encode(weights).decode()}) if weights else "{"
    (tmp_path / "net.json").write_text(text)
    (tmp_path / "mine.toml").write_text('extends = "expert"\nnetwork = "net.json"')
    result = kotsim("run --strategies mine.toml")
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.slow
def test_training_is_reproducible_and_learns_other_rules(tmp_path):
    rules = ["rules.points_to_win=8", "rules.health=5"]
    for name, workers in (("a", 1), ("b", 2)):
        sets = " ".join(f"--set {rule}" for rule in rules)
        assert kotsim(f"train --rounds 4 {sets} --workers {workers} --out {name}.toml").exit_code == 0
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert load_study(None, strategies="a.toml").strategies[0].network.rules.health == 5
    assert least_win_rate("a.toml", "balanced", 2, 8000, *rules) > 0.5
    assert kotsim("train --out a.toml").exit_code == 2


def test_a_network_is_read_by_the_names_of_its_inputs(tmp_path):
    """Its rows may come in any order, and an input that it lacks counts for nothing."""
    (shipped,) = load_study(None, strategies="expert").strategies
    rows = np.frombuffer(base64.b64decode(shipped.network.weights), "<f2").reshape(20, 134, 64)
    sizes = shipped.network.inputs
    by_name = dict(zip(sizes, np.split(rows, np.cumsum(list(sizes.values()))[:-1], axis=1), strict=True))

    def games(named):
        weights = base64.b64encode(np.concatenate(list(named.values()), axis=1).tobytes()).decode()
        inputs = {name: block.shape[1] for name, block in named.items()}
        (tmp_path / "net.json").write_text(json.dumps({"rules": {}, "inputs": inputs, "weights": weights}))
        (tmp_path / "mine.toml").write_text('bot = "expert"\nnetwork = "net.json"')
        return play_columns(new_match(str(tmp_path / "mine.toml"), 3), 0, 40)["turns"].tolist()

    usual, without = games(by_name), games({name: block for name, block in by_name.items() if name != "income"})
    assert games(dict(reversed(by_name.items()))) == usual != without
    assert games(by_name | {"income": 0 * by_name["income"]}) == without
    with pytest.raises(BadInput, match='inputs that this release of kotsim lacks: "flight"'):
        games(by_name | {"flight": by_name["armor"]})
