"""Designs whose arms share their luck, and the list of commands that store a run. Neither loads numba or polars."""
