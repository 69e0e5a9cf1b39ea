"""`kotsim gate` judges a change to a study, and `kotsim check` judges a stored run."""
