"""Worths that appraisals and compiled decisions must agree on."""

TINY_WORTH = 1e-9
"""More than nothing, and less than anything."""
TOKEN_HEALTH = 1.5
"""What a poison or shrink token costs its holder in the end."""
