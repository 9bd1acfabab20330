"""How noisy a track is, judged from its own roughness."""

from dataclasses import dataclass

import numpy as np

from ballmark.camera import Camera
from ballmark.track.clock import Points

# The median size of a standard normal number.
_MEDIAN_SIZE = 0.6745
# Until a track has this many points, it is taken to be as noisy as most.
_ENOUGH = 12
# A track rougher than this many times the usual is not of one thing: more allowance would let anything pass.
NOISIEST = 8.0


@dataclass(frozen=True)
class Noise:
    pixels: float
    jitter: float
    """Seconds by which capture times are off, which shows as noise along the ball's path."""


def usual_noise(camera: Camera) -> float:
    """In pixels, for a good tracker."""
    return max(camera.image_size) / 1920


def noise_of(points: Points, camera: Camera) -> Noise:
    """From how far each point lies off the cubic through its four neighbours."""
    usual = usual_noise(camera)
    rows = np.arange(len(points) - 4)[:, None] + np.arange(5)
    t = points.t[rows]
    span = t[:, -1] - t[:, 0]
    if len(rows) < _ENOUGH:
        return Noise(1.5 * usual, 0.003)
    whole = span < 1.6 * np.median(span)
    t, uv, span = t[whole], (points.uv @ [1, 1j])[rows[whole]], span[whole]
    weights = 1 / (t[:, :, None] - t[:, None, :] + np.eye(5)).prod(axis=2)
    velocity = (uv[:, -1] - uv[:, 0]) / span + 1e-9
    pace = np.abs(velocity)
    miss = (weights * uv).sum(axis=1) / np.linalg.norm(weights, axis=1) * pace / velocity
    across = float(np.median(np.abs(miss.imag))) / _MEDIAN_SIZE
    # Wrong points would pass for fast ones, but they also miss across the path.
    sound = np.abs(miss.imag) <= 4 * across
    fast = sound & (pace >= np.median(pace[sound]))
    along = float(np.median(np.abs(miss.real[fast]))) / _MEDIAN_SIZE
    jitter = np.sqrt(max(along**2 - across**2, 0.0)) / max(float(np.median(pace[fast])), 1.0)
    return Noise(min(max(across, 0.1 * usual), NOISIEST * usual), min(float(jitter), 0.02))
