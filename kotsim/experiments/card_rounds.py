"""The rounds of a card study. Each is planned from those before, and a stored shard of the same plan is reused."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from kotsim.analysis.branch_sums import BranchSums, Sums
from kotsim.analysis.price_curves import half_width
from kotsim.experiments import card_plan
from kotsim.runner.execute import play_parts
from kotsim.runner.jobs import Job
from kotsim.runner.pool import Pool, local_pool
from kotsim.runner.progress import Progress
from kotsim.runner.shard import Arm, Shard, Trial
from kotsim.store.folder import remove_leftovers, remove_report, remove_run
from kotsim.store.identity import run_identity
from kotsim.store.manifest import Manifest, PlannedShard, Series, write_manifest
from kotsim.store.parts import Part, StoredRun, expected_parts, is_stored
from kotsim.store.tables import BRANCHES, TABLES
from kotsim.study.card_scope import measured_cards, quota
from kotsim.study.model import Study

_PERCENT = 100
_PLAN_DIGITS = 16
"""Stored parts are stamped with this much of their plan's digest."""


class CardRounds:
    def __init__(
        self, study: Study, arms: Sequence[Arm], folder: Path, job: Job, progress: Progress, *, fresh: bool
    ) -> None:
        self._study, self._arms, self._folder, self._job, self._progress = study, arms, folder, job, progress
        self._fresh, self._has_begun = fresh, False
        identity, tables = run_identity(study, "cards"), (*TABLES, BRANCHES)
        self._unfinished = Manifest(
            command="cards", identity=identity, tables=tables, series=(), study=study, finished=False
        )

    def play(self, workers: int, pool: Pool | None = None) -> StoredRun:
        if self._fresh:
            self._begin()
        total = _PERCENT * len(measured_cards(self._study)) * len(self._arms)
        with nullcontext(pool) if pool else local_pool(workers) as pool, self._progress.measuring(total) as advance:
            series = tuple(self._play_arm(arm, pool, advance) for arm in self._arms)
        manifest = self._unfinished.model_copy(update={"series": series, "finished": True})
        parts = expected_parts(manifest)
        remove_leftovers(self._folder, {part.name for part in parts})
        write_manifest(self._folder, manifest)
        return StoredRun(self._folder, manifest, tuple(parts))

    def _begin(self) -> None:
        """Compiling comes first, so that a stored run is still there if the new one cannot start."""
        self._job.prepare(self._arms, self._progress.compiling)
        (remove_run if self._fresh else remove_report)(self._folder)
        write_manifest(self._folder, self._unfinished)
        self._has_begun = True

    def _play_arm(self, arm: Arm, pool: Pool, advance: Callable[[int], object]) -> Series:
        study, reader = self._study, StoredRun(self._folder, self._unfinished, ())
        sums, played, shown = BranchSums(quota(study)), [], 0
        for bounds in card_plan.rounds(study):
            trials = card_plan.trials(study, sums)
            if not trials:
                break
            tasks = [self._task(arm, first, games, trials) for first, games in bounds]
            missing = [task for task in tasks if not is_stored(self._folder, self._unfinished, task[0])]
            if missing and not self._has_begun:
                self._begin()
            play_parts(self._folder, missing, self._job, pool, lambda games: None)
            for part, _ in tasks:
                sums.add(reader.read(part, BRANCHES))
                played.append(PlannedShard(first=part.first, games=part.games, plan=part.plan))
            done = max(shown, self._share_done(sums))
            advance(done - shown)
            shown = done
        advance(_PERCENT * len(measured_cards(study)) - shown)
        games = sum(shard.games for shard in played)
        return Series(arm=arm.number, players=arm.players, games=games, shard_games=games, shards=tuple(played))

    def _task(self, arm: Arm, first: int, games: int, trials: list[Trial]) -> tuple[Part, Shard]:
        within = tuple(replace(trial, wanted=min(trial.wanted, games)) for trial in trials)
        plan = [(trial.card, trial.gift, trial.wanted, trial.prices) for trial in within]
        digest = hashlib.sha256(repr(plan).encode()).hexdigest()[:_PLAN_DIGITS]
        part = Part(self._unfinished.identity, arm.number, arm.players, first, games, digest)
        return part, Shard(arm, first, games, within)

    def _share_done(self, sums: BranchSums) -> int:
        """Add up, over the cards, the percentage of each that is measured."""
        study, total = self._study, 0.0
        for card in measured_cards(study):
            printed = sums.by_price((card.id, None)).get(card.cost, Sums())
            if study.precision and printed.branchings:
                total += min(1.0, (study.precision / half_width(printed)) ** 2)
            else:
                total += printed.branchings / study.branchings
        return int(_PERCENT * total)
