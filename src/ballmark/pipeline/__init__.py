"""The stages joined up: analysis of recordings, and live use."""
