"""A simulator and balance tool for the board game King of Tokyo."""

__version__ = "0.1.0"
