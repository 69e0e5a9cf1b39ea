"""`kotsim compare`: what a change does, measured on the same deals."""
