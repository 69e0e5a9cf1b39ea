"""The numbers that steer the heuristic bot: the keys of a strategy file."""

from pydantic import BaseModel, ConfigDict, Field


class Weights(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    points: float = Field(1.0, ge=0, le=20, description="Worth of a point.")
