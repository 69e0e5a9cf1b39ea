"""The file that holds an expert's network: JSON, with the rules that it was trained for."""

import base64
import binascii
import struct
from math import isfinite
from pathlib import Path

from pydantic import ValidationError

from kotsim.study.files import read_text
from kotsim.study.messages import Where, listed
from kotsim.study.model import Network, Study

NETWORK_BYTES = 2 * 20 * 134 * 64
"""Of format 1: half-precision numbers, by block, row and lane."""


def read_network(path: Path, where: Where) -> Network:
    if not path.is_file():
        raise where.refuse(f"there is no file {path}. `kotsim train` writes one.")
    try:
        network = Network.model_validate_json(read_text(path))
        weights = base64.b64decode(network.weights, validate=True)
    except (ValidationError, binascii.Error):
        raise where.refuse(f"{path} is damaged, or is not a network that this release of kotsim reads.") from None
    if len(weights) != NETWORK_BYTES or not all(map(isfinite, struct.unpack(f"<{NETWORK_BYTES // 2}e", weights))):
        raise where.refuse(f"{path} is damaged: its weights are not {NETWORK_BYTES // 2:,} numbers.")
    return network


def training_warnings(study: Study) -> list[str]:
    """Say which strategies play rules that their networks were not trained for."""
    strategies = [strategy for each in study.with_inner_studies() for strategy in each.strategies]
    tables = [(strategy, study.rules) for strategy in strategies]
    for variant in study.variants:
        tables += [(strategy, variant.rules or study.rules) for strategy in variant.strategies or study.strategies]
    warnings = [
        f"{strategy.name} was trained with other values of {listed(keys, 'and')}, and may play these rules less "
        "well. `kotsim train` retrains it."
        for strategy, rules in tables
        if strategy.network and (keys := [key for key, value in rules if value != getattr(strategy.network.rules, key)])
    ]
    return list(dict.fromkeys(warnings))
