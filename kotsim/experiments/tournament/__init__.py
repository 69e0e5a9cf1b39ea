"""`kotsim tournament`: which strategy wins."""
