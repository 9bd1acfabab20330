"""The search for the best path through the candidates: Viterbi's, with a velocity kept at each node.

A candidate has four nodes, one for each way of joining the path. Lengths are in units of the picture's mean side.
Merits are log-likelihood ratios against there being no ball.
"""

import math

import numpy as np

from ballmark.compiled import compiled

COLUMNS = 13
ROW, T, X, Y, SIZE, EVIDENCE, VX, VY, CLIMB, PACE, MERIT, BACK, JOIN = range(COLUMNS)
"""Columns of a node. `BACK` counts nodes back to the one before it on its best path, and is 0 if there is none.
`CLIMB` is the vertical velocity, smoothed; `PACE` is its recent peak size, in ball diameters a second."""
JOINS = 4
START, SECOND, KINK, SMOOTH = range(JOINS)
"""How a node joins the one before: as a new ball, as its second sighting, after a bounce or hit, or in flight."""

BRISK = 25.0
"""Ball diameters a second up or down the picture: 1.7 m/s for a tennis ball."""

_LONGEST_GAP = 0.5
_FASTEST = 4.0
_JITTER = 0.0015
_ACCELERATION = 0.8
_LONG_JUMP = 0.08

_START_COST = 11.0
_KINK_COST = 3.5
_KINK_AGAIN_COST = 1.5
_SAME_TURN_SHARE = 0.25
_GAP_COST = 1.2
_HOPELESS = 8.0

_IDLE_SHARE, _MOST_IDLE = 0.35, 0.9
_ON_COURSE = 0.1
"""The least merit of a candidate that is just where a flying ball should be, however poorly it scored."""
_CLEAR, _HASTE = 4.0, 0.8
_PACE_MEMORY, _PACE_ACROSS_GAP, _PACE_ACROSS_KINK = 0.4, 0.15, 0.75

Step = tuple[float, float, float, float, float]
"""A join's cost, its distance from where the ball was expected, and the new `VX`, `VY` and `CLIMB`."""


@compiled
def _turning(nodes: np.ndarray, j: int, dx: float, dy: float, dt: float, step: float, jitter: float) -> Step:
    """From node `j` in any direction."""
    distance, speed = math.sqrt(dx * dx + dy * dy), math.hypot(nodes[j, VX], nodes[j, VY])
    reach = max(distance, 0.5 * speed * dt) + 3.0 * jitter + 0.1 * dt
    cost = (0.0 if nodes[j, JOIN] == START else _KINK_COST) + 1.4 * math.log(reach / (3.0 * jitter))
    if nodes[j, JOIN] == KINK:
        # A bounce between two frames bends the path at both, and should be paid for once.
        was_flying = nodes[j - int(nodes[j, BACK]), JOIN] == SMOOTH
        one_turn = was_flying and dt < 2.2 * step and max(speed * step, distance) < _LONG_JUMP
        cost = _SAME_TURN_SHARE * cost if one_turn else cost + _KINK_AGAIN_COST
    return cost, distance, dx / dt, dy / dt, 0.0


@compiled
def _flying(
    nodes: np.ndarray, j: int, dx: float, dy: float, dt: float, step: float, jitter: float, weight: float
) -> Step:
    """From node `j` straight on. Repeated and dropped frames upset the distance covered, but not the direction."""
    vx, vy, climb = nodes[j, VX], nodes[j, VY], nodes[j, CLIMB]
    speed = math.hypot(vx, vy)
    ux, uy = (vx / speed, vy / speed) if speed > 0 else (1.0, 0.0)
    along, across = dx * ux + dy * uy - speed * dt, dx * uy - dy * ux
    across_sd = jitter + 0.06 * speed * dt + 0.5 * _ACCELERATION * dt * (dt + step)
    along_sd = across_sd + 0.3 * speed * step + 0.1 * speed * dt
    miss = along * along / (along_sd * along_sd) + across * across / (across_sd * across_sd)
    cost = 3.0 * math.log(1.0 + miss / 4.0) + 0.02 * miss
    cost += weight * 0.25 * math.log(along_sd * across_sd / (jitter * jitter))
    cost += _GAP_COST * math.log(across_sd / (jitter + 0.06 * speed * step + _ACCELERATION * step * step))
    stray, share = math.hypot(along, across), dt / (dt + 0.012)
    climb = climb + dt / (dt + 0.04) * (dy / dt - climb) if stray < 0.5 * _LONG_JUMP else 0.0
    return cost, stray, vx + share * (dx / dt - vx), vy + share * (dy / dt - vy), climb


