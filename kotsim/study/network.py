"""The file that holds an expert's network: JSON, with its inputs by name and the rules that it was trained for."""

import base64
import binascii
import struct
from math import isfinite
from pathlib import Path

from pydantic import ValidationError

from kotsim.limits import MAX_PLAYERS, MIN_PLAYERS
from kotsim.messages import Where, listed, shown
from kotsim.study.files import read_text
from kotsim.study.players import Network
from kotsim.vocabulary import DEEDS, MECHANICS, Action, Quantity, Trigger, basic, word

HEALTHS, DISTANCES, ENERGIES = 16, 25, 13
POSITION_INPUTS = {
    **{"health": 2 * HEALTHS, "points": 2 * DISTANCES, "energy": ENERGIES},  # The first two: outside Tokyo, then in it.
    **dict.fromkeys(("no_market", "hoard", "poison", "shrink", "fewer_dice"), 1),
    **dict.fromkeys(("worth_for_sale", "points_for_sale", "hits_for_sale"), 1),
    **dict.fromkeys(("bargain", "unseen_worth", "unseen_points", "unseen_cards", "evolving", "hand", "output"), 1),
}
CARD_INPUTS = (
    "income",
    *(f"{prefix}{word(action)}" for action in basic(MECHANICS) for prefix in ("", "more_")),
    *(f"{word(action)}_{whom}" for action in basic(DEEDS) for whom in ("self", "others")),
    *(f"on_{word(trigger)}" for trigger in basic(Trigger)),
    *(f"{side}_{word(quantity)}" for quantity in basic(Quantity) for side in ("high", "low")),
)
"""What an owned card counts by. `players/expert/cards.py` works them out."""
EVOLUTION_INPUTS = (
    "evolved_income",
    *(f"evolved_{word(action)}" for action in Action),
    *(f"evolved_on_{word(trigger)}" for trigger in Trigger),
)
"""What an evolution counts by besides."""
POWER_UP_INPUTS = ("evolving", "hand", *EVOLUTION_INPUTS)
"""Without a roster they are all 0. With one, only they are trained."""
INPUTS = POSITION_INPUTS | dict.fromkeys((*CARD_INPUTS, *EVOLUTION_INPUTS), 1)
"""The rows of a block today. To a stored network that lacks an input, it is worth nothing."""
BLOCKS = sum(range(MIN_PLAYERS, MAX_PLAYERS + 1))
"""One for each number of living monsters and each place in their order of play."""
WIDTH = 64
"""Units in the hidden layer."""


def read_network(path: Path, where: Where) -> Network:
    if not path.is_file():
        raise where.refuse(f"there is no file {path}. `kotsim train` writes one.")
    try:
        network = Network.model_validate_json(read_text(path))
        weights = base64.b64decode(network.weights, validate=True)
    except (ValidationError, binascii.Error):
        raise where.refuse(f"{path} is damaged, or is not a network that this release of kotsim reads.") from None
    if unknown := [name for name, rows in network.inputs.items() if INPUTS.get(name) != rows]:
        raise where.refuse(
            f"{path} has inputs that this release of kotsim lacks: {listed(map(shown, unknown), 'and')}."
        )
    count = BLOCKS * sum(network.inputs.values()) * WIDTH
    if len(weights) != 2 * count or not all(map(isfinite, struct.unpack(f"<{count}e", weights))):
        raise where.refuse(f"{path} is damaged: its weights are not {count:,} numbers.")
    return network
