"""A flight's points made ready for fitting: lens removed, noise estimated, strays marked, neighbours grouped."""

import math
from dataclasses import dataclass

import numpy as np

from ballmark.camera import Camera
from ballmark.records import Flight

_BINS = 20
# The noise expected before any point is seen, in pixels of a picture 1920 wide, and how many points that counts for.
_USUAL_NOISE, _USUAL_WORTH = 1.2, 3.0
_LEAST_NOISE, _MOST_NOISE = 0.25, 25.0
# Next to the racket a tracker is at its worst. The first point's variance is raised by this factor, fading in seconds.
_AT_RACKET, _RACKET_TIME = 4.0, 0.04
# The first point may even be the incoming ball, or the racket: its variance is raised by this factor as well.
_FIRST = 20.0
_STRAY = 1e4


@dataclass(frozen=True, eq=False)
class Sighting:
    t: np.ndarray
    """(n,) from the first point."""
    points: np.ndarray
    """(n, 3): the ray's two coordinates at unit depth, and their inverse variance."""
    bins: np.ndarray
    """(n,) each point's group of neighbours in time."""
    bin_times: np.ndarray
    view: np.ndarray
    """`Camera.packed`."""
    range: float
    """Metres from the camera to the court's centre."""
    scattered: bool
    """The points are too far from any smooth path to be a track."""

    @property
    def duration(self) -> float:
        return float(self.t[-1])


def sight(flight: Flight, camera: Camera) -> Sighting:
    t = np.asarray(flight.t - flight.t[0], float)
    rays = camera.ray(flight.uv) @ camera.rotation.T
    scale = max(camera.image_size) / 1920
    noise, smooth = inspect_points(t, flight.uv, scale)
    variances = np.where(smooth, 1 + _AT_RACKET * np.exp(t / -_RACKET_TIME), _STRAY)
    variances[0] *= _FIRST
    points, weights = rays / rays[:, 2:], (camera.focal / noise) ** 2 / variances
    points[:, 2] = weights
    slots = (t * ((_BINS - 1e-6) / t[-1])).astype(np.int64)
    totals = np.bincount(slots, weights)
    used = totals > 0
    bin_times = np.bincount(slots, t * weights)[used] / totals[used]
    bins, distance = (used.cumsum() - 1)[slots], math.hypot(*camera.tvec)
    return Sighting(t, points, bins, bin_times, camera.packed, distance, noise > _MOST_NOISE * scale)


def inspect_points(t: np.ndarray, uv: np.ndarray, scale: float) -> tuple[float, np.ndarray]:
    """The noise on each axis in pixels, and whether each point (n,) lies in some smooth run of four.

    Both come from third differences, of which a real path has hardly any. `scale` is the picture's width over 1920.
    """
    pixels = uv[:, 0] + 1j * uv[:, 1]
    rough, gain = pixels, 1.0 - 2.0 * (np.arange(len(t)) % 2)
    for order in (1, 2, 3):
        span = t[order:] - t[:-order]
        rough, gain = (rough[1:] - rough[:-1]) / span, (gain[1:] - gain[:-1]) / span
    # Alternating signs add up the weights' sizes. For even steps, their root sum of squares is sqrt(20) / 8 of that.
    squares = np.abs(rough / gain) ** 2 * (64 / 20)
    typical = np.partition(squares, len(squares) // 3)[len(squares) // 3] / 0.81  # a chi-square's lower tercile
    usual = (_USUAL_NOISE * scale) ** 2
    kept = squares[squares <= 12 * max(typical, usual)]
    variance = max((kept.sum() / 2 + _USUAL_WORTH * usual) / (len(kept) + _USUAL_WORTH), _LEAST_NOISE**2)
    # A ball that races through the picture close to the camera does have third differences.
    steps = np.abs(pixels[1:] - pixels[:-1])
    slowest = np.minimum(np.minimum(steps[2:], steps[:-2]), steps[1:-1])
    return float(np.sqrt(variance)), np.convolve(squares < 14 * variance + (0.04 * slowest) ** 2, np.ones(4)) > 0
