"""What the commands do, as Python calls. docs/python.md describes them; import them from `kotsim`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import polars as pl

from kotsim.errors import BadInput
from kotsim.experiments.analyses import analyse
from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.compare.plan import COMPARE
from kotsim.experiments.experiment import Experiment
from kotsim.experiments.request import Others, Request
from kotsim.experiments.run.plan import RUN
from kotsim.experiments.tournament.plan import TOURNAMENT
from kotsim.runner.pool import available_cores
from kotsim.runner.progress import Progress, visible_progress
from kotsim.store.parts import StoredRun, open_run
from kotsim.study.load import load_study
from kotsim.study.messages import unknown
from kotsim.study.model import DEFAULT_MARGIN
from kotsim.study.syntax import written
from kotsim.tools import catalogue
from kotsim.tools.advise.request import advise
from kotsim.tools.gate.check import check_against, check_bounds
from kotsim.tools.replay.find import find_game
from kotsim.tools.scenario.verdict import Status, judge
from kotsim.tools.tune.files import chosen_weights, tune_into, tuned_file
from kotsim.tools.tune.request import Request as TuningRequest
from kotsim.tools.tune.request import load_request

File = str | PathLike[str]


class Options(TypedDict, total=False):
    """The commands' shared options. `settings` is `--set`, by dotted key."""

    games: int
    players: int | Sequence[int]
    strategies: Sequence[File]
    seed: int
    settings: Mapping[str, Any]
    workers: int
    cluster: str
    out: File
    overwrite: bool
    progress: bool


class Run:
    """A stored run. `run["seats"]` is the frame that `--json` gives under that key."""

    def __init__(self, stored: StoredRun) -> None:
        self._stored, self._results = stored, analyse(stored)

    @property
    def folder(self) -> Path:
        return self._stored.folder

    @property
    def frames(self) -> dict[str, pl.DataFrame]:
        return self._results.frames()

    def __getitem__(self, key: str) -> pl.DataFrame:
        if key not in self.frames:
            raise KeyError(unknown("frame", key, self.frames))
        return self.frames[key]

    def scan(self, table: str) -> pl.LazyFrame:
        """Return one of the Parquet tables, such as "games"."""
        if table not in self._stored.manifest.tables:
            raise KeyError(unknown("table", table, self._stored.manifest.tables))
        return pl.scan_parquet([part.path(self.folder, table).absolute() for part in self._stored.parts], glob=False)

    def write_report(self) -> Path:
        """Write the report into the run's folder, and return the path of its page."""
        from kotsim.experiments.presentations import write_run_report

        return write_run_report(self._stored, self._results)

    def replay(self, game: int) -> pl.DataFrame:
        """Return a game's story, with a row of `turn`, `kind` and `text` for each line."""
        from kotsim.tools.replay.verify import play_again

        story = play_again(find_game(self.folder, game)).story
        return pl.DataFrame(story, {"turn": int, "kind": str, "text": str}, orient="row")

    def __repr__(self) -> str:
        return f"<kotsim {self._stored.manifest.command} in {self.folder}, with frames {', '.join(self.frames)}>"


@dataclass(frozen=True)
class Tuned:
    improved: bool
    gains: pl.DataFrame
    """A row for each table size, as under `tables` in `tune --json`."""
    weights: dict[str, float]


def load_run(folder: File) -> Run:
    return Run(open_run(Path(folder)))


def run_study(study: File | None = None, **options: Unpack[Options]) -> Run:
    """`kotsim run`."""
    return _store(RUN, study, options)


def measure_cards(
    study: File | None = None,
    *,
    cards: Sequence[str] = (),
    branchings: int | None = None,
    precision: float | None = None,
    margin: float | None = None,
    **options: Unpack[Options],
) -> Run:
    """`kotsim cards`."""
    own = {"measure": _listed(cards) or None, "branchings": branchings, "precision": precision, "margin": margin}
    own["trunk_games"] = options.pop("games", None)
    options["settings"] = {**options.get("settings", {}), **{key: own[key] for key in own if own[key] is not None}}
    return _store(CARDS, study, options)


def compare_variants(
    study: File | None = None, *, vary: Mapping[str, Sequence[Any]] | None = None, **options: Unpack[Options]
) -> Run:
    """`kotsim compare`. `vary` gives each dotted key's values."""
    varied = [f"{key}={','.join(map(_word, _listed(values)))}" for key, values in (vary or {}).items()]
    return _store(COMPARE, study, options, vary=varied)


