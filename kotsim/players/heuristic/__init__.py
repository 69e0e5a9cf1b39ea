"""`balanced`, and every strategy that is a file of weights. Start at `decisions.py`."""
