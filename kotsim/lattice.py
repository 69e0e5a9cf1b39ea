"""Every hand of dice."""
