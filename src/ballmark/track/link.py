"""Candidates to the track of the ball in play."""

import math
from array import array
from bisect import bisect_left

import numpy as np

from ballmark.errors import InputError
from ballmark.records import Candidates, Track
from ballmark.track.link_runs import in_play
from ballmark.track.link_search import COLUMNS, EVIDENCE, JOINS, MERIT, ROW, T, X, Y, extend, trace

RECENT = 4.0
"""Seconds that `recent` covers."""
_HINDSIGHT = 10.0
"""Seconds after which the best path is taken as final, and its rivals are forgotten."""
_OVERLAP = 4.0
_LEAST_SCORE, _MOST_SCORE = 0.02, 0.99
_MOST_CANDIDATES = 16
_PRIOR = 1.8
"""Added to a candidate's log-odds: one that lies on a path is likelier than one taken alone."""


class Linker:
    """Finds the one path through the frames' candidates that is most like a ball in play. Keeps 40 bytes a frame."""

    def __init__(self, image_size: tuple[int, int]) -> None:
        self._side = math.sqrt(image_size[0] * image_size[1])
        self._frame, self._t = array("q"), array("d")
        self._original = array("q")
        """For each row, itself or the row that it repeats."""
        self._settled = array("d")
        """u and v for the first rows."""
        self._nodes = np.zeros((1024, COLUMNS))
        self._count = 0
        self._best = -1
        self._step = 1 / 30

    def push(self, candidates: Candidates) -> None:
        """Take the next frame's candidates."""
        row = len(self._t)
        if not math.isfinite(candidates.t) or (row and candidates.t < self._t[-1]):
            raise InputError(f"Frame {candidates.frame} is out of order, at {candidates.t} s. Push frames by time.")
        repeated = candidates.repeated and row > 0
        if row and not repeated:
            interval = min(max(candidates.t - self._t[self._original[-1]], 1e-4), 0.2)
            self._step += max(0.1, 1 / row) * (interval - self._step)
        self._frame.append(candidates.frame)
        self._t.append(candidates.t)
        self._original.append(self._original[-1] if repeated else row)
        if not repeated:
            self._add_nodes(candidates, row)
        if candidates.t - self._t[len(self._settled) // 2] > 2 * _HINDSIGHT:
            self._settle(candidates.t - _HINDSIGHT)

    def recent(self) -> Track:
        """The last `RECENT` seconds, as known now. Later frames may change it."""
        first = bisect_left(self._t, self._t[-1] - RECENT) if self._t else 0
        return Track(np.array(self._frame[first:]), np.array(self._t[first:]), self._positions(first))

    def finish(self) -> Track:
        """A row for every frame pushed."""
        settled = np.array(self._settled).reshape(-1, 2)
        return Track(np.array(self._frame), np.array(self._t), np.vstack([settled, self._positions(len(settled))]))

    def _add_nodes(self, candidates: Candidates, row: int) -> None:
        listed = zip(candidates.score.tolist(), candidates.uv.tolist(), candidates.size.tolist(), strict=True)
        usable = [each for each in listed if each[0] > _LEAST_SCORE and math.isfinite(sum(each[1]) + each[2])]
        first = self._count
        if first + JOINS * _MOST_CANDIDATES > len(self._nodes):
            self._nodes = np.vstack([self._nodes, np.zeros_like(self._nodes)])
        for score, (u, v), size in sorted(usable, reverse=True)[:_MOST_CANDIDATES]:
            score = min(score, _MOST_SCORE)
            lengths = u / self._side, v / self._side, max(size, 1) / self._side
            evidence = math.log(score / (1 - score)) + _PRIOR
            self._nodes[self._count : self._count + JOINS, : EVIDENCE + 1] = row, candidates.t, *lengths, evidence
            self._count += JOINS
        self._best = extend(self._nodes, first, self._count, self._best, self._step)

    def _positions(self, first: int) -> np.ndarray:
        """(n, 2) pixels for the rows from `first` on."""
        if first == len(self._t):
            return np.empty((0, 2))
        # Start earlier, so that a run is not judged by its tail alone.
        since = self._t[self._original[first]] - _OVERLAP
        earliest = bisect_left(self._t, since)
        path = np.empty(len(self._t) - earliest, np.int64)
        nodes = self._nodes[path[trace(self._nodes, self._best, since, path) :]]
        nodes = nodes[in_play(nodes)]
        uv = np.full((len(path), 2), np.nan)
        uv[nodes[:, ROW].astype(int) - earliest] = nodes[:, X : Y + 1] * self._side
        return uv[np.array(self._original[first:]) - earliest]

    def _settle(self, until: float) -> None:
        first = len(self._settled) // 2
        self._settled.frombytes(self._positions(first)[: bisect_left(self._t, until) - first].tobytes())
        stale = int(np.searchsorted(self._nodes[: self._count, T], until - _OVERLAP))
        lead = self._nodes[self._best, MERIT] if self._best >= 0 else 0.0
        self._count, self._best = self._count - stale, max(self._best - stale, -1)
        self._nodes[: self._count] = self._nodes[stale : stale + self._count]
        self._nodes[: self._count, MERIT] -= lead
