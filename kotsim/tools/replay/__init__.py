"""Telling a game in plain words, and playing a stored one again in order to tell it."""
