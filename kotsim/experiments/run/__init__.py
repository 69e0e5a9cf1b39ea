"""`kotsim run`: the balance of a study as it is played."""
