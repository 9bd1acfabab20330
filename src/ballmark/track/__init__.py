"""From candidates to a track, and from a track to shots."""
