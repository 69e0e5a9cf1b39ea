"""The commands that store a run, each in a folder of its own. `experiment.py` says what such a folder holds."""
