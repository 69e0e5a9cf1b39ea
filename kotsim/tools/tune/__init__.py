"""`kotsim tune`: searching a strategy's weights for the best win rate against a field."""
