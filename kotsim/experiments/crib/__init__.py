"""`kotsim crib`: a page of advice for each table size, and a strategy that follows it."""
