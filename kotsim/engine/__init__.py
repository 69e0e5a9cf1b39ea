"""The rules of the game, compiled. No I/O and no judgement: strategies choose, and the engine checks and applies.

Start at `turn.py`. The marks T1, D1 and R1 point into docs/rules.md.
"""
