"""The versions that a stored run records. Each rises when what it names changes."""

__version__ = "0.1.0"
"""The release."""

FORMAT_VERSION = 1
"""The layout of a run's folder, manifest and tables."""

RULES_VERSION = 1
"""The engine: the same seed and the same choices give the same game."""

BOTS_VERSION = 1
"""The built-in decision makers: the same position and weights give the same choice."""
