"""Brody's bounce: the ball slides against friction until it rolls or leaves the ground."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ballmark.ball import Ball, Surface
from ballmark.compiled import compiled


@compiled
def rebound(radius: float, inertia: float, restitution: float, friction: float, state: np.ndarray) -> None:
    """Turn a state at contact into the one just after it, in place."""
    slip_x, slip_y = state[3] - radius * state[7], state[4] + radius * state[6]
    slip = math.sqrt(slip_x * slip_x + slip_y * slip_y) + 1e-12
    share = min(friction * (1 + restitution) * abs(state[5]) / slip, inertia / (1 + inertia))
    state[3] -= share * slip_x
    state[4] -= share * slip_y
    state[5] = restitution * abs(state[5])
    state[6] -= share * slip_y / (inertia * radius)
    state[7] += share * slip_x / (inertia * radius)


def bounce(ball: Ball, surface: Surface, state: ArrayLike) -> np.ndarray:
    """The state (13,) just after contact."""
    after = np.array(state, float)
    rebound(ball.radius, ball.inertia, surface.restitution, surface.friction, after)
    return after
