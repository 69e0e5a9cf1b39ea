"""A card study's options, and playing its rounds into a folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from kotsim.errors import BadInput
from kotsim.experiments.cards.evolutions.plan import EVOLUTIONS, measures_evolutions, with_games
from kotsim.experiments.cards.scope import (
    CARD_STUDY_KEYS,
    USUAL_PRECISION,
    CardTask,
    card_keys,
    check_card_study,
    trunk_limit,
    usual_branchings,
)
from kotsim.experiments.experiment import GAMES_OPTION, Experiment, Plan, RunRequest
from kotsim.runner.plan import Arm, Job
from kotsim.runner.pool import available_cores
from kotsim.runner.progress import Progress
from kotsim.runner.run import StoreOptions
from kotsim.store.folder import claim_folder, locked
from kotsim.store.layout import BRANCHES, OFFERS, tables_of
from kotsim.store.manifest import Manifest, stored_manifest
from kotsim.study.bounds import Key, game_keys
from kotsim.study.layers import CARD_NAMES, GAMES, MARGIN, MEASURER, PRECISION, Layer, is_given, with_default
from kotsim.study.load import Override, study_of
from kotsim.study.model import Study
from kotsim.study.players import played_by
from kotsim.study.request import Option

if TYPE_CHECKING:
    import polars as pl

    from kotsim.store.parts import StoredRun


class SizedRequest(RunRequest):
    """The options that size a card study."""

    games: Annotated[int | None, GAMES, replace(GAMES_OPTION, key="trunk_games")] = None
    branchings: Annotated[
        int | None,
        GAMES,
        Option("--branchings", "N", "For each card and table size. Default without expert: 40,000.", "branchings"),
    ] = None
    precision: Annotated[
        float | None,
        PRECISION,
        Option(
            "--precision",
            "P",
            f"Instead, how well to know each effect. Default with expert: {USUAL_PRECISION:.0%}.",
            "precision",
        ),
    ] = None

    def overrides(self) -> list[Override]:
        if self.branchings and self.precision and self._by_flags:  # In Python, the precision counts.
            raise BadInput("--branchings and --precision both size the study. Give one of them.")
        return super().overrides()


class CardsRequest(SizedRequest):
    """Measure what each card causes: branch games at an offer, buy in one branch and pass in the other.

    Each card gets its gain for a buyer who picks the moment, and so a role: dead, sound or dominant. It also gets the
    effect of buying it at the first chance, a fair price and a verdict. The players are expert, unless --strategies or
    the study names others. Here --games is the most trunk games to play, past which a card is too rarely affordable.
    With a roster it measures the evolutions instead, unless --card names power cards.

    \b
    Examples:
      kotsim cards --branchings 5000
      kotsim cards duel --precision 0.5%
      kotsim cards power-up --players 4
      kotsim cards my-study.toml --card my_card --strategies balanced,racer
    """

    cards: Annotated[
        tuple[str, ...] | None,
        CARD_NAMES,
        Option("--card", "ID", "Measure only this card. Repeatable.", "measure", join=",".join),
    ] = None
    margin: Annotated[
        float | None, MARGIN, Option("--margin", "M", "The effect within which a card is fair. Default: 2%.", "margin")
    ] = None


class Cards(Experiment):
    name = "cards"
    request = CardsRequest
    identity_keys = ("precision", "measure")
    has_own_defaults = True
    checked_as = "run"  # Its trunk games are ordinary ones.

    def study(self, request: CardsRequest) -> Study:
        return check_card_study(as_card_study(self.layers(request)))

    def plan(self, request: RunRequest) -> Plan:
        """A folder that holds the study as `run` would seat it goes on so. That was the default of release 0.1.0."""
        if measures_evolutions(study := as_card_study(self.layers(request))):
            folder = EVOLUTIONS.folder_for(request, study, lambda each: as_card_study(self.layers(each)))
            return Plan(EVOLUTIONS, request, with_games(study), folder)
        plan, as_run = super().plan(request), super().study(request)
        folder = self.folder_for(request, as_run, super().study)
        stored = stored_manifest(folder)
        if not stored or stored.identity != self.identity(as_run) or as_run.has_expert:
            return plan
        if as_run.strategies == plan.study.strategies:
            return replace(plan, folder=folder)
        note = (
            f"{folder} holds this study at tables of {played_by(as_run.strategies)}, and it goes on with them. "
            f"To measure with {MEASURER}, choose another --out, or pass --overwrite."
        )
        return plan if request.overwrite else Plan(self, request, as_run, folder, note)

    def own_keys(self, study: Study) -> tuple[str, ...]:
        """With `expert`, a finer precision extends a study, as more branchings do."""
        return ("measure",) if study.has_expert else self.identity_keys

    def store(self, study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
        """A finished study never shrinks."""
        arms = self.arms(check_card_study(study))
        with locked(out):
            stored = claim_folder(out, self.identity(study), overwrite=options.get("overwrite", False))

            from kotsim.experiments.cards.rounds import CardRounds

            progress = options.get("progress") or Progress()
            if stored and stored.finished:
                study = _no_smaller(study, stored.study, progress)
            if stored and OFFERS not in stored.tables:
                progress.note("The stored study has no gains. Its games are played again, to measure those too.")
            tables, identity = (*tables_of(study), BRANCHES, OFFERS), self.identity(study)
            begun = Manifest.of_today(
                command=self.name, identity=identity, tables=tables, series=(), study=study, finished=False
            )
            rounds = CardRounds(begun, arms, out, options.get("job") or BRANCHING, progress, fresh=not stored)
            return rounds.play(options.get("workers") or available_cores(), options.get("pool"))

    def keys_read(self, study: Study) -> tuple[str, ...]:
        return "seating", *CARD_STUDY_KEYS

    def figures(self, manifest: Manifest) -> list[Key]:
        return game_keys(manifest.study) + card_keys(manifest.study)


def as_card_study(layers: Sequence[Layer]) -> Study:
    """Return a study with a card study's defaults for its strategies and its size."""
    study = study_of(with_default(layers, strategies=[MEASURER]))
    if study.has_expert and not is_given("branchings", layers):
        return study.model_copy(update={"precision": study.precision or USUAL_PRECISION})
    return study


