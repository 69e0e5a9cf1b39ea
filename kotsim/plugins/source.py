"""Reading a plug-in's source, and running its top level."""

import ast
import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from kotsim.engine.terms import Decision
from kotsim.errors import BadInput
from kotsim.plugins.guards import guarded
from kotsim.study.messages import did_you_mean, listed, shown
from kotsim.study.values import word

_LONGEST_QUOTED = 120
DECISIONS = {word(decision): decision for decision in Decision}
FILE = "<plug-in>"
"""Compiled code is shared by all files of the same source, so it knows none of their names."""


@dataclass(frozen=True)
class Source:
    text: str
    file: str

    def place(self, line: int | None) -> str:
        return f"{self.file}, line {line}" if line else self.file

    def quote(self, line: int | None) -> str:
        lines = self.text.split("\n")
        return f"\n    {lines[line - 1].strip()[:_LONGEST_QUOTED]}" if line and line <= len(lines) else ""

    def refuse(self, line: int | None, problem: str) -> BadInput:
        return BadInput(f"{self.place(line)}: {problem}{self.quote(line)}")

    def parse(self) -> ast.Module:
        text = self.text.removeprefix("\ufeff")
        try:
            compile(text, FILE, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            raise self.refuse(getattr(error, "lineno", None), f"{getattr(error, 'msg', error)}.") from None
        return ast.parse(text)


def run_top_level(source: Source) -> dict[str, Any]:
    """Return the names that a plug-in defines, or raise BadInput."""
    tree = source.parse()
    for node in ast.walk(tree):
        _check_node(source, node)
    names = vars(ModuleType(__name__)).copy()
    try:
        exec(compile(guarded(tree), FILE, "exec", dont_inherit=True), names)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
        problem = f"loading the plug-in raised {type(error).__name__}: {error}"
        raise source.refuse(lines[-1] if lines else None, problem) from None
    _check_decisions(source, names)
    return names


def is_own_function(value: object) -> bool:
    return inspect.isfunction(value) and value.__code__.co_filename == FILE


def _check_node(source: Source, node: ast.AST) -> None:
    if isinstance(node, ast.Global):
        raise source.refuse(node.lineno, "a plug-in remembers nothing between decisions, so `global` is not allowed.")
    if not isinstance(node, ast.Import | ast.ImportFrom | ast.Attribute):
        return
    for name in _dotted_names(node):
        package, *rest = name.split(".")
        if package in ("random", "secrets") or (package in ("np", "numpy") and "random" in rest):
            raise source.refuse(node.lineno, "these random numbers would not follow the seed. Use game.random().")
        allowed = package in (*sys.stdlib_module_names, "numpy") or f"{name}.".startswith("kotsim.plugin.")
        if not allowed and not isinstance(node, ast.Attribute):
            problem = "a plug-in is stored alone, so it may import only kotsim.plugin, numpy and the standard library."
            raise source.refuse(node.lineno, problem)


def _dotted_names(node: ast.Import | ast.ImportFrom | ast.Attribute) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [ast.unparse(node)]
    return [f"{node.module}.{each.name}" if isinstance(node, ast.ImportFrom) else each.name for each in node.names]


def _check_decisions(source: Source, names: dict[str, Any]) -> None:
    functions = {name: value for name, value in names.items() if is_own_function(value)}
    used = {node.id for node in ast.walk(source.parse()) if isinstance(node, ast.Name)}
    rule = f"A plug-in defines any of {listed(DECISIONS, 'and')}."
    for name, function in functions.items():
        hint = did_you_mean(name, DECISIONS.keys() - names.keys())
        if hint and name not in used and name not in DECISIONS:
            problem = f"{shown(name)} is not a decision, and nothing calls it.{hint} {rule}"
            raise source.refuse(function.__code__.co_firstlineno, problem)
    if not DECISIONS.keys() & names.keys():
        raise source.refuse(None, f"it defines no decision. {rule}")
    for name in (name for name in DECISIONS if name in names):
        code = functions[name].__code__ if name in functions else None
        if not code or code.co_argcount != 2 or len(inspect.signature(functions[name]).parameters) != 2:
            problem = f"`{name}` must be a function of two arguments: def {name}(game, me)."
            raise source.refuse(code.co_firstlineno if code else None, problem)


def check_card_ids(source: Source, names: dict[str, Any], ids: Iterable[str]) -> None:
    """Refuse an id that no card has, where the source plainly uses it as one. It would never match."""
    known = {"", *ids}
    for node in ast.walk(source.parse()):
        for operand in _card_operands(node):
            for text in _texts(operand, names):
                if text not in known:
                    problem = f"the deck has no card {shown(text)}.{did_you_mean(text, known)}"
                    raise source.refuse(operand.lineno, problem)


def _card_operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("cost", "is_keep"):
        return node.args
    operands = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
    return operands if any(getattr(each, "attr", "") in ("card", "cards", "market") for each in operands) else []


def _texts(node: ast.expr, names: dict[str, Any]) -> Iterator[str]:
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        for item in node.elts:
            yield from _texts(item, names)
    value = node.value if isinstance(node, ast.Constant) else names.get(getattr(node, "id", ""))
    yield from (each for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, str))
