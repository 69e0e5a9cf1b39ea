"""Each key of a strategy file changes play in the direction that its description says."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
from playing import deciding, new_match, play

from kotsim.engine.hands import faces_in
from kotsim.engine.terms import NONE, Decision, Move
from kotsim.native.records import address
from kotsim.players.heuristic.setup import new_bot_state
from kotsim.runner.games import play_task
from kotsim.runner.plan import Task
from kotsim.study.weights import Weights
from kotsim.vocabulary import Face, Place

MORE, LESS = 1, -1
MEEK = {"smashes": 0.2, "finishing": 0, "knockout": 0, "envy": 0, "tokyo": 0}


@dataclass
class Position:
    match: object
    table: object
    me: object

    @property
    def rivals(self):
        monsters = self.table.monsters[: self.table.players]
        return [each for each in monsters if each.seat != self.me.seat and each.place != Place.ELIMINATED]

    @property
    def targets(self):
        return [each for each in self.rivals if (each.place == Place.OUTSIDE) != (self.me.place == Place.OUTSIDE)]

    @property
    def attacker(self):
        return self.table.monsters[self.table.active]


@dataclass
class Case:
    """In the positions that `where` picks, the `high` value does more or less of a habit than the `low` one."""

    low: float
    high: float
    direction: int
    habit: tuple[Decision, Callable]
    where: Callable = lambda at: True
    players: int = 4
    others: dict = field(default_factory=dict)
    """Weights to set first, where the usual ones leave this one little to change."""


def keeps(*faces):
    return Decision.KEEP, lambda at, hand: sum(face in faces for face in faces_in(hand))


def picks(is_counted):
    return Decision.SHOP, lambda at, choice: choice != NONE and bool(is_counted(at, at.table.options[choice]))


NUMBERS, SMASHES = keeps(Face.ONE, Face.TWO, Face.THREE), keeps(Face.SMASH)
HEARTS, ENERGY = keeps(Face.HEART), keeps(Face.ENERGY)
YIELDS = Decision.YIELDS, lambda at, choice: bool(choice)
BUYS = picks(lambda at, option: option.move == Move.BUY)
BUYS_TO_KEEP = picks(lambda at, option: option.move == Move.BUY and at.match.cards[option.card].kind == "keep")
SWEEPS = picks(lambda at, option: option.move == Move.SWEEP)


def aims_at_the_weak(at):
    return any(target.health <= 3 for target in at.targets)


def could_take_tokyo(at):
    return at.me.place == Place.OUTSIDE and at.targets


CASES = {
    "points": Case(0.3, 4, MORE, NUMBERS),
    "sprint": Case(0, 12, MORE, NUMBERS, lambda at: at.me.points >= 10),
    "smashes": Case(0.2, 4, MORE, SMASHES),
    "crowd": Case(0.1, 4, MORE, SMASHES, lambda at: len(at.rivals) > 1),
    "finishing": Case(0, 15, MORE, SMASHES, aims_at_the_weak, others=MEEK),
    "knockout": Case(0, 40, MORE, SMASHES, lambda at: aims_at_the_weak(at) and len(at.rivals) > 1, others=MEEK),
    "winning": Case(0, 400, MORE, SMASHES, lambda at: aims_at_the_weak(at) and at.me.points < 12, 2, MEEK),
    "envy": Case(0, 15, MORE, SMASHES, lambda at: any(target.points >= 10 for target in at.targets)),
    "hearts": Case(0, 6, MORE, HEARTS, lambda at: at.me.health >= 7),
    "danger": Case(0, 30, MORE, HEARTS, lambda at: at.me.health <= 4),
    "danger_reach": Case(0.2, 0.9, MORE, HEARTS, lambda at: at.me.health >= 4),
    "energy": Case(0.2, 4, MORE, ENERGY),
    "tokyo": Case(-10, 10, MORE, SMASHES, could_take_tokyo),
    "tokyo_risk": Case(0, 5, LESS, SMASHES, could_take_tokyo),
    "yield_health": Case(2, 9, MORE, YIELDS),
    "yield_per_attacker": Case(0, 5, MORE, YIELDS),
    "yield_to_trap": Case(-10, 10, MORE, YIELDS, lambda at: at.attacker.health <= 4),
    "stay_to_win": Case(0, 30, LESS, YIELDS, lambda at: at.me.points >= 10),
    "stay_to_block": Case(0, 30, LESS, YIELDS, lambda at: at.attacker.points >= 10),
    "thrift": Case(0.2, 3, LESS, BUYS),
    "keep_cards": Case(0.2, 3, MORE, BUYS_TO_KEEP),
    "patience": Case(0, 8, LESS, BUYS),
    "sweep_reserve": Case(0, 30, LESS, SWEEPS),
    "sweep_below": Case(-5, 20, MORE, SWEEPS),
    "duel_points": Case(0.2, 4, MORE, NUMBERS, players=2),
    "duel_hearts": Case(0, 10, MORE, HEARTS, players=2),
    "duel_energy": Case(0.2, 6, MORE, ENERGY, players=2),
    "duel_yield": Case(-4, 4, MORE, YIELDS, players=2),
}


@pytest.mark.parametrize("key", Weights.model_fields)
def test_a_weight_moves_choices_its_way(key):
    """Both values are asked in the same positions, from games of `balanced`."""
    case = CASES[key]
    decision, measure = case.habit
    match = new_match("balanced", case.players, f"rules.start_energy={14 if decision == Decision.SHOP else 0}")
    arm, table, decide = match.arm, match.game.table, match.bots[0].decisions[decision]
    strategy = arm.strategies[0]
    weights = strategy.weights | case.others
    minds = [
        new_bot_state(strategy.model_copy(update={"weights": weights | {key: value}}), arm.rules, arm.cards)
        for value in (case.low, case.high)
    ]
    positions = {
        table.monsters[seat:].ctypes.data: Position(match, table, table.monsters[seat]) for seat in range(case.players)
    }
    shifts = Counter()

    def ask_both(table_address, me, bot_state):
        if case.where(at := positions[me]):
            low, high = (measure(at, decide(table_address, me, address(each))) for each in minds)
            shifts[(high > low) - (high < low)] += 1
        return decide(table_address, me, bot_state)

    with deciding(match, decision, ask_both):
        play(match, 600 if decision == Decision.YIELDS or case.players == 2 else 200)
    assert shifts[case.direction] >= 20 + 5 * shifts[-case.direction], shifts


@pytest.fixture
def match_of(tmp_path):
    def match_of(text, *sets):
        """Rich monsters that all play one strategy, and so get every way of buying."""
        (tmp_path / "mine.toml").write_text(text)
        return new_match(str(tmp_path / "mine.toml"), 4, "rules.start_energy=12", *sets)

    return match_of


def bought(match):
    return Counter(play_task(Task(match.arm, 0, 3000))["cards"]["card"])


def sweeps(match):
    total = 0
    for game in range(500):
        match.play(game, game + 1)
        total += sum(monster.stats.sweeps for monster in match.game.table.monsters[:4])
    return total


def test_a_card_that_it_never_buys_is_not_bought_by_any_route_even_to_win(match_of):
    cards = ["skyscraper", "extra_head", "gas_refinery"]
    routes = [f"cards.{card}.copies=6" for card in ("opportunist", "made_in_a_lab", "parasitic_tentacles")]
    sets = [*routes, "cards.skyscraper.amount=20"]
    keen = f"save_for = {cards}\nlikes.extra_head = 100\n"
    assert set(cards) <= set(bought(match_of(keen, *sets)))
    never = bought(match_of(f"{keen}never_buy = {cards}", *sets))
    assert not set(cards) & set(never)
    assert never == bought(match_of(f"never_buy = {cards}", *sets))  # so it does not save for them either


def test_never_buying_at_all_also_ends_sweeps(match_of):
    eager = "sweep_reserve = 0\nsweep_below = 50\n"
    assert sweeps(match_of(eager)) > 0
    assert sweeps(match_of(eager + 'never_buy = "all"')) == 0
    assert not bought(match_of('never_buy = "all"'))


def test_only_the_highest_reserve_stops_sweeps_that_deny_a_win(match_of):
    """The printed deck seldom offers a rival the win. This card does whenever the rival is the richer."""
    sets = ["cards.skyscraper.amount=20", "cards.skyscraper.cost=13", "cards.skyscraper.copies=6"]
    assert sweeps(match_of("sweep_reserve = 9_999", *sets)) > 20
    assert sweeps(match_of("sweep_reserve = 10_000", *sets)) == 0


def test_a_liked_card_is_bought_more(match_of):
    less, usual, more = (bought(match_of(f"likes.herbivore = {worth}"))["herbivore"] for worth in (-20, 0, 20))
    assert less < usual < more


def test_it_saves_for_a_card_and_then_buys_it(match_of):
    """The card is dear and does nothing. Nobody can win, or needs healing, in these short games."""
    sets = ['cards.dud={cost=14, kind="keep", copies=4, effects=[]}', "rules.turn_limit=24"]
    sets += ["rules.health=90", "rules.points_to_win=90", "cards.rapid_healing.copies=0"]
    match = match_of('save_for = ["dud"]', *sets)
    table, seen = match.game.table, Counter()

    def is_dud(card):
        return card != NONE and match.cards[card].id == "dud"

    def shop(*addresses):
        choice = match.bots[0].decisions[Decision.SHOP](*addresses)
        if any(map(is_dud, table.market[:3])):
            can_buy = any(is_dud(option.card) for option in table.options[: table.option_count])
            seen[can_buy, "passes" if choice == NONE else "buys it" if is_dud(table.options[choice].card) else "?"] += 1
        return choice

    with deciding(match, Decision.SHOP, shop):
        play(match, 300)
    assert set(seen) == {(False, "passes"), (True, "buys it")}
    assert "dud" not in bought(match_of("", *sets))
