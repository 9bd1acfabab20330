"""The default ball detector."""

import numpy as np

from ballmark.camera import Camera
from ballmark.detect.foreground import SMOOTH, Foreground
from ballmark.detect.spots import find_spots
from ballmark.records import Candidates, Frame
from ballmark.sports import Sport


class MotionDetector:
    def __init__(self, sport: Sport) -> None:
        self._foreground: Foreground | None = None

    def push(self, frame: Frame, camera: Camera | None = None) -> list[Candidates]:
        foreground = self._foreground = self._foreground or Foreground(frame)
        if not foreground.advance(frame):
            return [Candidates(frame.index, frame.t, np.empty((0, 2)), np.empty(0), np.empty(0), repeated=True)]
        spots, salience = find_spots(foreground.planes)
        kept: list[np.ndarray] = []
        for index in np.argsort(-salience)[:10]:
            x, y, stride = spots[index]
            left, top = max(x - 5 * stride, 0), max(y - 5 * stride, 0)
            window = foreground.planes[SMOOTH, top : y + 5 * stride + 1, left : x + 5 * stride + 1] - 128.0
            weight = np.maximum(window / (window[y - top, x - left] or np.inf) - 0.4, 0)
            if weight.sum() > 0:
                rows, columns = np.indices(weight.shape)
                centre = np.array([left + np.average(columns, weights=weight), top + np.average(rows, weights=weight)])
                if all(np.hypot(*(centre - other[:2])) > 6 for other in kept):
                    kept.append(np.array([*centre, salience[index]]))
        found = np.array(kept).reshape(-1, 3)
        uv = (found[:, :2] + 0.5) * foreground.cell - 0.5
        score = 1 / (1 + (5 / found[:, 2]) ** 4)
        return [Candidates(frame.index, frame.t, uv, score, np.full(len(uv), 3.0 * foreground.cell))]

    def flush(self) -> list[Candidates]:
        self._foreground = None
        return []
