"""`kotsim solve`: following any two strategies through the solved duel."""
