"""Which runs of a path are a ball in play. A run is one ball, followed without a break."""

import math
from itertools import pairwise

import numpy as np

from ballmark.track.link_search import BRISK, JOIN, PACE, SIZE, START, X, Y

_LEAST_TRAVEL = 20.0
"""In ball diameters: more than a ball that is bounced before a serve or carried in a swinging hand."""
_LEAST_DROP = 5.0
_AMPLE_TRAVEL = 0.15
"""In pictures: enough however large the ball, which may be close to the lens."""
_STRAIGHT = 1.5


def in_play(path: np.ndarray) -> np.ndarray:
    """(n,) bool for the nodes (n, COLUMNS) of a path."""
    keep = np.zeros(len(path), bool)
    starts = (np.flatnonzero(path[1:, JOIN] == START) + 1).tolist()
    for first, stop in pairwise([0, *starts, len(path)]):
        keep[first:stop] = stop - first > 3 and _flies(path[first:stop])
    return keep


def _flies(run: np.ndarray) -> bool:
    """Judged by shape more than speed, so that slow motion passes."""
    diameter = min(run[:, SIZE].sum() / len(run), _AMPLE_TRAVEL / _LEAST_TRAVEL)
    x, y = run[:, X], run[:, Y]
    across, down = x.max() - x.min(), y.max() - y.min()
    if math.hypot(across, down) < _LEAST_TRAVEL * diameter or down < _LEAST_DROP * diameter:
        return False
    if run[:, PACE].max() > 1.5 * BRISK:
        return True
    # Slow throughout: a rolling ball, unless it curves or turns back.
    dx, dy = x[-1] - x[0], y[-1] - y[0]
    chord = math.hypot(dx, dy)
    bulge = np.abs((x - x[0]) * dy - (y - y[0]) * dx).max()
    return bool(bulge > _STRAIGHT * diameter * chord or chord < 0.8 * math.hypot(across, down))
