"""`kotsim check`: judging a stored run against bounds, or against another run."""
