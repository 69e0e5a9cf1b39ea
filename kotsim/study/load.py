"""A study file and the options that override it, resolved into one `Study`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kotsim.study.bounds import layered_bounds, lone_bounds
from kotsim.study.files import locate, read_document
from kotsim.study.layers import Layer, read_layer, resolve
from kotsim.study.messages import Where
from kotsim.study.model import Bound, Study
from kotsim.study.settings import SET, table_of_sets

DEFAULT_STUDY = "base"


class Override(NamedTuple):
    """An option that stands for one study key."""

    option: str
    key: str
    value: object
    """None if it was not given."""


def read_layers(source: str | None, settings: dict[str, Any], overrides: Sequence[Override] = ()) -> list[Layer]:
    """Read the study that `source` names, a shipped one or a path. `settings` override it, and `overrides` those."""
    path = locate("study", DEFAULT_STUDY if source is None else source, Path(), Where.option("STUDY"))
    layers = [_file_layer(path), read_layer(settings, SET, Path())]
    given = [each for each in overrides if each.value is not None]
    return layers + [read_layer({key: value}, Where.option(option), Path()) for option, key, value in given]


def study_of(layers: Sequence[Layer]) -> Study:
    """Return the study, without its variants. Only a comparison resolves those."""
    study = resolve(layers)
    return study.model_copy(update={"expect": layered_bounds(study, layers)})


def load_study(source: str | None, *, sets: Sequence[str] = (), **options: object) -> Study:
    """Return the study that a command line would give, with options that are named after their keys."""
    overrides = [Override(f"--{key}", key, value) for key, value in options.items()]
    return study_of(read_layers(source, table_of_sets(sets), overrides))


def load_bounds(source: str, study: Study) -> tuple[Bound, ...]:
    """The bounds of a study file alone. Its names are those of a stored run's `study`, not of its own deck."""
    return lone_bounds(study, _file_layer(locate("study", source, Path(), Where.option("--study"))))


def _file_layer(path: Path) -> Layer:
    document = read_document(path)
    return read_layer(document.table, document.where, path.parent, path.stem)
