"""The weights as keys of a strategy file: what each allows and means."""

from dataclasses import dataclass

from kotsim.study.values import Number
from kotsim.study.weights import Weights


@dataclass(frozen=True)
class WeightKey:
    default: float
    values: Number
    meaning: str
    step: float
    """A change that alters play noticeably."""


WEIGHT_KEYS = {
    key: WeightKey(
        each["default"], Number(each["minimum"], each["maximum"], each["unit"]), each["description"], each["step"]
    )
    for key, each in Weights.model_json_schema()["properties"].items()
}