def _no_smaller(study: Study, stored: Study, progress: Progress) -> Study:
    players = study.players[0]
    if (stored.precision or study.precision) and usual_branchings(stored, players) > usual_branchings(study, players):
        progress.note("The stored study is larger than the one asked for. All of it is kept and reported.")
        study = study.model_copy(update={"branchings": stored.branchings, "precision": stored.precision})
    elif stored.branchings > study.branchings and not study.precision:
        progress.note(
            f"The stored study has {stored.branchings:,} branchings for each card, more than the "
            f"{study.branchings:,} asked for. All are kept and reported."
        )
        study = study.model_copy(update={"branchings": stored.branchings})
    if trunk_limit(stored) > trunk_limit(study):
        study = study.model_copy(update={"trunk_games": trunk_limit(stored)})
    return study


def _compile(arms: Sequence[Arm], announce: Callable[[], None]) -> None:
    from kotsim.experiments.cards.branching import branch_trunk
    from kotsim.runner.match import compile_engine
    from kotsim.runner.walk import walk_batch

    compile_engine(arms, announce, also=[walk_batch, branch_trunk])


def _play(task: CardTask) -> "dict[str, pl.DataFrame]":
    from kotsim.experiments.cards.branches import play_branches

    return play_branches(task)


def _join(task: CardTask, pieces: "list[dict[str, pl.DataFrame]]") -> "dict[str, pl.DataFrame]":
    from kotsim.experiments.cards.pieces import joined

    return joined(task, pieces)


def _fit(arms: Sequence[Arm], part_games: int) -> int:
    from kotsim.runner.games import refuse_endless

    for arm in arms:
        refuse_endless(arm, part_games)
    return part_games


def _pace(arm: Arm) -> float:
    from kotsim.runner.games import pace_of

    return pace_of(arm)


BRANCHING = Job(_compile, _play, _fit, _join, _pace)
PART_TRUNKS = 500
"""For an experiment that plays each trunk a dozen times over, or more."""
CARDS = Cards()
