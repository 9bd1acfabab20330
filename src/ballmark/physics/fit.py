"""The pieces of fitting a flight to pixels, for compiled optimisers that bring their own priors."""

import math

import numpy as np

from ballmark.camera import project_point
from ballmark.compiled import compiled
from ballmark.physics.flight import STATE_SIZE, trace

# Student's t with this many degrees of freedom shrugs off wrong points and loses little on good ones.
TAIL = 6.0


@compiled
def trace_with_slopes(constants: np.ndarray, state: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Position and velocity (n, 6) at `times`, and their derivatives (13, n, 6) by the state."""
    motion, slopes = np.empty((len(times), 6)), np.zeros((STATE_SIZE, len(times), 6))
    trace(constants, state, times, motion)
    for k in range(STATE_SIZE):
        if k < 3:
            for i in range(len(times)):
                slopes[k, i, k] = 1.0
            continue
        kept, nudge = state[k], 1e-3 if 6 <= k < 9 else 1e-5
        state[k] = kept + nudge
        trace(constants, state, times, slopes[k])
        state[k] = kept
        for i in range(len(times)):
            for j in range(6):
                slopes[k, i, j] = (slopes[k, i, j] - motion[i, j]) / nudge
    return motion, slopes


@compiled
def add_pixels(
    packed: np.ndarray,
    motion: np.ndarray,
    slopes: np.ndarray,
    uv: np.ndarray,
    noise: float,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> float:
    """The robust negative log-likelihood of pixels `uv` (m, 2), seen at the first m rows of `motion`.

    Adds its gradient and Gauss-Newton Hessian, over the len(slopes) parameters, to those given.
    """
    count, nudge, cost = len(slopes), 1e-5, 0.0
    du, dv = np.empty(count), np.empty(count)
    for i in range(len(uv)):
        x, y, z = motion[i, 0], motion[i, 1], motion[i, 2]
        u, v, _ = project_point(packed, x, y, z)
        ux, vx, _ = project_point(packed, x + nudge, y, z)
        uy, vy, _ = project_point(packed, x, y + nudge, z)
        uz, vz, _ = project_point(packed, x, y, z + nudge)
        miss_u, miss_v = u - uv[i, 0], v - uv[i, 1]
        spread = TAIL * noise * noise + miss_u * miss_u + miss_v * miss_v
        cost += (TAIL + 2) / 2 * math.log(spread / (TAIL * noise * noise))
        weight = (TAIL + 2) / spread
        for k in range(count):
            sx, sy, sz = slopes[k, i, 0] / nudge, slopes[k, i, 1] / nudge, slopes[k, i, 2] / nudge
            du[k] = (ux - u) * sx + (uy - u) * sy + (uz - u) * sz
            dv[k] = (vx - v) * sx + (vy - v) * sy + (vz - v) * sz
        for k in range(count):
            weighted_u, weighted_v = weight * du[k], weight * dv[k]
            gradient[k] += weighted_u * miss_u + weighted_v * miss_v
            for j in range(count):
                hessian[k, j] += weighted_u * du[j] + weighted_v * dv[j]
    return cost


@compiled
def newton_step(hessian: np.ndarray, gradient: np.ndarray, damping: float, step: np.ndarray) -> float:
    """Solve (H + damping diag H) step = -gradient. Returns half the log-determinant, NaN if H is not positive."""
    count, half_log_det = len(gradient), 0.0
    root = np.empty((count, count))
    for i in range(count):
        for j in range(i + 1):
            rest = hessian[i, j] * (1.0 + damping if i == j else 1.0)
            for k in range(j):
                rest -= root[i, k] * root[j, k]
            root[i, j] = np.sqrt(rest) if i == j else rest / root[j, j]
        half_log_det += np.log(root[i, i])
        rest = -gradient[i]
        for k in range(i):
            rest -= root[i, k] * step[k]
        step[i] = rest / root[i, i]
    for i in range(count - 1, -1, -1):
        rest = step[i]
        for k in range(i + 1, count):
            rest -= root[k, i] * step[k]
        step[i] = rest / root[i, i]
    return half_log_det
