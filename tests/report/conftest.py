"""Reports of all four commands, on a study in which every name looks like markup."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from command_line import kotsim

NAMES = ["<script>x</script>", "a|b $x^2$", "[bold]é 怪獣"]
OPTIONS = {
    "run": [],
    "cards": ["--branchings", "60"],
    "compare": [],
    "tournament": [],
}


@dataclass
class Report:
    command: str
    folder: Path
    printed: str
    study_name: str = "[bold] $x^2$ é 怪獣 &amp;"
    cards: tuple = tuple(f"C{name}" for name in NAMES)
    strategies: tuple = tuple(f"S{name}" for name in NAMES)
    variants: tuple = tuple(f"V{name}" for name in NAMES)


def study_text():
    lines = ["games = 600", "players = 3", 'strategies = ["0.toml", "1.toml", "2.toml"]', "rules.rolls = 4"]
    lines.append('measure = ["own_0", "own_1", "own_2"]')
    for index, (card, variant) in enumerate(zip(Report.cards, Report.variants, strict=True)):
        effects = f'[{{ do = "gain_points", amount = {4 * index + 1} }}]'
        lines += [f"[cards.own_{index}]", f"name = {json.dumps(card)}", "cost = 2", "copies = 4", 'kind = "discard"']
        lines += [f"effects = {effects}", f"[variants.{json.dumps(variant)}]", f"rules.health = {5 + index}"]
    return "\n".join(lines)


@pytest.fixture(scope="session", params=OPTIONS)
def marked_up(request, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    for index, (name, bot) in enumerate(zip(Report.strategies, ("heuristic", "careful", "random"), strict=True)):
        (home / f"{index}.toml").write_text(f'name = {json.dumps(name)}\nbot = "{bot}"\n')
    study = home / f"{Report.study_name}.toml"
    study.write_text(study_text())
    arguments = [request.param, str(study), "--out", str(home / "out"), "--workers", "1", *OPTIONS[request.param]]
    return Report(request.param, home / "out", kotsim(arguments).stdout)
