"""A tuned strategy as a file. It states every weight, so it plays the same if the original is edited."""

import os
from pathlib import Path

import tomlkit

from kotsim.study.files import shipped
from kotsim.study.model import Strategy
from kotsim.study.strategy_file import ALL_CARDS
from kotsim.study.weights import Weights


def strategy_text(original: Strategy, weights: dict[str, float], remarks: list[str], folder: Path) -> str:
    document = tomlkit.document()
    for remark in remarks:
        document.add(tomlkit.comment(remark))
    document["description"] = f"{original.name}, tuned."
    if original.plugin:
        document.update(_plugin_key(Path(original.plugin_file).resolve(), folder.resolve()))
    if not original.buys or original.never_buy:
        document["never_buy"] = list(original.never_buy) if original.buys else ALL_CARDS
    if original.save_for:
        document["save_for"] = list(original.save_for)
    for key, field in Weights.model_fields.items():
        before = original.weights[key]
        document.add(tomlkit.nl())
        document.add(tomlkit.comment(field.description or key))
        value = tomlkit.item(float(weights[key]))
        document[key] = value if weights[key] == before else value.comment(f"was {before:g}")
    if original.likes:
        document["likes"] = original.likes
    return document.as_string()


def _plugin_key(plugin: Path, folder: Path) -> dict[str, str]:
    if shipped("strategy").get(plugin.stem) == plugin:
        return {"extends": plugin.stem}
    try:
        return {"plugin": Path(os.path.relpath(plugin, folder)).as_posix()}
    except ValueError:  # on another drive
        return {"plugin": plugin.as_posix()}
