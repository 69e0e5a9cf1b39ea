"""The home-made cards of tests/scenarios/examples, in the hands of `balanced`."""

import json
import re
import tomllib
from pathlib import Path

import pytest
import tomlkit
from command_line import kotsim

from kotsim.engine import setup as game_setup
from kotsim.engine.hands import faces_in
from kotsim.study.load import load_study
from kotsim.tools.scenario.verdict import Status, judge
from kotsim.vocabulary import Face

ROOT = Path(__file__).parents[3]
EXAMPLES = sorted((ROOT / "tests/scenarios/examples").glob("*.toml"))
CARDS = {path.stem: tomllib.loads(path.read_text())["cards"][path.stem] for path in EXAMPLES}
IDEAS = tomlkit.dumps({"cards": CARDS})
CITY = 'place="city"'


def run(folder, study, *options):
    (folder / "study.toml").write_text(study)
    arguments = ["run", str(folder / "study.toml"), "--workers", "1", "--out", str(folder / "out"), "--overwrite"]
    return json.loads(kotsim([*arguments, "--json", *options]).stdout)


@pytest.mark.parametrize("card", CARDS)
def test_it_buys_an_example_when_cheap_and_less_when_dear(tmp_path, card):
    def taken(cost):
        sets = ["--set", f"cards.{card}.cost={cost}", "--set", "rules.start_energy=12"]
        rows = run(tmp_path, IDEAS, "--games", "3000", "--no-report", *sets)["cards"]
        (row,) = (row for row in rows if row["card"] == card)
        return row["bought"] / row["affordable"]

    assert taken(1) > max(0.25, taken(12) + 0.2)


@pytest.mark.parametrize("cards", [["big_heart"], []])
def test_it_rolls_for_a_fourth_heart_that_wins(turn, cards):
    """At full health, hearts are useless without the card. A rethrow gives only one, so it must keep its three."""
    table = turn("HHH123", f"points=17, cards={cards}", CITY, extra=IDEAS, rerolls="H12123")
    assert (faces_in(table.dice).count(Face.HEART) >= 4) == bool(cards)


def test_it_rolls_four_hearts_more_often_when_they_score(tmp_path):
    """Healing 1 more after four hearts is worth next to nothing, so that card shows how often they come anyway."""

    def uses_per_purchase(*sets):
        rows = run(tmp_path, IDEAS, "--games", "40000", "--no-report", "--set", "cards.big_heart.cost=0", *sets)[
            "cards"
        ]
        (row,) = (row for row in rows if row["card"] == "big_heart")
        return row["used"] / row["bought"]

    idle = ["--set", "cards.big_heart.effects.0.do=heal", "--set", "cards.big_heart.amount=1"]
    # With some 4,000 purchases a side, 0.05 is about three standard errors of the gap.
    assert uses_per_purchase() - uses_per_purchase(*idle) > 0.05


@pytest.mark.parametrize(("cards", "rivals_health"), [(["thorns"], 6), ([], 1)])
def test_it_shies_from_a_retaliation_that_would_kill_it(turn, cards, rivals_health):
    table = turn("SSSSS1", "health=1", f"{CITY}, health=6, cards={cards}", extra=IDEAS)
    assert (table.monsters[0].health, table.monsters[1].health) == (1, rivals_health)


@pytest.mark.parametrize(
    ("mine", "theirs", "buys"), [(0, 15, True), (3, 18, True), (15, 0, False), (18, 3, False), (0, 0, False)]
)
def test_it_buys_a_loss_for_all_only_when_that_helps(turn, mine, theirs, buys):
    extra = f"{IDEAS}[rules]\nrolls = 1\n"
    table = turn("112233", f"points={mine}, energy=3", f"{CITY}, points={theirs}", market=["recession"], extra=extra)
    after = (table.monsters[0].points, table.monsters[1].points)
    assert after == ((mine - min(mine, 3), theirs - 3) if buys else (mine, theirs))
    assert buys or table.monsters[0].energy in (1, 3)  # it may sweep


def test_renamed_cards_are_played_alike(tmp_path, monkeypatch):
    """Every card gets a new id and name, in the opposite order, and keeps its place in the shuffles."""
    ids = {card.id: f"c{99 - index}" for index, card in enumerate(load_study(None).cards)}
    deck = re.sub(r"(?m)^(name|aliases|text) = .*$", "", (ROOT / "configs/decks/base.toml").read_text())
    (tmp_path / "deck.toml").write_text(re.sub(r"\[cards\.(\w+)\]", lambda found: f"[cards.{ids[found[1]]}]", deck))
    printed = run(tmp_path, "games = 3000", "--no-report")
    key, old = game_setup.card_key, {new: card for card, new in ids.items()}
    monkeypatch.setattr(game_setup, "card_key", lambda text: key(re.sub(r"^c\d+", lambda found: old[found[0]], text)))
    renamed = run(tmp_path, 'games = 3000\ndeck = "deck.toml"', "--no-report")
    assert renamed["seats"] == printed["seats"]
    uses = {ids[row["card"]]: (row["bought"], row["used"]) for row in printed["cards"]}
    assert {row["card"]: (row["bought"], row["used"]) for row in renamed["cards"]} == uses


ECHO = """[cards.loop]
copies = 2
cost = 3
kind = "keep"
effects = [{ on = "wounded", do = "heal" }, { on = "wounded", do = "hit", target = "attacker" }]
[rules]
start_energy = 3
"""
FREE_CARD = """[cards.loop]
copies = 4
cost = 0
kind = "discard"
effects = [{ do = "gain_energy", amount = 3 }]
"""


@pytest.mark.parametrize("cards", [ECHO, FREE_CARD], ids=["echo", "free_card"])
def test_an_endless_loop_ends_and_the_report_counts_it(tmp_path, cards):
    summary = run(tmp_path, f'deck = "none"\ngames = 20\nplayers = 2\n{cards}')
    cut = summary["tables"][0]["loops_cut"]
    assert cut >= 20
    assert f"was cut short {cut:,} times" in (tmp_path / "out/report.html").read_text()


def test_a_buying_step_stops_after_200_moves(tmp_path):
    """The market refills with the same free card, so in one turn it is bought until the limit."""
    summary = run(tmp_path, f'deck = "none"\ngames = 5\n{FREE_CARD}[rules]\nturn_limit = 1', "--no-report")
    assert (summary["cards"][0]["bought"], summary["tables"][0]["loops_cut"]) == (5 * 200, 5)


def test_sweeps_that_pay_for_themselves_stop_after_200(tmp_path):
    def status(sweeps):
        path = tmp_path / "sweeps.toml"
        path.write_text(f"""
            monsters = [{{ name = "A", energy = 2, cards = ["refund"] }}, {{ name = "B", {CITY} }}]
            turns = [{{ dice = "1 1 2 2 3 3", choices = {["A sweep"] * sweeps} }}]
            cards.refund = {{ cost = 0, kind = "keep", effects = [{{ on = "sweep", do = "gain_energy", amount = 2 }}] }}
        """)
        return judge(path).status

    assert (status(200), status(201)) == (Status.PASSED, Status.REFUSED)
