"""What makes two runs the same run, whatever their length."""

import hashlib
import json
from typing import Any

from kotsim.study.model import STRATEGY_PROSE, Study
from kotsim.versions import BOTS_VERSION, RULES_VERSION

# Sizes and prose cannot change a game, so mending a comment or a card's name keeps what is stored.
_NO_PART_OF_IDENTITY: dict[str, Any] = {
    "games": True,
    "branchings": True,
    "trunk_games": True,
    "margin": True,
    "card_values": True,
    "ladder": True,
    "ladder_games": True,
    "expect": True,
    "name": True,
    "description": True,
    "deck_text": True,
    "strategies": {"__all__": STRATEGY_PROSE},
    "cards": {"__all__": {"name", "aliases", "text"}},
}
_NO_PART_OF_IDENTITY["variants"] = {"__all__": _NO_PART_OF_IDENTITY | {"changes": True}}


def run_identity(study: Study, command: str = "run") -> str:
    """Return a hash of everything that decides the rows of game *g*."""
    versions = {"rules_version": RULES_VERSION, "bots_version": BOTS_VERSION}
    return _hashed({"command": command, **versions, "study": _settings(study, command)})


def settings_digest(study: Study, command: str) -> str:
    """Return a hash of the study's share of the identity, which is the same in every release."""
    return _hashed(_settings(study, command))


def _settings(study: Study, command: str) -> dict[str, Any]:
    left_out = _NO_PART_OF_IDENTITY | ({} if command == "cards" else {"precision": True, "measure": True})
    # Without defaults, so that a release can add a key and still extend the runs of earlier ones.
    return study.model_dump(mode="json", exclude=left_out, exclude_defaults=True)


def _hashed(inputs: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
