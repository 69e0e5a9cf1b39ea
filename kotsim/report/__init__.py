"""From frames of estimates to pages, charts, JSON and the terminal's summary."""
