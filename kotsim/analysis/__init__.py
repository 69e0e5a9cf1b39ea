"""From stored Parquet to tidy frames of estimates. Nothing here imports the engine."""
