"""A flight's points made ready for fitting: lens removed, noise estimated, neighbours grouped."""

from dataclasses import dataclass

import numpy as np

from ballmark.camera import Camera
from ballmark.records import Flight

_BINS = 20
# What is assumed of the noise before any point is seen: pixels in a picture 1920 wide, and how many points that is worth.
_USUAL_NOISE, _USUAL_WORTH = 1.2, 3.0
_LEAST_NOISE = 0.25


@dataclass(frozen=True, eq=False)
class Sighting:
    points: np.ndarray
    """(n, 4): time from the first point, the ray's two coordinates at unit depth, and their inverse variance."""
    bins: np.ndarray
    """(n,) each point's group of neighbours in time."""
    bin_times: np.ndarray
    view: np.ndarray
    """`Camera.packed`."""
    from_hit: bool
    drift: float = 0.0

    @property
    def duration(self) -> float:
        return float(self.points[-1, 0])


def sight(flight: Flight, camera: Camera) -> Sighting:
    t = flight.t - flight.t[0]
    rays = camera.ray(flight.uv) @ camera.rotation.T
    points = np.empty((len(t), 4))
    points[:, 0], points[:, 1:3] = t, rays[:, :2] / rays[:, 2:]
    points[:, 3] = (camera.focal / pixel_noise(t, flight.uv, max(camera.image_size) / 1920)) ** 2
    slots = (t * ((_BINS - 1e-6) / t[-1])).astype(np.int64)
    counts = np.bincount(slots)
    used = counts > 0
    bin_times = np.bincount(slots, t)[used] / counts[used]
    return Sighting(points, (np.cumsum(used) - 1)[slots], bin_times, camera.packed, flight.from_hit)


def pixel_noise(t: np.ndarray, uv: np.ndarray, scale: float) -> float:
    """The standard deviation on each axis, from third differences, which a smooth path hardly has."""
    rough, gain = uv[:, 0] + 1j * uv[:, 1], 1.0 - 2.0 * (np.arange(len(t)) % 2)
    for order in (1, 2, 3):
        span = t[order:] - t[:-order]
        rough, gain = (rough[1:] - rough[:-1]) / span, (gain[1:] - gain[:-1]) / span
    # Alternating signs add up the weights' sizes; for even steps their root sum of squares is sqrt(20) / 8 of that.
    squares = np.sort(np.abs(rough / gain)) ** 2 * (64 / 20)
    typical = squares[len(squares) // 2] / (2 * np.log(2))
    kept = squares[squares <= 10 * typical]
    variance = (kept.sum() / 2 / 0.966 + _USUAL_WORTH * (_USUAL_NOISE * scale) ** 2) / (len(kept) + _USUAL_WORTH)
    return max(float(np.sqrt(variance)), _LEAST_NOISE)
