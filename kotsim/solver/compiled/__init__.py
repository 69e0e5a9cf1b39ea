"""The compiled part of the solver. It imports only the engine, so other edits do not recompile it."""
