"""`kotsim gate`: play a study before and after a change, on the same deals, and judge the change alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from kotsim.analysis.intervals import NO_ESTIMATE, Estimate, difference_of
from kotsim.errors import BadInput
from kotsim.experiments.compare.plan import COMPARE
from kotsim.experiments.experiment import GAMES_OPTION, Experiment, Plan, RunRequest
from kotsim.experiments.run.plan import RUN
from kotsim.report.edits import changed_cards, changed_rules
from kotsim.runner.progress import Progress
from kotsim.store.layout import default_folder
from kotsim.store.manifest import stored_manifest
from kotsim.study.bounds import EXAMPLE, FIGURES, Key
from kotsim.study.files import shipped
from kotsim.study.layers import GAMES, MEASURER, resolve
from kotsim.study.load import Override, read_layers
from kotsim.study.messages import Where
from kotsim.study.model import VARIED_FIELDS, CardStudy, Study, Variant, played_by
from kotsim.study.request import HOME, Option, Request, Settings, Workers
from kotsim.study.strategy import load_strategy
from kotsim.tools.gate.check import Checked, spelled_out
from kotsim.tools.gate.verdicts import Check, Judgement

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun

_QUICK_PRECISION = 0.02
"""Of the cards that the gate measures unasked."""
_PRICE_MARGIN = 1.0


class GateRequest(Request):
    """Judge a change: play a study before and after it on the same deals, and say what moved.

    The change fails, with exit code 1, if it breaks one of the study's [expect] bounds, or makes a broken one clearly
    worse. A bound that was broken already is only mentioned.

    \b
    Examples:
      kotsim gate study.toml --base old/study.toml
      kotsim gate ideas.toml --base base --junit balance.xml
    """

    study: Annotated[str, Option("STUDY", None, "The study after the change, with its bounds.")]
    base: Annotated[str, Option("--base", "STUDY", "The study before it: a file, or a shipped name.")]
    games: Annotated[int | None, GAMES, GAMES_OPTION] = None
    settings: Settings = {}
    workers: Workers = None
    out: Annotated[Path | None, HOME, Option("--out", "DIR", "For its runs. Default: reports/STUDY-gate.")] = None


@dataclass(frozen=True)
class Verdict:
    edits: list[str]
    moves: list[dict[str, Any]]
    judgement: Judgement
    """Of the bounds, but for those that were broken already."""
    old_faults: list[Check]
    before: dict[Key, Estimate]
    report: Path

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        checks, old_faults = (
            [each.row() | {"before": self.before.get(each.key, NO_ESTIMATE).value} for each in some]
            for some in (self.judgement.checks, self.old_faults)
        )
        found = {"verdict": self.judgement.verdict, "edits": self.edits, "moves": self.moves}
        return found | {"checks": checks, "old_faults": old_faults, "report": str(self.report)}


def judge_change(request: GateRequest, progress: Progress) -> Verdict:
    head = RUN.study(RunRequest.read({"study": request.study, "games": request.games, "settings": request.settings}))
    if not head.expect:
        raise BadInput(
            f"{request.study} has no bounds to judge by. Add an [expect] table, with a line such as {EXAMPLE}."
        )
    old = resolve(read_layers(request.base, {}, [Override("players", "players", list(head.players))]))
    head = _with_cards_measured(head.model_copy(update={"ladder": (), "second_opinion": None}), old)
    base = _as_before(head, old)
    folder = request.out or default_folder(head, "gate", "", "")

    def store(experiment: Experiment, study: Study, name: str) -> "StoredRun":
        """A stored run is used again only if it is this very one."""
        stored = stored_manifest(folder / name)
        is_other = bool(stored and (stored.identity, stored.study.games) != (experiment.identity(study), study.games))
        progress.note(f"Playing the {name}:")
        how = RunRequest.read({"workers": request.workers, "overwrite": is_other})
        with Plan(experiment, how, study, folder / name).stored(progress) as run:
            return run

    runs = store(RUN, base, "base"), store(RUN, head, "head")
    edited = tuple(
        card.id for card, _ in changed_cards(old.cards, head.cards) if card.id in {each.id for each in head.cards}
    )
    variant = Variant(name="head", edited=edited, **{key: getattr(head, key) for key in VARIED_FIELDS})
    sizes = {"variants": (variant,), "games": min(head.games, COMPARE.default_games or 0), "card_values": ()}
    paired = store(COMPARE, base.model_copy(update=sizes), "comparison")

    from kotsim.tools.gate.moves import what_moved

    moves, report = what_moved(*runs, paired, edited)
    return Verdict(
        [*_edits(base, head)], moves, *_judged(Checked(runs[0].folder), Checked(runs[1].folder), request.study), report
    )


def _with_cards_measured(head: Study, old: Study) -> Study:
    """Without `card_values`, measure the edited cards, and those of the bounds. Other rules may change any card."""
    if head.card_values or not head.rules.market_size:
        return head
    bounded = [bound.subject for bound in head.expect if FIGURES[bound.figure].subject == "card"]
    wanted = {*bounded, *(card.id for card, _ in changed_cards(old.cards, head.cards))}
    takes_all = "" in bounded and head.rules != old.rules
    measure = tuple(card.id for card in head.cards if card.copies and (takes_all or card.id in wanted))
    entry = CardStudy(
        strategies=(load_strategy(shipped("strategy")[MEASURER]),), precision=head.precision or _QUICK_PRECISION
    )
    return head.model_copy(update={"measure": measure, "card_values": (entry,)}) if measure else head


def _as_before(head: Study, old: Study) -> Study:
    """Return the old game, with the new study's sizes and seed, and so its deals."""
    in_deck = [card.id for card in old.cards if card.copies and old.rules.market_size]
    measure = tuple(card for card in head.measure if card in in_deck)
    is_measured = measure if head.measure else in_deck
    changes = {"measure": measure, "card_values": head.card_values if is_measured else (), "expect": ()}
    return head.model_copy(update=changes | {key: getattr(old, key) for key in (*VARIED_FIELDS, "name", "description")})


