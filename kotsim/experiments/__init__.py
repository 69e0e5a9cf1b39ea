"""The commands that store a run: designs whose arms share their luck. A refusal loads neither numba nor polars."""
