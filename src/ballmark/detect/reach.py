"""Whether a ball of some size, seen at some pixel, can be over this court."""

import math

from ballmark.camera import Camera
from ballmark.sports import Sport

_SMALLEST_SHARE, _LARGEST_SHARE = 0.5, 2.0
_SOFTNESS = 3.0
"""Pixels that the lens and compression may add to a diameter."""


def within_reach(sport: Sport, camera: Camera, u: float, v: float, diameter: float) -> bool:
    """False for a head in the crowd or a ball on the next court. The margins are wide enough to ignore distortion."""
    court, play = sport.court, sport.play
    wide, long = court.doubles_half_width + play.run_wide, court.half_length + play.run_back
    box = ((-wide, wide), (-long, long), (-1.0, 2.5 * play.run_back))
    (fx, _, cx), (_, fy, cy), _ = camera.K.tolist()
    right, down = (u - cx) / fx, (v - cy) / fy
    nearest, farthest = 1e-6, math.inf
    for (low, high), start, axis in zip(box, camera.position.tolist(), camera.rotation.T.tolist(), strict=True):
        rate = (axis[0] * right + axis[1] * down + axis[2]) or 1e-12
        enters, leaves = sorted(((low - start) / rate, (high - start) / rate))
        nearest, farthest = max(nearest, enters), min(farthest, leaves)
    if farthest <= nearest:
        return False
    at_one_metre = 2 * sport.ball.radius * fx
    return _SMALLEST_SHARE * at_one_metre / farthest < diameter < _LARGEST_SHARE * at_one_metre / nearest + _SOFTNESS
