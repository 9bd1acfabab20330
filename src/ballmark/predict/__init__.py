"""From the start of a flight to its landing."""