def _edits(base: Study, head: Study) -> Iterator[str]:
    yield from (f"rules.{key}: {new}, was {old}." for key, old, new in changed_rules(base.rules, head.rules))
    cards = changed_cards(*([*each.cards, *each.rules.evolutions] for each in (base, head)))
    yield from (f"{card.name}: {change}" for card, change in cards)
    if (base.strategies, base.seating) != (head.strategies, head.seating):
        yield f"Who plays: {played_by(head.strategies)}, was {played_by(base.strategies)}."


def _judged(base: Checked, head: Checked, origin: str) -> tuple[Judgement, list[Check], dict[Key, Estimate]]:
    study = head.manifest.study
    bounds = [each for each in study.expect if study.card_values or FIGURES[each.figure].subject != "card"]
    asked = spelled_out(bounds, head, Where(origin) / "expect")
    keys = list(dict.fromkeys(key for key, _ in asked))
    after, before = head.estimates(keys), base.estimates([key for key in keys if key in base.keys])
    checks, old_faults = list[Check](), list[Check]()
    for key, bound in asked:
        now, then = (Check(key, each.get(key, NO_ESTIMATE), bound.min, bound.max) for each in (after, before))
        is_old = key in before and now.verdict != "pass" and then.verdict != "pass" and not _is_worse(now, then, study)
        if not is_old:
            checks.append(now)
        elif "fail" in (now.verdict, then.verdict):
            old_faults.append(now)
    return Judgement(tuple(checks), ()), old_faults, before


def _is_worse(now: Check, then: Check, study: Study) -> bool:
    """Say whether a figure has gone further out than it was, by clearly more than the margin."""
    _, low, high, _ = difference_of(now.estimate, then.estimate)
    if low is None or high is None or now.estimate.value is None:
        return False
    scale = 1.0 if now.key.is_share else (then.estimate.value or 0)
    margin = _PRICE_MARGIN if now.key.figure == "price_gap" else study.margin * scale
    is_high = now.min is None or (now.max is not None and now.estimate.value > (now.min + now.max) / 2)
    return low > margin if is_high else high < -margin
