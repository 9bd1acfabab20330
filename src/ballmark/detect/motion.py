"""The default ball detector: moving spots, judged by two small networks."""

import math
from typing import NamedTuple

import numpy as np

from ballmark.camera import Camera
from ballmark.detect.centre import refine_centre
from ballmark.detect.foreground import Foreground
from ballmark.detect.judge import Networks, read_detector
from ballmark.detect.reach import within_reach
from ballmark.detect.spots import NOWHERE, Circle, choose_spots, find_spots
from ballmark.errors import InputError
from ballmark.records import Candidates, Frame
from ballmark.sports import Sport
from ballmark.weights import Weights

_SMALLEST_SIDE = 16
_MOST_LOOKS, _MOST_LOOKS_IF_FAST = 9, 5
_FAST_INTERVAL = 1 / 80
"""Closer frames leave less time for each, and a ball missed in one is found in the next."""
_MOST_REFINED = 2
# These four are log-odds.
_SURE = 3.0
_WORTH_A_LOOK = -4.0
_WORTH_KEEPING = -4.0
_OUT_OF_REACH = -4.0
_NEAR_SPEED = 0.8
"""Picture heights a second: how fast the circle grows in which the ball last seen is expected."""
_SAME_BALL_SPEED = 4.0
_NEAR_FOR = 0.2


class _Sighting(NamedTuple):
    """In pixels."""

    logit: float
    u: float
    v: float
    diameter: float
    extent: float


class MotionDetector:
    """A `BallDetector` that answers each frame at once, from that frame and the 0.4 s before it."""

    def __init__(self, sport: Sport, weights: Weights | None = None) -> None:
        """`weights` is a model from `judge.read_detector`; by default the shipped one."""
        self._sport = sport
        self._networks = Networks(weights or read_detector())
        self._foreground: Foreground | None = None
        self._t = -math.inf
        self._trail: list[tuple[float, float, float]] = []
        """Time, u and v of the last two confident sightings."""

    def push(self, frame: Frame, camera: Camera | None = None) -> list[Candidates]:
        """The frame's candidates, likeliest first. With `camera`, those that cannot be over the court score less."""
        if self._foreground is None or self._foreground.image_size != frame.image_size:
            if min(frame.image_size) < _SMALLEST_SIDE:
                raise InputError(
                    f"A picture of {frame.image_size} pixels is too small to show a ball. Film at 480p or more."
                )
            self._foreground, self._trail = Foreground(frame.image_size), []
        fresh = self._foreground.advance(frame)
        expected = self._expected(frame.t, self._foreground)
        looks = _MOST_LOOKS_IF_FAST if frame.t - self._t < _FAST_INTERVAL else _MOST_LOOKS
        self._t = frame.t
        spots = self._shortlist(self._foreground, expected, looks) if fresh else np.empty((0, 3))
        balls = self._sightings(self._foreground, spots, camera) if len(spots) else []
        self._extend_trail(frame.t, balls, expected, self._foreground.cell)
        uv = np.array([(ball.u, ball.v) for ball in balls]).reshape(-1, 2)
        score = np.array([1 / (1 + math.exp(-ball.logit)) for ball in balls])
        return [Candidates(frame.index, frame.t, uv, score, np.array([ball.diameter for ball in balls]), not fresh)]

    def flush(self) -> list[Candidates]:
        self._foreground = None
        return []

    def _sightings(self, foreground: Foreground, spots: np.ndarray, camera: Camera | None) -> list[_Sighting]:
        seen, cell = [], foreground.cell
        verdicts = self._networks.look(foreground.planes, spots).tolist()
        for (logit, right, down, *log_sizes), (column, row, stride) in zip(verdicts, spots.tolist(), strict=True):
            if logit > _WORTH_KEEPING:
                u, v = (column + stride * right + 0.5) * cell - 0.5, (row + stride * down + 0.5) * cell - 0.5
                diameter, extent = (cell * stride * math.exp(size) for size in log_sizes)
                if camera is not None and not within_reach(self._sport, camera, u, v, diameter):
                    logit = min(logit, -_OUT_OF_REACH) + _OUT_OF_REACH
                seen.append(_Sighting(logit, u, v, diameter, max(extent, diameter)))
        distinct: list[_Sighting] = []
        for ball in sorted(seen, reverse=True):
            if all(math.hypot(ball.u - other.u, ball.v - other.v) > 2 * cell + other.extent / 2 for other in distinct):
                distinct.append(ball)
        for index, ball in enumerate(distinct[:_MOST_REFINED]):
            u, v = refine_centre(foreground, ball.u, ball.v, ball.extent)
            distinct[index] = ball._replace(u=u, v=v)
        return distinct

    def _shortlist(self, foreground: Foreground, expected: Circle, looks: int) -> np.ndarray:
        spots = find_spots(foreground, expected)
        if not len(spots):
            return spots
        promise = self._networks.glance(foreground.planes, spots) - _WORTH_A_LOOK
        chosen = np.empty((looks, 3), np.int64)
        return chosen[: choose_spots(spots, promise, expected, chosen)]

    def _extend_trail(self, t: float, balls: list[_Sighting], expected: Circle, cell: int) -> None:
        """A shoe that scores well for one frame must not draw the attention away from the ball."""
        x, y, radius = expected
        near = [ball for ball in balls if ball.logit > 0 and math.hypot(ball.u / cell - x, ball.v / cell - y) < radius]
        to_beat = near[0].logit + _SURE if near else _SURE if radius else 0.0
        if followed := balls if balls and balls[0].logit > to_beat else near:
            self._trail = [*self._trail[-1:], (t, followed[0].u, followed[0].v)]

    def _expected(self, t: float, foreground: Foreground) -> Circle:
        """Around both where the ball would fly on to and where it was, since it may have been hit."""
        if not self._trail or t - self._trail[-1][0] > _NEAR_FOR:
            return NOWHERE
        (before, old_u, old_v), (then, u, v) = self._trail[0], self._trail[-1]
        since, height = t - then, foreground.image_size[1]
        right, down = ((end - start) / max(then - before, 1e-3) for start, end in ((old_u, u), (old_v, v)))
        speed = math.hypot(right, down)
        if speed > _SAME_BALL_SPEED * height:
            right = down = speed = 0.0
        radius = (_NEAR_SPEED * height + 0.7 * speed) * since
        cell = foreground.cell
        return (u + right * since / 2) / cell, (v + down * since / 2) / cell, 8 + radius / cell
