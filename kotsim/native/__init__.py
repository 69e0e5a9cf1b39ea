"""The little that kotsim adds to numba: records, machine operations, and a cache that cannot go stale."""
