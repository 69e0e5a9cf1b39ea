"""The commands that are no experiment: one module or folder each. None loads numba or polars for a refusal."""
