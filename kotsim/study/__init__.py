"""Study, deck, strategy and scenario files, read into checked and frozen values.

Nothing here imports numba, numpy, polars or matplotlib, so that bad input is refused at once.
"""
