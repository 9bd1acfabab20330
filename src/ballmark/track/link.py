"""Candidates to the track of the ball in play."""

import math
from array import array
from bisect import bisect_left

import numpy as np

from ballmark.records import Candidates, Track
from ballmark.track.link_search import COLUMNS, EVIDENCE, JOINS, ROW, SIZE, T, X, Y, extend, trace

RECENT = 4.0


class Linker:
    def __init__(self, image_size: tuple[int, int]) -> None:
        self._side = math.sqrt(image_size[0] * image_size[1])
        self._frame, self._t, self._source = array("q"), array("d"), array("q")
        self._nodes = np.zeros((1024, COLUMNS))
        self._count = 0
        self._best = -1
        self._step = 1 / 30

    def push(self, candidates: Candidates) -> None:
        row = len(self._t)
        repeated = candidates.repeated and row > 0
        self._frame.append(candidates.frame)
        self._t.append(candidates.t)
        self._source.append(self._source[-1] if repeated else row)
        if repeated:
            return
        if row:
            self._step += max(0.1, 1 / row) * (candidates.t - self._t[self._source[-2]] - self._step)
        keep = np.repeat(np.flatnonzero(candidates.score > 0.02), JOINS)
        first, stop = self._count, self._count + len(keep)
        if stop > len(self._nodes):
            self._nodes = np.resize(self._nodes, (2 * stop, COLUMNS))
        new = self._nodes[first:stop]
        score = np.minimum(candidates.score[keep], 0.9)
        new[:, ROW], new[:, T] = row, candidates.t
        new[:, X : Y + 1], new[:, SIZE] = candidates.uv[keep] / self._side, candidates.size[keep] / self._side
        new[:, EVIDENCE] = np.log(score / (1 - score)) + 3.0
        self._count, self._best = stop, extend(self._nodes, first, stop, self._best, self._step)

    def recent(self) -> Track:
        return self._track(bisect_left(self._t, self._t[-1] - RECENT) if self._t else 0)

    def finish(self) -> Track:
        return self._track(0)

    def _track(self, first: int) -> Track:
        t = np.array(self._t[first:])
        uv = np.full((len(t), 2), np.nan)
        if len(t):
            path = np.empty(len(t), np.int64)
            nodes = self._nodes[path[trace(self._nodes, self._best, t[0], path) :]]
            uv[nodes[:, ROW].astype(int) - first] = nodes[:, X : Y + 1] * self._side
            uv = uv[np.maximum(np.array(self._source[first:]) - first, 0)]
        return Track(np.array(self._frame[first:]), t, uv)
