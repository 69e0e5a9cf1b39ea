"""Each candidate's gain in a survey. The buyer is the strategy itself, so only the offers it takes are branched."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from kotsim.analysis.frames import Columns, Frames, Row, estimate_columns
from kotsim.analysis.tallies import add_up_tallies
from kotsim.experiments.cards.gains import Gain, gains_in, note_reach, role
from kotsim.experiments.rebalance.survey.plan import SurveyStudy, listings
from kotsim.store.layout import OFFERS
from kotsim.store.parts import StoredRun
from kotsim.study.game import Card


@dataclass(frozen=True)
class Surveyed(Frames):
    candidates: pl.DataFrame


_COLUMNS: dict[str, Columns] = {
    "tables": {"games": int, "loops_cut": int},
    "candidates": {"card": str, "name": str, "cost": int, "text": str, **estimate_columns("gain"), "role": str},
}


def gains_of(run: StoredRun, players: int) -> dict[Card, Gain]:
    study = run.manifest.study.read_as(SurveyStudy)
    dealt, gains = listings(study), defaultdict[Card, Gain](Gain)
    for part in run.parts_at(players):
        offered, tallies = (
            dict(gains_in(run.read(part, OFFERS).with_columns(buys="chosen"))),
            add_up_tallies(run, [part]),
        )
        for card in dealt[part.arm].values():
            gains[card].add(offered.get(card.id, Gain()))
            note_reach(gains[card], tallies, card.id)
    return {card: gains[card] for card in study.candidates}


def analyse(run: StoredRun) -> Surveyed:
    study, sizes = run.manifest.study.read_as(SurveyStudy), dict[int, dict[str, list[Row]]]()
    for players in study.players:
        parts = run.parts_at(players)
        sizes[players] = {
            "tables": [(sum(part.games for part in parts), add_up_tallies(run, parts).loops_cut)],
            "candidates": [
                (card.id, card.name, card.cost, card.text, *gain.estimate(), role(gain, study, players))
                for card, gain in gains_of(run, players).items()
            ],
        }
    return Surveyed.of(_COLUMNS, sizes)