def run_tournament(study: File | None = None, **options: Unpack[Options]) -> Run:
    """`kotsim tournament`."""
    return _store(TOURNAMENT, study, options)


def tune_strategy(
    strategy: File,
    study: File | None = None,
    *,
    generations: int = TuningRequest.generations,
    confirm: int = TuningRequest.confirm_games,
    hold: Sequence[str] = (),
    **options: Unpack[Options],
) -> Tuned:
    """`kotsim tune`. `out` names the new strategy file."""
    _check_keys(options)
    if "cluster" in options:
        raise TypeError("tune_strategy plays on this machine only, and takes no cluster.")
    games = options.pop("games", TuningRequest.games)
    loaded = load_study(_path(study), sets=_sets(options), others=_others(options))
    request, path = load_request(fspath(strategy), loaded, games, generations, confirm, _listed(hold))
    file = tuned_file(Path(options["out"]) if "out" in options else None, path, options.get("overwrite", False))
    outcome = tune_into(request, file, options.get("workers") or available_cores(), _progress(options))
    gains = pl.DataFrame([each.row() for each in outcome.confirmations])
    return Tuned(outcome.improved, gains, chosen_weights(request, outcome))


def check_run(
    folder: File, *, study: File | None = None, against: File | None = None, margin: float = DEFAULT_MARGIN
) -> pl.DataFrame:
    """`kotsim check`: a row for each check, with its `verdict`."""
    if against is None:
        judgement = check_bounds(Path(folder), _path(study))
    elif study is None:
        judgement = check_against(Path(folder), Path(against), margin)
    else:
        raise BadInput("study judges bounds, and against compares two runs. Give one of them.")
    return pl.DataFrame([check.row() for check in judgement.checks], infer_schema_length=None)


def play_scenario(file: File) -> dict[str, Any]:
    """`kotsim scenario`: the result, with `passed` for whether its [expect] holds and a `message` if not."""
    verdict = judge(Path(file))
    if verdict.status == Status.REFUSED:
        raise BadInput(verdict.message)
    return {**verdict.result, "passed": verdict.status == Status.PASSED, "message": verdict.message}


def advise_position(
    file: File, *, strategy: File | None = None, playouts: int | None = None, seed: int | None = None
) -> dict[str, Any]:
    """`kotsim advise`: its JSON."""
    return advise(Path(file), _plain(strategy), _plain(playouts), _plain(seed), Progress())


def list_available(what: Literal["cards", "strategies", "weights", "rules", "studies"]) -> pl.DataFrame:
    """`kotsim list`."""
    if what not in catalogue.ROWS:
        raise BadInput(unknown("list", what, catalogue.ROWS))
    rows = catalogue.ROWS[what]()
    if what == "rules":  # their defaults are of several types
        rows = [row | {"default": _word(row["default"])} for row in rows]
    return pl.DataFrame(rows)


def _store(experiment: Experiment, source: File | None, options: Options, vary: Sequence[str] = ()) -> Run:
    _check_keys(options)
    out = Path(options["out"]) if "out" in options else None
    request = Request(experiment, _path(source), _sets(options), _others(options), vary, out)
    study = request.study()
    with request.stored(
        study,
        request.folder(study),
        _progress(options),
        workers=options.get("workers"),
        cluster=options.get("cluster"),
        overwrite=options.get("overwrite", False),
    ) as stored:
        return Run(stored)


def _check_keys(options: Options) -> None:
    for key in options:
        if key not in Options.__annotations__:
            raise TypeError(unknown("argument", key, Options.__annotations__))


def _path(file: File | None) -> str | None:
    return None if file is None else fspath(file)


def _sets(options: Options) -> list[str]:
    return [f"{key}={written(_plain(value))}" for key, value in options.get("settings", {}).items()]


def _others(options: Options) -> Others:
    given: dict[str, Any] = dict(options)
    return [(key, key, _plain(given[key])) for key in ("games", "players", "strategies", "seed") if key in given]


def _progress(options: Options) -> Progress:
    return visible_progress() if options.get("progress") else Progress()


def _listed(items: Iterable[Any]) -> list[Any]:
    """A lone word is a list of one, not of its letters."""
    return [items] if isinstance(items, str) else list(items)


def _plain(value: Any) -> Any:
    """Return a value as TOML would hold it: paths as text, any sequence as a list, numpy's numbers as Python's."""
    if isinstance(value, str | PathLike):
        return fspath(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, Iterable) else value


def _word(value: Any) -> str:
    """Write a value as the command line would, so that both name a variant alike."""
    plain = _plain(value)
    return plain if isinstance(plain, str) else written(plain)
