"""The flight of a ball under gravity, drag, spin lift and wind.

A state is 13 numbers: position, velocity, spin (rad/s, constant in flight), the wind's x and y, and factors on the
ball's drag and lift. The compiled functions take `Ball.constants` and contiguous float64 arrays, and may be called
from other compiled code.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ballmark.ball import Ball
from ballmark.compiled import compiled

POSITION, VELOCITY, SPIN, WIND, DRAG, LIFT = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 11), 11, 12
STATE_SIZE = 13

# Fourth-order steps of this length put a tennis landing within 0.1 mm of the exact one.
STEP = 0.05
LONGEST_FLIGHT = 120.0

Motion = tuple[float, float, float, float, float, float]


def make_state(
    position: ArrayLike,
    velocity: ArrayLike,
    spin: ArrayLike = (0.0, 0.0, 0.0),
    wind: ArrayLike = (0.0, 0.0),
    drag: ArrayLike = 1.0,
    lift: ArrayLike = 1.0,
) -> np.ndarray:
    """States (..., 13) from parts that broadcast against each other."""
    parts = [np.asarray(part, float) for part in (position, velocity, spin, wind)]
    parts += [np.asarray(factor, float)[..., None] for factor in (drag, lift)]
    shape = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
    return np.concatenate([np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts], axis=-1)


def launch(
    position: ArrayLike,
    speed: ArrayLike,
    elevation: ArrayLike,
    azimuth: ArrayLike,
    topspin: ArrayLike = 0.0,
    sidespin: ArrayLike = 0.0,
    wind: ArrayLike = (0.0, 0.0),
) -> np.ndarray:
    """States (..., 13). Azimuth turns from +x towards +y. Topspin dips the ball; sidespin bends it to its left."""
    speed, elevation, azimuth, topspin, sidespin = np.broadcast_arrays(speed, elevation, azimuth, topspin, sidespin)
    level = speed * np.cos(elevation)
    velocity = np.stack([level * np.cos(azimuth), level * np.sin(azimuth), speed * np.sin(elevation)], axis=-1)
    spin = np.stack([-topspin * np.sin(azimuth), topspin * np.cos(azimuth), sidespin], axis=-1)
    return make_state(position, velocity, spin, wind)


@compiled
def acceleration(
    constants: np.ndarray, state: np.ndarray, vx: float, vy: float, vz: float
) -> tuple[float, float, float]:
    """At velocity v, with the spin, wind and factors of `state`."""
    wx, wy, wz = state[6], state[7], state[8]
    vx, vy = vx - state[9], vy - state[10]
    speed = math.sqrt(vx * vx + vy * vy + vz * vz)
    rim_speed = constants[0] * math.sqrt(wx * wx + wy * wy + wz * wz)
    drag = constants[1] * state[11] * speed
    lift = constants[2] * state[12] * constants[0] * speed / (constants[3] * rim_speed + constants[4] * speed + 1e-12)
    return (
        lift * (wy * vz - wz * vy) - drag * vx,
        lift * (wz * vx - wx * vz) - drag * vy,
        lift * (wx * vy - wy * vx) - drag * vz - constants[5],
    )


@compiled
def advance(constants: np.ndarray, state: np.ndarray, motion: Motion, h: float) -> Motion:
    """One Runge-Kutta step of `h` seconds, which may be negative, from a position and velocity."""
    x, y, z, vx, vy, vz = motion
    ax, ay, az = acceleration(constants, state, vx, vy, vz)
    bx, by, bz = acceleration(constants, state, vx + h / 2 * ax, vy + h / 2 * ay, vz + h / 2 * az)
    cx, cy, cz = acceleration(constants, state, vx + h / 2 * bx, vy + h / 2 * by, vz + h / 2 * bz)
    dx, dy, dz = acceleration(constants, state, vx + h * cx, vy + h * cy, vz + h * cz)
    return (
        x + h * (vx + h / 6 * (ax + bx + cx)),
        y + h * (vy + h / 6 * (ay + by + cy)),
        z + h * (vz + h / 6 * (az + bz + cz)),
        vx + h / 6 * (ax + 2 * (bx + cx) + dx),
        vy + h / 6 * (ay + 2 * (by + cy) + dy),
        vz + h / 6 * (az + 2 * (bz + cz) + dz),
    )


@compiled
def trace(constants: np.ndarray, state: np.ndarray, times: np.ndarray, out: np.ndarray) -> None:
    """Fill out[i, :6] with position and velocity at times[i] after the state's own, ignoring ground and net.

    Times may be negative and in any order, but those of one sign are quickest when they rise.
    """
    origin = (state[0], state[1], state[2], state[3], state[4], state[5])
    past = 0
    while past < len(times) and times[past] < 0:
        past += 1
    near = far = origin
    h, steps = 0.0, 0
    for turn in range(len(times)):
        i = past - 1 - turn if turn < past else turn
        place = min(abs(times[i]), LONGEST_FLIGHT) / STEP
        wanted = -STEP if times[i] < 0 else STEP
        if wanted != h or place < steps - 1:
            far, h, steps = origin, wanted, 0
        while steps <= place:
            near, far, steps = far, advance(constants, state, far, h), steps + 1
        s = place - (steps - 1)
        for axis in range(3):
            # The cubic through both ends' positions and velocities.
            mean, v0, v1 = (far[axis] - near[axis]) / h, near[axis + 3], far[axis + 3]
            square, cube = 3 * mean - 2 * v0 - v1, v0 + v1 - 2 * mean
            out[i, axis] = near[axis] + h * s * (v0 + s * (square + s * cube))
            out[i, axis + 3] = v0 + s * (2 * square + 3 * s * cube)


@compiled
def reach(
    constants: np.ndarray, state: np.ndarray, axis: int, level: float, sense: float, limit: float, out: np.ndarray
) -> float:
    """The time at which coordinate `axis` first passes `level`, rising (sense 1) or falling (-1).

    Fills out[:6] with position and velocity then. NaN if that does not happen within `limit` seconds.
    """
    near = (state[0], state[1], state[2], state[3], state[4], state[5])
    t = 0.0
    while t < limit:
        far = advance(constants, state, near, STEP)
        if sense * (near[axis] - level) <= 0 < sense * (far[axis] - level):
            # Start Newton's method from the far end, so that a ball leaving the level finds its return.
            h = STEP
            for _ in range(20):
                miss = far[axis] - level
                if abs(miss) < 1e-10:
                    break
                h = min(max(h - miss / far[axis + 3], 0.0), STEP)
                far = advance(constants, state, near, h)
            for k in range(6):
                out[k] = far[k]
            return t + h
        near, t = far, t + STEP
    for k in range(6):
        out[k] = np.nan
    return np.nan


@compiled
def _reach_all(
    constants: np.ndarray,
    states: np.ndarray,
    axis: int,
    level: float,
    senses: np.ndarray,
    limit: float,
    out: np.ndarray,
) -> np.ndarray:
    times = np.empty(len(states))
    for i in range(len(states)):
        times[i] = reach(constants, states[i], axis, level, senses[i], limit, out[i])
    return times


def _crossing(
    ball: Ball, states: ArrayLike, axis: int, level: float, senses: ArrayLike, limit: float
) -> tuple[np.ndarray, np.ndarray]:
    start = np.array(states, float, order="C")
    end, shape = start.copy(), start.shape[:-1]
    flat_senses = np.broadcast_to(senses, shape).astype(float).ravel()
    rows = (-1, STATE_SIZE)
    times = _reach_all(
        ball.constants, start.reshape(rows), axis, float(level), flat_senses, float(limit), end.reshape(rows)
    )
    return times.reshape(shape), end


def land(ball: Ball, states: ArrayLike, limit: float = 15.0) -> tuple[np.ndarray, np.ndarray]:
    """Times (...) and states (..., 13) at first contact with the ground, through the net if need be; NaN for never."""
    return _crossing(ball, states, 2, ball.radius, -1.0, limit)


def cross_net(ball: Ball, states: ArrayLike, limit: float = 6.0) -> tuple[np.ndarray, np.ndarray]:
    """Times (...) and states (..., 13) in the net's plane, below the ground if need be; NaN for never."""
    return _crossing(ball, states, 1, 0.0, np.where(np.asarray(states)[..., 1] > 0, -1.0, 1.0), limit)


def fly(ball: Ball, state: ArrayLike, times: ArrayLike) -> np.ndarray:
    """States (n, 13) at `times` (n,) after that of one `state`, ignoring ground and net."""
    start, offsets = np.array(state, float), np.array(times, float, ndmin=1)
    states = np.tile(start, (len(offsets), 1))
    trace(ball.constants, start, offsets, states)
    return states
