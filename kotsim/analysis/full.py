"""A run's estimates together with those of its card studies and ladder. docs/formats.md explains each column."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import polars as pl

from kotsim.analysis.card_frames import CardValues
from kotsim.analysis.card_values import analyse_cards
from kotsim.analysis.ladder import analyse_ladder
from kotsim.analysis.results import Results, analyse_run
from kotsim.store.inner_runs import open_card_studies, open_ladder
from kotsim.store.parts import StoredRun

_KEYS = {
    "tables": "card_studies",
    "cards": "card_values",
    "splits": "card_splits",
    "curves": "card_curves",
    "exchange": "card_exchange",
}
"""The name that each frame of a card study has here."""
_BESIDE_CARDS = {
    **{"effect": "effect", "effect_low": "low", "effect_high": "high", "effect_games": "games"},
    **{key: key for key in ("fair_price", "fair_price_low", "fair_price_high", "verdict")},
}
"""The columns that `cards` gains from the first card study, and their names there."""


@dataclass(frozen=True)
class FullResults(Results):
    """Those of a run that has card studies."""

    card_studies: pl.DataFrame
    card_values: pl.DataFrame
    card_splits: pl.DataFrame
    card_curves: pl.DataFrame
    card_exchange: pl.DataFrame
    card_agreement: pl.DataFrame

    @property
    def played_by(self) -> list[str]:
        """The names of the card studies, in the study's order."""
        return self.card_studies["played_by"].unique(maintain_order=True).to_list()

    def values(self, played_by: str | None = None) -> CardValues:
        """Return one card study's frames, by default those of the first at each table size."""
        studies = self.card_studies.filter(played_by=played_by) if played_by else self.card_studies
        return _first_values(self.frames(), studies)

    def plain(self) -> Results:
        """Return what the plain games alone give."""
        frames = {field.name: getattr(self, field.name) for field in fields(Results)}
        return replace(Results(**frames), cards=self.cards.drop(list(_BESIDE_CARDS)), ladder=None)


def _of_first(frame: pl.DataFrame, studies: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows of whichever of these card studies is the first at each table size."""
    first = studies.select("players", "played_by").unique("players", keep="first", maintain_order=True)
    rows = frame.join(first, on=first.columns, how="semi", maintain_order="left")
    return rows.drop("played_by").sort("players", maintain_order=True)


def _first_values(frames: Mapping[str, pl.DataFrame], studies: pl.DataFrame) -> CardValues:
    return CardValues(**{own: _of_first(frames[key], studies) for own, key in _KEYS.items()})


def analyse_full(run: StoredRun) -> Results:
    frames, ladder = _card_frames(run), open_ladder(run)
    results = _combined(analyse_run(run), frames) if frames else analyse_run(run)
    return replace(results, ladder=analyse_ladder(ladder).ladder) if ladder else results


def analyse_first_card_study(run: StoredRun) -> CardValues:
    """Return what `FullResults.values` would, without analysing the plain games or the ladder."""
    frames = _card_frames(run)
    return _first_values(frames, frames["card_studies"])


def _card_frames(run: StoredRun) -> dict[str, pl.DataFrame]:
    """Return the frames of all the run's card studies, stacked, or none if it has no card study."""
    studies = {name: analyse_cards(stored) for name, stored in open_card_studies(run).items()}

    def stacked(own: str) -> pl.DataFrame:
        return pl.concat(
            values.frames()[own].select("players", pl.lit(name).alias("played_by"), pl.exclude("players"))
            for name, values in studies.items()
        )

    return {key: stacked(own) for own, key in _KEYS.items()} if studies else {}


def _combined(results: Results, frames: dict[str, pl.DataFrame]) -> FullResults:
    measured = _of_first(frames["card_values"], frames["card_studies"]).select("players", "card", **_BESIDE_CARDS)
    cards = results.cards.join(measured, on=["players", "card"], how="left", maintain_order="left")
    return FullResults(**results.frames() | frames | {"cards": cards}, card_agreement=agreement(frames["card_values"]))


def agreement(card_values: pl.DataFrame) -> pl.DataFrame:
    """Tell for each card whether its verdict holds for all who play. An undecided one neither agrees nor differs."""
    verdict = pl.col("verdict").fill_null("undecided")
    differs = verdict.filter(verdict != "undecided").n_unique() > 1
    shared = pl.when(differs).then(pl.lit("depends")).when(verdict.n_unique() == 1).then(verdict.first())
    cards = card_values.group_by("players", "card", "name", maintain_order=True)
    return cards.agg(verdict=shared.otherwise(pl.lit("undecided")))
