"""Advice on a position, from playouts on the engine that plays the studies."""
