"""What a plug-in says about itself. It is read from the source, which is never run here."""

import ast
import warnings
from pathlib import Path

from kotsim.study.files import Document, read_text
from kotsim.study.messages import Where
from kotsim.study.syntax import CURLY_QUOTES, STRAIGHTEN, plain_python

_KEYS = {"NAME": "name", "EXTENDS": "extends"}


def is_plugin(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def read_plugin(path: Path) -> Document:
    """A plug-in's source, with the keys that a strategy file would give for its docstring, NAME and EXTENDS."""
    source = plain_python(read_text(path))
    module = _parse(source, path)
    table = {"description": (ast.get_docstring(module) or "").strip().partition("\n")[0]}
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                if name in _KEYS:
                    table[_KEYS[name]] = _text(name, value, path)
    return Document(source, table, Where(str(path)))


def _text(name: str, value: ast.expr, path: Path) -> str:
    if isinstance(value, ast.Constant) and isinstance(value.value, str):
        return value.value
    raise Where(f"{path}, line {value.lineno}").refuse(f'{name} must be plain text in quotes, as in {name} = "racer".')


def _parse(source: str, path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source, str(path))
            compile(module, str(path), "exec", dont_inherit=True)  # finds what parsing lets by, such as a stray return
    except SyntaxError as error:
        place = f"{path}, line {error.lineno}" if error.lineno else str(path)
        cause = f" {STRAIGHTEN}" if set(error.msg) & set(CURLY_QUOTES) else ""
        raise Where(place).refuse(f"not valid Python: {error.msg}.{cause}") from None
    except ValueError as error:
        raise Where(str(path)).refuse(f"not valid Python: {error}.") from None
    except (RecursionError, MemoryError):
        raise Where(str(path)).refuse("not valid Python: it is nested too deeply.") from None
    return module
