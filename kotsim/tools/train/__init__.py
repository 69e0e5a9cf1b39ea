"""`kotsim train`: teaching `expert` a network for some rules. See docs/expert.md."""
