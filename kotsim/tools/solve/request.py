"""What to solve and where its report goes, checked before anything is compiled."""

import json
from contextlib import suppress
from pathlib import Path

from kotsim.errors import BadInput
from kotsim.store.folder import refuse_file_in_the_way
from kotsim.store.layout import CHARTS, MANIFEST, REPORT_FILES, SUMMARY
from kotsim.study.load import load_study
from kotsim.study.messages import shown
from kotsim.study.model import Strategy, Study
from kotsim.study.options import SET, table_of_sets
from kotsim.study.rules import check_duel

_DUEL = ["players=2", "deck=none"]


def load_duel(strategies: str | None, sets: list[str]) -> Study:
    """Return the study to solve, with a strategy for each seat."""
    if strategies is None and "strategies" not in table_of_sets(sets):
        check_duel(load_study("duel", sets=[*_DUEL, *sets]), "solve", SET)  # so that a refusal blames --set
        strategies = "perfect"
    study = load_study("duel", strategies=strategies, sets=[*_DUEL, *sets])
    check_duel(study, "solve", SET)
    if len(study.strategies) > 2:
        raise BadInput(f"--strategies: a duel has two seats, and this lists {len(study.strategies)} strategies.")
    for strategy in study.strategies:
        if strategy.bot == "random" and not strategy.plugin:
            raise inexact("--strategies", strategy, "luck")
    return study.model_copy(update={"strategies": (study.strategies * 2)[:2]})


def inexact(origin: str, strategy: Strategy, cause: str) -> BadInput:
    return BadInput(
        f"{origin}: the choices of {shown(strategy.name)} depend on {cause}, so it has no exact result here."
        " Simulate it: kotsim run duel --set deck=none --strategies A,B"
    )


def claim_report_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder in which the report would replace anything but an earlier one of `solve`."""
    refuse_file_in_the_way(folder)
    if (folder / MANIFEST).exists():
        raise BadInput(f"--out: {folder} holds a stored run. Choose another --out.")
    with suppress(OSError, ValueError, AttributeError):
        if json.loads((folder / SUMMARY).read_bytes()).get("command") == "solve":
            return
    taken = [name for name in (*REPORT_FILES, CHARTS) if (folder / name).exists()]
    if taken and not overwrite:
        raise BadInput(f"--out: {folder} already holds {taken[0]}. Choose another --out, or pass --overwrite.")
