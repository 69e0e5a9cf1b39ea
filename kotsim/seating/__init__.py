"""From a strategy to what the engine seats, whichever kind of bot plays it."""