@compiled
def extend(nodes: np.ndarray, first: int, stop: int, best: int, step: float) -> int:
    """Join one frame's nodes, `first` up to `stop`, to earlier ones. `step` is the time between frames.

    `best` is where the best path so far ends, or -1 while "no ball" leads. Returns the new `best`.
    """
    lead = nodes[best, MERIT] if best >= 0 else 0.0
    # Frames close in time repeat each other's mistakes, so each counts for less.
    weight = min(1.0, math.sqrt(30.0 * step))
    new_best, new_lead = best, lead
    for i in range(first, stop):
        join, size, evidence = (i - first) % JOINS, nodes[i, SIZE], nodes[i, EVIDENCE]
        nodes[i, JOIN] = join
        nodes[i, VX] = nodes[i, VY] = nodes[i, CLIMB] = nodes[i, PACE] = nodes[i, BACK] = 0.0
        if join == START:
            nodes[i, MERIT] = lead - _START_COST + weight * min(evidence, 2.0)
            nodes[i, BACK] = i - best if best >= 0 else 0
            continue
        nodes[i, MERIT] = lead - _START_COST - _HOPELESS
        jitter, idle = _JITTER + 0.1 * size, min(evidence, _IDLE_SHARE * evidence, _MOST_IDLE)
        for j in range(first - 1, -1, -1):
            dt = max(nodes[i, T] - nodes[j, T], 0.5 * step)
            if dt > _LONGEST_GAP:
                break
            at_most = nodes[j, MERIT] + weight * max(evidence, _ON_COURSE)
            if (nodes[j, JOIN] == START) != (join == SECOND) or at_most <= nodes[i, MERIT]:
                continue
            dx, dy = nodes[i, X] - nodes[j, X], nodes[i, Y] - nodes[j, Y]
            speed = math.sqrt(dx * dx + dy * dy) / dt
            if speed > _FASTEST + 200.0 * size:
                continue
            pace = nodes[j, PACE] * math.exp(-dt / _PACE_MEMORY - max(dt - 2.0 * step, 0.0) / _PACE_ACROSS_GAP)
            if join == SMOOTH:
                cost, stray, vx, vy, climb = _flying(nodes, j, dx, dy, dt, step, jitter, weight)
                if evidence > _CLEAR:
                    # Of two balls in the air, the faster is the new feed.
                    haste = min(speed, math.hypot(nodes[j, VX], nodes[j, VY])) / size / BRISK
                    cost -= weight * _HASTE * math.log(min(max(haste, 1.0), 12.0))
            else:
                cost, stray, vx, vy, climb = _turning(nodes, j, dx, dy, dt, step, jitter)
                pace *= _PACE_ACROSS_KINK
            # After a long jump it may be another thing, which must not borrow the ball's pace.
            pace = max(pace * math.exp(-stray * stray / (_LONG_JUMP * _LONG_JUMP)), min(abs(climb) / size, 2 * BRISK))
            # A ball in play keeps its height only for moments; a shoe, a head or a rolling ball does so for long.
            vigour = min(pace / BRISK, 1.0)
            missed = min(0.2 * weight * max(dt / step - 1.5, 0.0), 1.5)
            merit = nodes[j, MERIT] + weight * (idle + vigour * vigour * (evidence - idle)) - cost - missed
            if join == SMOOTH and pace > BRISK and stray < 2.0 * jitter and dt < 2.2 * step:
                merit = max(merit, nodes[j, MERIT] + weight * _ON_COURSE)
            if merit > nodes[i, MERIT]:
                nodes[i, MERIT], nodes[i, BACK] = merit, i - j
                nodes[i, VX], nodes[i, VY], nodes[i, CLIMB], nodes[i, PACE] = vx, vy, climb, pace
        if nodes[i, MERIT] > new_lead:
            new_best, new_lead = i, nodes[i, MERIT]
    return new_best


@compiled
def trace(nodes: np.ndarray, last: int, since: float, path: np.ndarray) -> int:
    """Write the path that ends at node `last` into the end of `path`, back to time `since`; return where it starts."""
    start = len(path)
    while last >= 0 and nodes[last, T] >= since:
        start -= 1
        path[start] = last
        back = int(nodes[last, BACK])
        last = last - back if back > 0 else -1
    return start
