"""The shooting method: fly, see the miss, correct. Every root is bracketed first, so a failure has a known cause.

A `job` is a row of numbers laid out as below. The solver fills in its launch, flight time and net clearance.
"""

import math
from typing import cast

import numpy as np

from ballmark.aim.aims import BLOCKED, NET, OK, TOO_FAR, TOO_NEAR
from ballmark.compiled import compiled
from ballmark.physics.flight import STATE_SIZE, reach

# SPEED or ELEVATION is NaN if free, and TARGET_Z is NaN for a landing.
TARGET_X, TARGET_Y, TARGET_Z, SPEED, ELEVATION, AZIMUTH, TOPSPIN, SIDESPIN, WIND_X, WIND_Y, TIME, CLEARANCE = range(12)
JOB_SIZE = 12
# What all jobs share, in `setup`. HIGH is 1 for the high arc.
FROM_X, FROM_Y, FROM_Z, MARGIN, HIGH, FASTEST, NET_CENTRE, NET_POST, NET_POST_X = range(9)

_TOLERANCE = 1e-6
_NEVER = -1e4
"""The miss of a ball that does not arrive."""
_LONGEST = 15.0
_STEEPEST = math.radians(89.9)
_DEGREE = math.pi / 180
_GOLDEN = (3 - math.sqrt(5)) / 2
# A function is compiled again for each plain integer constant passed to it, but not for NumPy's.
_BY_SPEED, _BY_ELEVATION, _Y, _Z = (cast(int, np.int64(index)) for index in (SPEED, ELEVATION, 1, 2))


@compiled
def _load(setup: np.ndarray, job: np.ndarray, turn: float, state: np.ndarray) -> None:
    """The job's launch as a state, in the court frame turned by `turn`."""
    cos, sin = math.cos(job[AZIMUTH] - turn), math.sin(job[AZIMUTH] - turn)
    level = job[SPEED] * math.cos(job[ELEVATION])
    state[0], state[1], state[2] = 0.0, 0.0, setup[FROM_Z]
    state[3], state[4], state[5] = level * cos, level * sin, job[SPEED] * math.sin(job[ELEVATION])
    state[6], state[7], state[8] = -job[TOPSPIN] * sin, job[TOPSPIN] * cos, job[SIDESPIN]
    cos, sin = math.cos(turn), math.sin(turn)
    state[9], state[10] = cos * job[WIND_X] + sin * job[WIND_Y], cos * job[WIND_Y] - sin * job[WIND_X]


@compiled
def _miss(constants: np.ndarray, setup: np.ndarray, job: np.ndarray, state: np.ndarray, end: np.ndarray) -> float:
    """Turn the launch on to the target's line. Gives how far long a landing is, or how far above a point it passes."""
    dx, dy = job[TARGET_X] - setup[FROM_X], job[TARGET_Y] - setup[FROM_Y]
    distance, bearing = math.sqrt(dx * dx + dy * dy), math.atan2(dy, dx)
    landing = math.isnan(job[TARGET_Z])
    axis, level, sense = (2, constants[0], -1.0) if landing else (0, distance, 1.0)
    step = wide = 0.0
    for attempt in range(12):
        _load(setup, job, bearing, state)
        job[TIME] = reach(constants, state, axis, level, sense, _LONGEST, end)
        if math.isnan(job[TIME]):
            break
        miss = end[0] - distance if landing else end[2] - job[TARGET_Z]
        # Far from the root, the line need not be exact.
        if abs(end[1]) < max(_TOLERANCE, 1e-3 * abs(miss)):
            return miss
        step = step * end[1] / (wide - end[1]) if attempt else -math.atan2(end[1], abs(end[0]))
        step, wide = min(max(step, -0.5), 0.5), end[1]
        job[AZIMUTH] += step
    job[AZIMUTH] = bearing
    return _NEVER


@compiled
def _root(
    constants: np.ndarray,
    setup: np.ndarray,
    job: np.ndarray,
    state: np.ndarray,
    end: np.ndarray,
    unknown: int,
    a: float,
    fa: float,
    b: float,
) -> int:
    """Set job[unknown] between `a`, whose miss `fa` is long, and `b`, by Chandrupatla's method. Gives the status."""
    job[unknown] = b
    fb = _miss(constants, setup, job, state, end)
    if fb > 0:
        return TOO_NEAR
    share = min(max(fa / (fa - fb), 0.1), 0.9)
    for _ in range(50):
        x = job[unknown] = a + share * (b - a)
        fx = _miss(constants, setup, job, state, end)
        if abs(fx) < _TOLERANCE:
            return OK
        if (fx > 0) == (fa > 0):
            c, fc = a, fa
        else:
            c, fc, b, fb = b, fb, a, fa
        a, fa = x, fx
        xi, phi = (a - b) / (c - b), (fa - fb) / (fc - fb)
        share = 0.5
        if phi * phi < xi and (1 - phi) ** 2 < 1 - xi:
            share = fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
    # The miss jumps across zero: either the ball grazes the ground on its way, or the wind defeats it.
    return TOO_FAR if min(fa, fb) == _NEVER else BLOCKED


