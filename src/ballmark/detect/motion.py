"""The default ball detector: moving spots, judged by two small networks."""

import math

import numpy as np

from ballmark.camera import Camera
from ballmark.detect.foreground import Foreground
from ballmark.detect.judge import Networks, read_detector
from ballmark.detect.spots import choose_spots, find_spots
from ballmark.records import Candidates, Frame
from ballmark.sports import Sport
from ballmark.weights import Weights

_MOST_LOOKS = 6
_WORTH_A_LOOK = -4.0
_WORTH_KEEPING = -4.0
_NEAR_SPEED = 1.2
"""Picture heights a second: spots this near to where the ball last was get the benefit of the doubt."""
_NEAR_FOR = 0.15


class MotionDetector:
    """A `BallDetector` that answers each frame at once, from that frame and the 0.4 s before it."""

    def __init__(self, sport: Sport, weights: Weights | None = None) -> None:
        self._networks = Networks(weights or read_detector())
        self._foreground: Foreground | None = None
        self._last_seen = (-math.inf, 0.0, 0.0)

    def push(self, frame: Frame, camera: Camera | None = None) -> list[Candidates]:
        foreground = self._foreground = self._foreground or Foreground(frame.image_size)
        fresh = foreground.advance(frame)
        balls = np.array(self._find_balls(foreground, frame.t) if fresh else []).reshape(-1, 5)
        uv = (balls[:, :2] + 0.5) * foreground.cell - 0.5
        return [Candidates(frame.index, frame.t, uv, balls[:, 4], balls[:, 2] * foreground.cell, repeated=not fresh)]

    def flush(self) -> list[Candidates]:
        self._foreground, self._last_seen = None, (-math.inf, 0.0, 0.0)
        return []

    def _find_balls(self, foreground: Foreground, t: float) -> list[tuple[float, float, float, float, float]]:
        """Column, row, diameter and extent in cells, and probability; the likeliest first."""
        spots = self._shortlist(foreground, t)
        if not len(spots):
            return []
        verdicts = self._networks.look(foreground.planes, spots).tolist()
        balls: list[tuple[float, float, float, float, float]] = []
        for verdict, (column, row, stride) in sorted(zip(verdicts, spots.tolist(), strict=True), reverse=True):
            logit, right, down, log_diameter, log_extent = verdict
            x, y = column + stride * right, row + stride * down
            if logit > _WORTH_KEEPING and all(math.hypot(x - b[0], y - b[1]) > 2 + b[3] / 2 for b in balls):
                diameter, extent = stride * math.exp(log_diameter), stride * math.exp(log_extent)
                balls.append((x, y, diameter, max(extent, diameter), 1 / (1 + math.exp(-logit))))
        if balls and balls[0][4] > 0.5:
            self._last_seen = (t, balls[0][0], balls[0][1])
        return balls

    def _shortlist(self, foreground: Foreground, t: float) -> np.ndarray:
        spots = find_spots(foreground)
        if not len(spots):
            return spots
        promise = self._networks.glance(foreground.planes, spots) - _WORTH_A_LOOK
        then, x, y = self._last_seen
        reach = 8 + _NEAR_SPEED * len(foreground.planes[0]) * (t - then) if t - then < _NEAR_FOR else 0.0
        chosen = np.empty((_MOST_LOOKS, 3), np.int64)
        return chosen[: choose_spots(spots, promise, x, y, reach, chosen)]
