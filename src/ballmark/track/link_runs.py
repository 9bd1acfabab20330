"""Which parts of a path are a ball in play.

A run is what the search took for one ball. It falls into pieces at leaps, where it may have jumped to something else.
"""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ballmark.track.link_search import BRISK, COLUMNS, JOIN, PACE, SIZE, SMOOTH, START, VX, VY, T, X, Y

# Lengths are in ball diameters, so that they hold at any distance and in slow motion.
_LEAST_TRAVEL = 20.0
"""More than a ball that is bounced before a serve or carried in a swinging hand."""
_LEAST_DROP, _AMPLE_DROP = 4.0, 7.0
"""A long rally seen from low down rises and falls many times, but never far."""
_STRAIGHT = 1.5
_LARGEST_DIAMETER = 0.0075
"""In pictures. A ball close to the lens leaves the picture before it has gone many of its own diameters."""
_LEAP_GAP = 0.09
_IDLE = 0.15
_GLIMPSE = 0.3


def in_play(path: np.ndarray) -> np.ndarray:
    """(n,) bool for the nodes (n, COLUMNS) of a path."""
    keep = np.zeros(len(path), bool)
    for first, stop in _spans(path[:, JOIN] == START):
        if stop - first > 3:
            keep[first:stop] = _judge_run(path[first:stop].tobytes())
    return keep


@lru_cache(maxsize=32)  # Live use asks after every frame, and all but the newest run are as they were.
def _judge_run(nodes: bytes) -> np.ndarray:
    run = np.frombuffer(nodes).reshape(-1, COLUMNS)
    kept = _flying_pieces(run)
    return kept & bool(kept.any() and _travels(run[kept]))


def _spans(begins: np.ndarray) -> list[tuple[int, int]]:
    return list(pairwise([0, *(np.flatnonzero(begins[1:]) + 1).tolist(), len(begins)]))


def _diameter(nodes: np.ndarray) -> float:
    return min(nodes[:, SIZE].sum() / len(nodes), _LARGEST_DIAMETER)


def _flying_pieces(run: np.ndarray) -> np.ndarray:
    """Pieces that rise or fall as a flight does, and glimpses between two of those."""
    speed = np.hypot(run[:, VX], run[:, VY])
    leaps = np.zeros(len(run), bool)
    kinked = run[:, JOIN] != SMOOTH
    gaps = run[1:, T] - run[:-1, T]
    leaps[1:] = gaps > np.where(kinked[1:], _LEAP_GAP, 2 * _LEAP_GAP)
    leaps[1:-1] |= kinked[1:-1] & (speed[1:-1] > 2 * np.maximum(speed[:-2], speed[2:]) + 0.2)
    least_pace = min(BRISK, 0.5 * run[:, PACE].max())
    leaps[3:] |= kinked[3:] & (run[2:-1, PACE] < _IDLE * least_pace)
    pieces = _spans(leaps)
    # Height gained in flight alone: a hop from a shoe to a cap is none.
    rise, moving = np.zeros(len(run)), np.zeros(len(run), bool)
    rise[1:] = (run[1:, Y] - run[:-1, Y]) * ~(kinked[1:] | (gaps > _LEAP_GAP))
    moving[1:] = np.abs(rise[1:]) > 0.3 * least_pace * run[1:, SIZE] * gaps
    height = np.cumsum(rise)
    keep = np.zeros(len(run), bool)
    flying = []
    for index, (first, stop) in enumerate(pieces):
        piece = run[first:stop]
        drop = (height[first:stop].max() - height[first:stop].min()) / _diameter(piece)
        steep = drop > min(0.4 * least_pace * (piece[-1, T] - piece[0, T]), _AMPLE_DROP)
        steady = np.count_nonzero(moving[first:stop]) > max(0.4 * len(piece), 1)
        if len(piece) > 2 and drop > _LEAST_DROP and steep and steady:
            keep[first:stop] = True
            flying.append(index)
    for before, after in pairwise(flying):
        first, stop = pieces[before][1], pieces[after][0]
        keep[first:stop] = run[stop - 1, T] - run[first, T] < _GLIMPSE
    return keep


def _travels(run: np.ndarray) -> bool:
    diameter, x, y = _diameter(run), run[:, X], run[:, Y]
    extent = math.hypot(x.max() - x.min(), y.max() - y.min())
    if extent < _LEAST_TRAVEL * diameter:
        return False
    if run[:, PACE].max() > 1.5 * BRISK:
        return True
    # Slow throughout: a rolling ball, unless it curves or turns back.
    dx, dy = x[-1] - x[0], y[-1] - y[0]
    chord = math.hypot(dx, dy)
    bulge = np.abs((x - x[0]) * dy - (y - y[0]) * dx).max()
    return bool(bulge > _STRAIGHT * diameter * chord or chord < 0.8 * extent)
