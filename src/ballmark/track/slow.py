"""Slow motion, which gravity reveals: a ball falls at the right rate on only one clock."""

from dataclasses import replace
from functools import cache

import numpy as np

from ballmark.camera import Camera
from ballmark.sports import Sport
from ballmark.track.clock import FASTEST_CONVERTED, Points
from ballmark.track.noise import noise_of
from ballmark.track.search import explain
from ballmark.track.sightings import sightings

# Slow motion is made by a whole factor, or by playing one of these capture rates at the file's.
FACTORS, CAPTURE_RATES = (2.0, 3.0, 4.0, 8.0), (60.0, 120.0, 240.0, 480.0)
ROUGH_FACTORS = (2.0, 4.0, 8.0)
SAMPLE_POINTS = 250
# The least gain in log-probability over real time: for each point of the sample, and in all.
GAIN_EACH, GAIN_IN_ALL = 0.2, 20.0


def sped_up(points: Points, factor: float) -> Points:
    return replace(points, t=points.t / factor)


def slowdown(points: Points, fps: float, camera: Camera, sport: Sport) -> float:
    """How many times slower than life the points move, judged from their liveliest stretch; 1 if they do not."""
    if fps > FASTEST_CONVERTED or len(points) < 2:
        return 1.0
    sample = _liveliest(points, fps, camera)

    @cache
    def cost(factor: float) -> float:
        faster = sped_up(sample, factor)
        end = explain(sightings(faster, noise_of(faster, camera), camera, sport), camera, sport)[-1]
        return float(end["cost"] + end["doubt"])

    rough = min((1.0, *ROUGH_FACTORS), key=cost)
    if rough == 1:
        return 1.0
    factors = {round(factor, 1) for factor in (*FACTORS, *(rate / fps for rate in CAPTURE_RATES))}
    best = min(sorted(factor for factor in factors if max(rough / 2.1, 1.5) < factor < 2.1 * rough), key=cost)
    return best if cost(1.0) - cost(best) > max(GAIN_EACH * len(sample), GAIN_IN_ALL) else 1.0


def _liveliest(points: Points, fps: float, camera: Camera) -> Points:
    """The run of points that travels furthest in the picture without jumping."""
    steps = np.hypot(*np.diff(points.uv, axis=0).T)
    steady = (np.diff(points.t) * fps < 3) & (steps < 0.03 * max(camera.image_size))
    travelled = np.concatenate([[0.0], np.cumsum(np.sqrt(steps) * steady)])
    count = min(SAMPLE_POINTS, len(points))
    start = int(np.argmax(travelled[count - 1 :] - travelled[: len(points) - count + 1]))
    return points[start : start + count]
