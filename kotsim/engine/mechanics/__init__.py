"""The code of every mechanic. The rules call it at its timing point, most often behind a test of the owner's hook.

Each file opens with the mechanics that it holds. EXTRA_HEALTH alone is elsewhere: `powers.py` sets the cap.
"""
