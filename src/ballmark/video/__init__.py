"""Timestamped frames from files, devices and streams."""
