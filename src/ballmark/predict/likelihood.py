"""What a flight's pixels say about its shape, as a quadratic around one guess."""

import math

import numpy as np

from ballmark.compiled import compiled
from ballmark.physics.fit import trace_with_slopes
from ballmark.physics.flight import STATE_SIZE, reach, trace
from ballmark.predict.shape import (
    HIT_Y,
    LAND_X,
    LOG_DRAG,
    LOG_TIME,
    SIDESPIN,
    SIZE,
    TOPSPIN,
    UNSEEN,
    WIND_X,
    WIND_Y,
    clearance,
    set_spin,
    shoot,
)

# A point counts in full up to this squared miss, in units of the noise. Beyond it, its pull fades.
_TRUSTED = 7.0
# A limit is a row of slopes by the shape, then its value at the guess, which should be positive.
ALOFT, OVER_NET, AFTER_HIT = range(3)


@compiled
def _state_slopes(
    constants: np.ndarray, shape: np.ndarray, state: np.ndarray, motion: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    """Derivatives (13, 12) of the launch state by the shape. The last row of `motion` is the landing."""
    by_shape, nudged = np.zeros((STATE_SIZE, SIZE)), np.empty(STATE_SIZE)
    for k in range(TOPSPIN, SIDESPIN + 1):
        set_spin(
            constants, shape, shape[TOPSPIN] + 1e-6 * (SIDESPIN - k), shape[SIDESPIN] + 1e-6 * (k - TOPSPIN), nudged
        )
        for j in range(6, 9):
            by_shape[j, k] = (nudged[j] - state[j]) / 1e-6
        by_shape[12, k] = (nudged[12] - state[12]) / 1e-6
    by_shape[0, 0] = by_shape[1, 1] = by_shape[2, 2] = by_shape[9, WIND_X] = by_shape[10, WIND_Y] = 1.0
    by_shape[11, LOG_DRAG] = state[11]
    # The velocity must make up whatever else moves the ball off its landing: solve for it by Gauss-Jordan.
    end, system = len(motion) - 1, np.zeros((3, SIZE + 3))
    for axis in range(3):
        for j in range(STATE_SIZE):
            for k in range(SIZE):
                system[axis, k] -= slopes[j, end, axis] * by_shape[j, k]
        system[axis, LOG_TIME] -= motion[end, 3 + axis] * math.exp(shape[LOG_TIME])
        for j in range(3):
            system[axis, SIZE + j] = slopes[3 + j, end, axis]
    system[0, LAND_X] = system[1, LAND_X + 1] = 1.0
    for pivot in range(3):
        for axis in range(3):
            if axis != pivot:
                factor = system[axis, SIZE + pivot] / system[pivot, SIZE + pivot]
                for k in range(SIZE + 3):
                    system[axis, k] -= factor * system[pivot, k]
    for axis in range(3):
        for k in range(SIZE):
            by_shape[3 + axis, k] = system[axis, k] / system[axis, SIZE + axis]
    return by_shape


@compiled
def _pool_misses(
    view: np.ndarray, points: np.ndarray, bins: np.ndarray, path: np.ndarray, misses: np.ndarray, pooled: np.ndarray
) -> float:
    """Sum weights and weighted misses into `pooled` (bins, 2 directions, 2). Returns the robust cost."""
    logs = 0.0
    for i in range(len(points)):
        x, y, z = path[i, 0], path[i, 1], path[i, 2]
        depth = max(view[6] * x + view[7] * y + view[8] * z + view[11], 0.1)
        a = (view[0] * x + view[1] * y + view[2] * z + view[9]) / depth - points[i, 1]
        b = (view[3] * x + view[4] * y + view[5] * z + view[10]) / depth - points[i, 2]
        misses[i, 0], misses[i, 1] = a, b
        misses[i, 2] = (a * a + b * b) * points[i, 3]
        logs += math.log(misses[i, 2] + 0.1)
    # While the whole guess is off, no point is wrong for being far from it.
    trusted, cost = _TRUSTED * max(1.0, 0.6 * math.exp(logs / len(points))), 0.0
    for i in range(len(points)):
        square, weight = misses[i, 2], points[i, 3]
        if square > trusted:
            weight *= trusted / square
            square = trusted * (1 + math.log(square / trusted))
        cost += square / 2
        pooled[bins[i], 2] += weight
        pooled[bins[i], 0] += weight * misses[i, 0]
        pooled[bins[i], 1] += weight * misses[i, 1]
    return cost


@compiled
def linearise(
    constants: np.ndarray,
    view: np.ndarray,
    points: np.ndarray,
    bins: np.ndarray,
    bin_times: np.ndarray,
    blur: float,
    shape: np.ndarray,
    quadratic: np.ndarray,
    limits: np.ndarray,
    misses: np.ndarray,
) -> float:
    """Fill `quadratic` (13, 13), Q, so that [step, 1] Q [step, 1] / 2 is the cost of the pixels at `shape` + step.

    `view` is `Camera.packed`; `points`, `bins` and `bin_times` are a `Sighting`'s. Every point is compared with the
    path, but those of one bin share their derivatives. Also fills `limits` (3, 13), and `misses` (n, 3) with each
    point's miss and its weighted square. Returns the part of the cost that lies within bins, which Q leaves out.
    """
    state, count = np.empty(STATE_SIZE), len(bin_times)
    shoot(constants, shape, state)
    duration = math.exp(shape[LOG_TIME])
    start = shape[UNSEEN] * duration
    point_times, path = np.empty(len(points)), np.empty((len(points), 6))
    for i in range(len(points)):
        point_times[i] = start + points[i, 0]
    trace(constants, state, point_times, path)
    pooled = np.zeros((count, 3))
    cost = _pool_misses(view, points, bins, path, misses, pooled)

    at_net = reach(constants, state, np.int64(1), 0.0, -1.0 if shape[HIT_Y] > 0 else 1.0, duration, path[0])
    crosses = at_net < duration
    times, net_row = np.empty(count + 2), 0
    for i in range(count):
        if crosses and start + bin_times[i] < at_net:
            net_row = i + 1
        times[i + 1 if i >= net_row else i] = start + bin_times[i]
    times[net_row], times[count + 1] = at_net if crosses else 0.0, duration
    motion, slopes = trace_with_slopes(constants, state, times)
    by_shape = _state_slopes(constants, shape, state, motion, slopes)

    row = np.empty(SIZE + 1)
    for i in range(count + 1):
        x, y, z = motion[i, 0], motion[i, 1], motion[i, 2]
        depth = max(view[6] * x + view[7] * y + view[8] * z + view[11], 0.1)
        index = i - 1 if i > net_row else i
        for axis in range(1 if i == net_row else 2):
            if i == net_row:
                # The height at the net changes with the ball's height, and with how soon it gets there.
                weight, miss, gx, gy, gz = 0.0, clearance(constants, x, z), 0.0, -motion[i, 5] / motion[i, 4], 1.0
            else:
                miss, at = pooled[index, axis] / pooled[index, 2], 3 * axis
                weight = 1 / (1 / pooled[index, 2] + blur * blur)
                cost -= pooled[index, axis] * miss / 2
                seen = (view[at] * x + view[at + 1] * y + view[at + 2] * z + view[9 + axis]) / depth
                if weight * miss * miss > 25:
                    # Far from the fit, aim at the observed ray: that is linear in the position, so one step gets there.
                    seen -= miss
                gx, gy = (view[at] - seen * view[6]) / depth, (view[at + 1] - seen * view[7]) / depth
                gz = (view[at + 2] - seen * view[8]) / depth
            for k in range(SIZE):
                row[k] = 0.0
            for j in range(STATE_SIZE):
                slope = gx * slopes[j, i, 0] + gy * slopes[j, i, 1] + gz * slopes[j, i, 2]
                for k in range(SIZE):
                    row[k] += slope * by_shape[j, k]
            rate = gx * motion[i, 3] + gy * motion[i, 4] + gz * motion[i, 5]
            row[LOG_TIME] += rate * start
            row[UNSEEN] += rate * duration
            row[SIZE] = miss
            for k in range(SIZE + 1):
                if i == net_row and crosses:
                    limits[OVER_NET, k] = row[k]
                for j in range(SIZE + 1):
                    quadratic[k, j] += weight * row[k] * row[j]
    if not crosses:
        limits[OVER_NET, SIZE] = -1.0
    limits[ALOFT, LOG_TIME], limits[ALOFT, UNSEEN] = duration - start, -duration
    limits[ALOFT, SIZE] = duration - point_times[len(points) - 1]
    limits[AFTER_HIT, UNSEEN], limits[AFTER_HIT, SIZE] = 1.0, shape[UNSEEN]
    return cost
