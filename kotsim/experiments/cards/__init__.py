"""`kotsim cards`: what each card causes, measured by branching games. docs/methods.md explains the design."""
