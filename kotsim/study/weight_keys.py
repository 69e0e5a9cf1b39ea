"""The weights as keys of a strategy file: what each allows and means."""

from dataclasses import dataclass

from kotsim.study.values import Number
from kotsim.study.weights import Weights


@dataclass(frozen=True)
class WeightKey:
    default: float
    values: Number
    meaning: str


WEIGHT_KEYS = {
    key: WeightKey(
        schema["default"], Number(schema["minimum"], schema["maximum"], schema["unit"]), schema["description"]
    )
    for key, schema in Weights.model_json_schema()["properties"].items()
}
