"""Exact answers: the odds of the dice, and the two-player game without cards."""
