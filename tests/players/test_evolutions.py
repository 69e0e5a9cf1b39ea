"""The bots play evolutions well, and know of a rival's hand only its size."""

from pathlib import Path

import numpy as np
import pytest
from command_line import figures
from playing import deciding, new_match, watch

from kotsim.engine.terms import FORCED_MOMENTS, NONE, Decision, Event

AT_RANDOM = Path(__file__).parents[2] / "benchmarks" / "random_evolutions.py"


def public_record(strategy, pick):
    """Seat 0 keeps the first or the last of each draw, and never plays one. Return all that the others could see."""
    match = new_match(f"careful,{strategy}", 2, 'roster=["gigazaur", "the_king"]', "seating=fixed")
    table, seen, hands = match.game.table, [], set()
    names = table.dtype.names[table.dtype.names.index("players") :]

    def choose(*_):
        return NONE if table.moment not in FORCED_MOMENTS else pick % table.option_count

    def observe(event, *_):
        if event == Event.SETTLED:
            shown = np.array(table)
            shown["monsters"]["next_decision"][0] = 0  # It only feeds that seat's own random numbers.
            seen.append([shown[name].tobytes() for name in names])
            hands.add((len(seen), int(match.game.hidden.secrets.hands[0])))

    with deciding(match, Decision.USE, choose), deciding(match, Decision.SHOP, choose):
        watch(match, 12, observe)
    return seen, hands


@pytest.mark.parametrize("strategy", ["balanced", "expert"])
def test_a_secret_hand_changes_nothing_that_a_rival_sees_or_does(strategy):
    (seen, hands), (seen_again, other_hands) = public_record(strategy, 0), public_record(strategy, -1)
    assert len(hands - other_hands) > 100 and seen == seen_again


@pytest.mark.slow
@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.parametrize(("strategy", "games"), [("balanced", 20_000), ("expert", 4_000)])
def test_each_bot_beats_itself_with_evolutions_played_at_random(strategy, games):
    Path("chance.py").write_text(AT_RANDOM.read_text().replace('"balanced"', f'"{strategy}"'))
    rows = figures(f"run --set roster=all --players 2 --strategies {strategy},chance.py --games {games}")["strategies"]
    assert next(row for row in rows if row["strategy"] == strategy)["low"] > 0.52
