"""The steps of `rebalance`. Each is a stored run whose study follows from those before, so none is played twice."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from kotsim.analysis.counts import count_games, seat_advantage
from kotsim.analysis.intervals import difference_of, mean, win_rate
from kotsim.experiments.cards.plan import BRANCHING
from kotsim.experiments.cards.rounds import usual_games
from kotsim.experiments.cards.scope import free_cards, measured_cards, usual_branchings
from kotsim.experiments.experiment import Experiment
from kotsim.experiments.inner import InnerRun
from kotsim.experiments.rebalance.pricing import Choice, Pricing
from kotsim.experiments.rebalance.seats import MOST_TRIALS, Start, Starts, Trial, level_seats
from kotsim.experiments.run.plan import RUN
from kotsim.experiments.survey.analysis import gains_of
from kotsim.experiments.survey.plan import SURVEY
from kotsim.runner.plan import run_arms, seed_for
from kotsim.runner.pool import available_cores, local_pool
from kotsim.runner.progress import Progress
from kotsim.runner.run import StoreOptions
from kotsim.store.folder import remove_run
from kotsim.store.manifest import Manifest, write_manifest
from kotsim.store.parts import StoredRun
from kotsim.study.model import Card, Proposal, Rules, Study, Variant, starts_at, starts_of
from kotsim.study.rules import START_KEYS, TABLE_SIZES
from kotsim.wording import counted, rough_time

AFTER = "after"
_ROUNDS = (0.4, 0.6, 0.7, 0.7, 0.9)
"""The purchases of a card that each survey branches at a table size, for each branching that a card study has."""
_FIRST_PURCHASES, _FEWEST_PURCHASES = 2.5, 1.25
"""By one seat in a game, of a deck of such cards: what the first survey expects, and the least that any does."""
_REWORDING = range(2, len(_ROUNDS) - 1)
"""The rounds that may first try other numbers: late enough to know that it is needed, and with one to follow."""
_LISTING_GAMES, _MOST_LISTINGS = 2_000, 128
"""Setting a table with another deck costs as much as 200 games."""
_REPEATS, _MOST_REPEATS = 1.5, 16
"""The edition so far is listed so many times as often as all other candidates together, up to so many times as one."""
_USUAL_PURCHASES, _SLOWER = 3.0, 2.5
"""For guessing the time. Games with cheaper cards are so many times slower."""
_SHORTER, _LENGTH_GAMES = 0.05, 0.15
"""Price cuts may be shown to take this share of the turns off a game. What the seats start with takes a little more."""
_TOO_SHORT = "It is left so, since more cuts would make the game too short."
_PARTS = 64


class Search:
    def __init__(self, study: Study, folder: Path, options: StoreOptions) -> None:
        self._study, self._folder, self.options = study, folder, options.copy()
        self._progress = options.get("progress") or Progress()
        self._pricings = {card.id: Pricing(study, card) for card in free_cards(study)}
        self._levels_seats = not study.measure
        self._seconds: list[float] = []
        """That each step should take."""
        self.part_games = max(ceil(study.games / _PARTS), 500)

    @contextmanager
    def begun(self, experiment: Experiment, *, is_fresh: bool) -> Iterator[Self]:
        """Hire the workers for all steps. Compiling comes first, so that a stored run is still there if it fails."""
        study, pool, workers = self._study, self.options.get("pool"), self.options.get("workers") or available_cores()
        BRANCHING.prepare(run_arms(study), self._progress.compiling)
        if is_fresh:
            remove_run(self._folder)
            fields: dict[str, Any] = {"command": experiment.name, "identity": experiment.identity(study)}
            write_manifest(self._folder, Manifest.of_today(study, tables=(), series=(), finished=False, **fields))
        self._estimate(pool.size if pool else min(workers, available_cores()))
        with nullcontext(pool) if pool else local_pool(workers) as self.options["pool"]:
            yield self

    def _estimate(self, workers: int) -> None:
        assert BRANCHING.pace
        study = self._study
        paces = {arm.players: BRANCHING.pace(arm) / workers for arm in run_arms(study)}
        part = len(self._pricings) / len(study.cards)
        pace, slower = sum(paces.values()), _SLOWER**part
        cost = (1 + _USUAL_PURCHASES * part) * slower
        self._seconds = [self._survey_games(share, _USUAL_PURCHASES) * cost * pace for share in _ROUNDS]
        self._seconds += [(MOST_TRIALS - 1) * self._seat_games * pace * slower] * self._levels_seats
        proof = sum((study.games + usual_games(study, size)) * each for size, each in paces.items())
        self._seconds.append(proof * (1 + slower))

    def announce(self, work: str, step: int = -1) -> None:
        step %= len(self._seconds)
        left = rough_time(sum(self._seconds[step:]))
        self._progress.note(f"Step {step + 1} of {len(self._seconds)}: {work}. Time left: {left}.")

    def find_edition(self) -> Study:
        """Return the study with what was found: its proposals, and the new edition as its variant."""
        study, choices, purchases = self._study, dict[str, Choice](), _FIRST_PURCHASES
        for number, share in enumerate(_ROUNDS):
            purchases = self._survey(number, self._survey_games(share, purchases), self._deck(choices))
            choices = self._keeping_length(self._choices())
        cards, rules = self._deck(choices), study.rules
        if self._levels_seats:
            self.announce("levelling the seats", len(_ROUNDS))
            rules = self._level_rules(cards)
        held = Choice(cards[0], (), "Held as it is.")
        proposals = [
            Proposal(card=card.id, sound_from=min(sound, default=None), sound_to=max(sound, default=None), note=note)
            for card in measured_cards(study)
            for _, sound, note, _ in [choices.get(card.id, held)]
        ]
        edition = Variant(name=AFTER, cards=cards, rules=rules)
        return study.model_copy(update={"proposals": tuple(proposals), "variants": (edition,)})

    def _deck(self, choices: dict[str, Choice]) -> tuple[Card, ...]:
        return tuple(choices[card.id].card if card.id in choices else card for card in self._study.cards)

    def _choices(self) -> dict[str, Choice]:
        choices = {card: pricing.choice() for card, pricing in self._pricings.items()}
        changed = [card for card, choice in choices.items() if choice.card != self._pricings[card].card]
        if (most := self._study.max_changes) is None:
            return choices
        reason = f"It is left so, to keep to {counted(most, 'change')}."
        beyond = sorted(changed, key=lambda card: -choices[card].benefit)[most:]
        return choices | {card: self._pricings[card].unchanged(reason) for card in beyond}

    def _keeping_length(self, choices: dict[str, Choice]) -> dict[str, Choice]:
        """Undo the price cuts that mend least for their size, until the game is not much shorter than it was."""
        depths = {card: self._pricings[card].card.cost - choice.card.cost for card, choice in choices.items()}
        cuts = sorted(
            (card for card in depths if depths[card] > 0), key=lambda card: -choices[card].benefit / depths[card]
        )

        def keeping(count: int) -> dict[str, Choice]:
            return choices | {card: self._pricings[card].unchanged(_TOO_SHORT) for card in cuts[count:]}

        def is_too_short(count: int) -> bool:
            return any(self._shortening(self._deck(keeping(count)), size) > _SHORTER for size in self._study.players)

        if not cuts or not is_too_short(len(cuts)):
            return choices
        return keeping(bisect_left(range(1, len(cuts)), True, key=is_too_short))

    def _shortening(self, cards: tuple[Card, ...], players: int) -> float:
        """Return the share of a game's turns that a deck is shown to take off."""
        games = ceil(self._study.games * _LENGTH_GAMES)
        runs = [self._trial("length", players, games, cards=each) for each in (self._study.cards, cards)]
        before, after = (mean(count_games(run, players).turns) for run in runs)
        return -(difference_of(after, before).high or 0) / (before.value or 1)

    def _trial(self, purpose: str, players: int, games: int, **changes: object) -> StoredRun:
        inner = InnerRun(RUN, self._step_study(purpose, players=(players,), games=games, **changes))
        return inner.store(self._folder, self.options | {"progress": None}, self.part_games)

    def _step_study(self, purpose: object, **changes: object) -> Study:
        """No step has the study's own seed, which is kept for judging the result."""
        own = {"seed": seed_for(self._study.seed, purpose), "card_values": (), "by_cards": False}
        return self._study.model_copy(update=own | changes)

    @property
    def _rarity(self) -> float:
        """The deck's cards for each copy of one that is priced."""
        return sum(card.copies for card in self._study.cards) / fmean(card.copies for card in free_cards(self._study))

    def _survey_games(self, share: float, purchases: float) -> int:
        study = self._study
        games = ceil(share * usual_branchings(study, players=4) * self._rarity / max(purchases, _FEWEST_PURCHASES))
        return min(games, study.trunk_games or games)

    def _survey(self, number: int, games: int, edition: tuple[Card, ...]) -> float:
        """Return how many cards one seat would buy in a game, if all sold as these did.

        The prices next to the edition's are listed twice as often as the others, since they decide it.
        """
        candidates, most = list[Card](), 1
        for card in (card for card in edition if card.id in self._pricings):
            others = [
                each for each in self._pricings[card.id].candidates(may_reword=number in _REWORDING) if each != card
            ]
            others += [each for each in others if each.effects == card.effects and abs(each.cost - card.cost) == 1]
            own = [card] * min(ceil(_REPEATS * len(others)) or 1, _MOST_REPEATS) + others
            candidates, most = candidates + own, max(most, len(own))
        listings = max(most, min(games // _LISTING_GAMES, _MOST_LISTINGS))
        self.announce(f"trying {counted(len(set(candidates)), 'price')}", number)
        sizes = {"listings": listings, "games": ceil(games / listings)}
        study = self._step_study(number, cards=edition, candidates=tuple(candidates), **sizes)
        run = InnerRun(SURVEY, study).store(self._folder, self.options)
        bought = 0
        for players in study.players:
            for version, gain in gains_of(run, players).items():
                self._pricings[version.id].add(version, players, gain, is_rough=number == 0)
                bought += gain.bought["top"]
        return bought * self._rarity / (len(self._pricings) * run.manifest.games)

    @property
    def _seat_games(self) -> int:
        return ceil(self._study.games / 2)

    def _level_rules(self, cards: tuple[Card, ...]) -> Rules:
        rules = self._study.rules

        def own(players: int) -> Starts:
            by_seat = starts_at(rules.start_energy, players), starts_at(rules.start_points, players)
            return tuple(map(Start, *by_seat))[:players]

        def with_starts(found: dict[int, Starts]) -> Rules:
            sizes = {players: found.get(players, own(players)) for players in TABLE_SIZES}
            rows = {
                key: starts_of({size: [each[index] for each in starts] for size, starts in sizes.items()})
                for index, key in enumerate(START_KEYS)
            }
            return (
                rules if all(starts == own(size) for size, starts in found.items()) else rules.model_copy(update=rows)
            )

        def play(starts: Starts) -> Trial:
            players = len(starts)
            run = self._trial("seats", players, self._seat_games, cards=cards, rules=with_starts({players: starts}))
            counts = count_games(run, players)
            rates = [win_rate(counts.seats[seat]).value or 0 for seat in range(players)]
            return Trial(rates, seat_advantage(counts, players)[2])

        return with_starts(
            {size: level_seats(own(size), rules.points_to_win - 1, play) for size in self._study.players}
        )
