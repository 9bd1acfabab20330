"""How far balls stray from their target when no two launches are quite the same."""

import math
from dataclasses import astuple, dataclass, replace

import numpy as np

from ballmark.aim.aims import Aims
from ballmark.compiled import compiled
from ballmark.errors import InputError
from ballmark.physics import flight
from ballmark.sports import Sport

_NUDGE = 1e-3


@dataclass(frozen=True)
class Scatter:
    """Standard deviations from one launch to the next. The defaults are our estimate of a good machine."""

    speed: float = 0.01
    """As a share of the speed."""
    angle: float = math.radians(0.3)
    """Of elevation and of azimuth."""
    topspin: float = 5.0
    wind: float = 0.0
    """On each axis, m/s: the part of the wind that is not known."""

    def __post_init__(self) -> None:
        if not all(0 <= sd <= 1e3 for sd in astuple(self)):
            raise InputError("The scatter or gusts are out of range. Give standard deviations of zero or more.")


@compiled
def _motions(constants: np.ndarray, states: np.ndarray, times: np.ndarray) -> np.ndarray:
    out = np.empty((len(states), 6))
    for i in range(len(states)):
        flight.trace(constants, states[i], times[i : i + 1], out[i : i + 1])
    return out


def with_scatter(aims: Aims, sport: Sport, scatter: Scatter) -> Aims:
    """The aims with their covariance: on the ground for landings, and square to the flight for points."""
    known = np.isfinite(aims.flight_time)

    def motion(nudged: Aims) -> np.ndarray:
        return _motions(sport.ball.constants, nudged.states[known], aims.flight_time[known])

    middle = motion(aims)
    velocity, width = middle[:, 3:], aims.targets.shape[1]
    normal = velocity if width == 3 else np.broadcast_to((0.0, 0.0, 1.0), velocity.shape)
    covariance = np.where(known[:, None, None], np.zeros((width, width)), np.nan)
    for nudged in (
        replace(aims, speed=aims.speed * (1 + _NUDGE * scatter.speed)),
        replace(aims, elevation=aims.elevation + _NUDGE * scatter.angle),
        replace(aims, azimuth=aims.azimuth + _NUDGE * scatter.angle),
        replace(aims, topspin=aims.topspin + _NUDGE * scatter.topspin),
        *(replace(aims, wind=aims.wind + _NUDGE * scatter.wind * axis) for axis in np.eye(2) if scatter.wind),
    ):
        shift = (motion(nudged) - middle)[:, :3] / _NUDGE
        # Slide along the flight to where the nudged ball meets the same plane.
        shift -= velocity * (np.vecdot(shift, normal) / np.vecdot(velocity, normal))[:, None]
        covariance[known] += shift[:, :width, None] * shift[:, None, :width]
    return replace(aims, covariance=covariance)
