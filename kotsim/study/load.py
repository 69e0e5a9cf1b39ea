"""A study file and the options that override it, resolved into one `Study`."""

from collections.abc import Sequence
from pathlib import Path

from kotsim.study.bounds import layered_bounds, lone_bounds
from kotsim.study.files import locate, read_document
from kotsim.study.layers import Layer, read_layer, resolve
from kotsim.study.messages import Where
from kotsim.study.model import Bound, Study
from kotsim.study.options import SET, table_of_sets
from kotsim.study.variants import read_variants

DEFAULT_STUDY = "base"


def load_study(
    source: str | None,
    *,
    games: str | int | None = None,
    players: str | None = None,
    strategies: str | None = None,
    seed: int | str | None = None,
    sets: Sequence[str] = (),
    others: Sequence[tuple[str, str, object]] = (),
    vary: Sequence[str] | None = None,
) -> Study:
    """The study that `source` names, a shipped one or a path. `sets` override it, and the other options those.

    `others` are a command's own options: the name of each, the key that it sets, and its value or None.
    `vary` are the `--vary` options of a comparison. Without it, the study's named variants are left out too.
    """
    path = locate("study", DEFAULT_STUDY if source is None else source, Path(), Where.option("STUDY"))
    options = {"games": games, "players": players, "strategies": strategies, "seed": seed}
    layers = [_file_layer(path), read_layer(table_of_sets(sets), SET, Path())]
    for name, key, value in [*((f"--{key}", key, value) for key, value in options.items()), *others]:
        if value is not None:
            layers.append(read_layer({key: value}, Where.option(name), Path()))
    study = resolve(path.stem, layers)
    study = study.model_copy(update={"expect": layered_bounds(study, layers)})
    return study if vary is None else study.model_copy(update={"variants": read_variants(study, layers, vary)})


def load_bounds(source: str, study: Study) -> tuple[Bound, ...]:
    """The bounds of a study file alone. Its names are those of a stored run's `study`, not of its own deck."""
    return lone_bounds(study, _file_layer(locate("study", source, Path(), Where.option("--study"))))


def _file_layer(path: Path) -> Layer:
    document = read_document(path)
    return read_layer(document.table, document.where, path.parent)
