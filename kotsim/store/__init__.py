"""A run's folder: its manifest and Parquet parts. Importing this loads neither numba nor polars."""