@compiled
def _find_elevation(
    constants: np.ndarray, setup: np.ndarray, job: np.ndarray, state: np.ndarray, end: np.ndarray, sight: float
) -> int:
    # Golden-section search for the longest shot, given up as soon as one is long enough: the two arcs flank it.
    low, high = max(sight - 0.6, -_STEEPEST), _STEEPEST
    best = job[ELEVATION] = low + _GOLDEN * (high - low)
    longest = _miss(constants, setup, job, state, end)
    while longest <= 0 and high - low > 1e-4:
        probe = job[ELEVATION] = low + high - best
        miss = _miss(constants, setup, job, state, end)
        if miss > longest or (miss == longest and probe < best):
            best, probe, longest = probe, best, miss
        low, high = (probe, high) if probe < best else (low, probe)
    if longest <= 0:
        return TOO_FAR
    # Only backspin can carry a ball above its line of sight.
    lowest = max(sight - (1e-3 if job[TOPSPIN] >= 0 and job[SIDESPIN] == 0 else 0.8), -_STEEPEST)
    return _root(constants, setup, job, state, end, _BY_ELEVATION, best, longest, _STEEPEST if setup[HIGH] else lowest)


@compiled
def _obstacle(constants: np.ndarray, setup: np.ndarray, job: np.ndarray, state: np.ndarray, end: np.ndarray) -> int:
    """The status of a launch that would hit its target if net and ground let it."""
    _load(setup, job, 0.0, state)
    if setup[FROM_Y] * job[TARGET_Y] <= 0:
        reach(constants, state, _Y, -setup[FROM_Y], -math.copysign(1.0, setup[FROM_Y]), _LONGEST, end)
        out = min(abs(setup[FROM_X] + end[0]) / setup[NET_POST_X], 1.0)
        job[CLEARANCE] = end[2] - constants[0] - (1 - out) * setup[NET_CENTRE] - out * setup[NET_POST]
        if not job[CLEARANCE] >= setup[MARGIN]:
            return NET
    if math.isnan(job[TARGET_Z]):
        return OK
    return BLOCKED if reach(constants, state, _Z, constants[0], -1.0, job[TIME], end) < job[TIME] - 1e-4 else OK


@compiled
def _find_speed(constants: np.ndarray, setup: np.ndarray, job: np.ndarray, state: np.ndarray, end: np.ndarray) -> int:
    # A ball at full speed takes long to come down, so try half of it first.
    for share in (0.5, 1.0):
        job[SPEED] = share * setup[FASTEST]
        miss = _miss(constants, setup, job, state, end)
        if miss > 0:
            code = _root(constants, setup, job, state, end, _BY_SPEED, job[SPEED], miss, 1e-3)
            return _obstacle(constants, setup, job, state, end) if code == OK else code
    return TOO_FAR


@compiled
def _find_both(
    constants: np.ndarray, setup: np.ndarray, job: np.ndarray, state: np.ndarray, end: np.ndarray, sight: float
) -> int:
    """The lowest whole degree that works, from 10 above the line of sight, or for the high arc 3/5 of the way up."""
    first = math.ceil(0.4 * sight / _DEGREE + 54 if setup[HIGH] else sight / _DEGREE + 10)
    failed, worked, degrees, cause = first - 1, 90, min(first, 89), TOO_FAR
    while True:
        job[ELEVATION] = degrees * _DEGREE
        code = _find_speed(constants, setup, job, state, end)
        if code == OK:
            worked = degrees
        else:
            failed, cause = degrees, cause if code == TOO_FAR else code
        if worked - failed <= 1 or degrees >= 89:
            break
        degrees = min(failed + 8, 89) if worked == 90 else (failed + worked) // 2
    if worked == 90:
        return cause
    if degrees == worked:
        return OK
    job[ELEVATION] = worked * _DEGREE
    return _find_speed(constants, setup, job, state, end)


@compiled
def solve(constants: np.ndarray, setup: np.ndarray, jobs: np.ndarray, codes: np.ndarray) -> None:
    """Fill in jobs (n, JOB_SIZE) and their status codes (n,)."""
    state, end = np.ones(STATE_SIZE), np.ones(6)
    for i in range(len(jobs)):
        job = jobs[i]
        dx, dy = job[TARGET_X] - setup[FROM_X], job[TARGET_Y] - setup[FROM_Y]
        rise = (constants[0] if math.isnan(job[TARGET_Z]) else job[TARGET_Z]) - setup[FROM_Z]
        sight = math.atan2(rise, math.sqrt(dx * dx + dy * dy))
        job[AZIMUTH], job[CLEARANCE] = math.atan2(dy, dx), np.nan
        if not math.isnan(job[SPEED]):
            code = _find_elevation(constants, setup, job, state, end, sight)
            codes[i] = _obstacle(constants, setup, job, state, end) if code == OK else code
        elif math.isnan(job[ELEVATION]):
            codes[i] = _find_both(constants, setup, job, state, end, sight)
        else:
            codes[i] = _find_speed(constants, setup, job, state, end)
