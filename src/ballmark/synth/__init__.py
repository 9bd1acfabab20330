"""Seeded shots, cameras and rendered video, with the truth."""
