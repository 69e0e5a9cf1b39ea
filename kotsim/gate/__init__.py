"""Only `cache_key`, which users' CI workflows run by its name."""
