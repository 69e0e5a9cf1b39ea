"""`kotsim init`: a study, a strategy, a plug-in and a deck to start from."""

import os
import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line
from kotsim.errors import BadInput

_TEMPLATES = {
    "study.toml": "what to play",
    "strategy.toml": "a way of playing, as weights and card preferences",
    "plugin.py": "a way of playing, as Python",
    "deck.toml": "a small deck of home-made cards",
}


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to write. It is made if it is missing.")
    ] = Path(),
    as_json: options.Json = False,
) -> None:
    """Write a commented study, strategy, plug-in and deck to start from. No file is ever replaced.

    \b
    Examples:
      kotsim init mine
      kotsim run mine/study.toml
    """
    paths = [folder / name for name in _TEMPLATES]
    # All or none, since the files refer to each other.
    if taken := [path.name for path in paths if os.path.lexists(path)]:
        raise BadInput(
            f"{folder.absolute()} already has {', '.join(taken)}, so nothing was written."
            " Name another folder, as in `kotsim init mine`."
        )
    _write(folder, paths)
    if as_json:
        print_json({"files": [str(path) for path in paths]})
        return
    for path in paths:
        print_line(f"Wrote {path}: {_TEMPLATES[path.name]}.")
    print_line(f"\nEdit them as you like, then run:\n  kotsim run {shlex.quote(str(paths[0]))}")


def _write(folder: Path, paths: list[Path]) -> None:
    contents = {path: (files("kotsim") / "templates" / path.name).read_bytes() for path in paths}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make the folder {folder}: {error.strerror}.") from None
    for path, content in contents.items():
        with path.open("xb") as file:
            file.write(content)
