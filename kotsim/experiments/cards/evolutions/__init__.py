"""`kotsim cards` with a roster: what each evolution causes."""
