"""From a pixel track to its shots."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ballmark.camera import Camera
from ballmark.records import Shot, Track
from ballmark.sports import Sport
from ballmark.track.clock import captured
from ballmark.track.noise import noise_of, usual_noise
from ballmark.track.search import explain
from ballmark.track.sightings import sightings
from ballmark.track.strokes import strokes_in
from ballmark.track.umpire import judge


def find_shots(track: Track, camera: Camera, sport: Sport) -> list[Shot]:
    """The shots in one scene's track, in order, unnumbered and without predictions."""
    points = captured(track, usual_noise(camera))
    noise = noise_of(points, camera)
    steps = sightings(points, noise, camera, sport)
    shots: list[Shot] = []
    for stroke in strokes_in(steps, explain(steps, camera, sport)):
        if shot := judge(stroke, shots[-1] if shots else None, points, noise, camera, sport):
            shots.append(shot)
    return shots


def in_play(track: Track, shots: Sequence[Shot]) -> Track:
    """The track, blank wherever it shows something other than the ball of these shots."""
    kept = np.zeros(len(track), bool)
    for shot in shots:
        kept[slice(*np.searchsorted(track.t, [shot.path[0, 0] - 1.0, shot.path[-1, 0] + 1.0]))] = True
    return replace(track, uv=np.where(kept[:, None], track.uv, np.nan))
