import pytest
from playing import deciding, new_match, play

from kotsim.engine.hands import hand_of
from kotsim.engine.terms import Decision
from kotsim.errors import RunFailed
from kotsim.vocabulary import Face


@pytest.mark.parametrize(
    ("decision", "answer"),
    [
        (Decision.KEEP, hand_of([Face.ONE] * 9)),
        (Decision.KEEP, -1),
        (Decision.KEEP, 1 << 40),
        (Decision.YIELDS, 2),
        (Decision.YIELDS, -1),
        (Decision.SHOP, 500),
        (Decision.SHOP, -2),
        (Decision.USE, 1 << 32),
    ],
)
def test_an_illegal_choice_stops_the_run_and_is_named(decision, answer):
    match = new_match("careful,random", 3, "rules.start_energy=40")
    table, illegal = match.game.table, set()

    def decide(*addresses):
        if match.rows.games < 5:
            return match.bots[1].decisions[decision](*addresses)
        illegal.add((int(match.rows.games), int(table.turn)))
        return answer

    with deciding(match, decision, decide, strategy=1), pytest.raises(RunFailed) as failure:
        play(match, 200)
    ((index, turn),) = illegal
    assert table.turn == turn
    for named in ("strategy random", f"game {30_000_000_000 + index}, turn {turn},", f"`{decision.name.lower()}`"):
        assert named in str(failure.value)
