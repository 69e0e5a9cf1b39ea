"""The mechanics that need code of their own. The rules call each at its timing point, behind a test of its hook.

A mechanic that only changes a number, such as EXTRA_DICE or DISCOUNT, is read where the rules work that number out.
"""
