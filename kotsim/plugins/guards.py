"""Rewriting a plug-in's functions, where compiled code would hang or misread what Python would have stopped at."""

import ast
from itertools import takewhile
from typing import Any

MOST_LAPS = 10_000_000

_LAP = """
_laps += 1
if _laps > {most}:
    raise RuntimeError("a loop went round {most:,} times in one decision, and may never end")
"""


def assigned(is_set: bool, value: Any) -> Any:
    """numba would read a variable that has no value yet as zeros."""
    if not is_set:
        raise UnboundLocalError("a variable is read before it has a value")
    return value


def guarded(tree: ast.Module) -> ast.Module:
    """Every new node takes the line of the one that it guards."""
    for function in tree.body:
        if isinstance(function, ast.FunctionDef):
            guard = _Guard(_doubtful(function))
            start = ["_laps = 0", *(f"_has_{name} = False" for name in sorted(guard.doubtful))]
            function.body = _code("\n".join(start), function) + guard.visit(ast.Module(function.body, [])).body
    preamble = len(list(takewhile(_is_preamble, tree.body)))
    tree.body[preamble:preamble] = _code(f"from {__name__} import assigned as _assigned", None)
    return ast.fix_missing_locations(tree)


def _is_preamble(statement: ast.stmt) -> bool:
    """Python allows no import before a docstring or an import from `__future__`."""
    return isinstance(statement, ast.Expr) or getattr(statement, "module", "") == "__future__"


def _code(text: str, beside: ast.AST | None) -> list[Any]:
    tree = ast.parse(text)
    for node in ast.walk(tree) if beside else ():
        ast.copy_location(node, beside or node)
    return tree.body


def _stored(*nodes: ast.AST) -> set[str]:
    names = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _doubtful(function: ast.FunctionDef) -> set[str]:
    """Return the variables that are first given a value inside a branch or loop, and by statements alone."""
    seen, doubtful = {each.arg for each in ast.walk(function) if isinstance(each, ast.arg)}, set()
    seen |= _stored(
        *(each.target for each in ast.walk(function) if isinstance(each, ast.comprehension | ast.NamedExpr))
    )
    for statement in function.body:
        if isinstance(statement, ast.If | ast.For | ast.While):
            doubtful |= _stored(statement) - seen
        seen |= _stored(statement)
    return doubtful


class _Guard(ast.NodeTransformer):
    def __init__(self, doubtful: set[str]) -> None:
        self.doubtful = doubtful

    def _marks(self, node: ast.AST) -> list[Any]:
        return _code("\n".join(f"_has_{name} = True" for name in sorted(_stored(node) & self.doubtful)), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self.doubtful and isinstance(node.ctx, ast.Load):
            return _code(f"_assigned(_has_{node.id}, {node.id})", node)[0].value
        return node

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> list[Any]:
        return [self.generic_visit(node), *self._marks(node)]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[Any]:
        return self.visit_Assign(node) if node.value else [node]

    def visit_AugAssign(self, node: ast.AugAssign) -> list[Any]:
        checks = "\n".join(f"_assigned(_has_{name}, 0)" for name in _stored(node.target) & self.doubtful)
        return [*_code(checks, node), self.generic_visit(node)]

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body[:0] = self._marks(node.target)
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body[:0] = _code(_LAP.format(most=MOST_LAPS), node)
        return node

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        """numba compiles only the list."""
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)
