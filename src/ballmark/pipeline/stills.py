"""Small pictures kept on the way through a video, so that the report never has to read it again."""

import bisect

import cv2
import numpy as np

from ballmark.camera import Camera
from ballmark.records import Frame

_INTERVAL = 0.4
_SMALL, _LARGE = 480, 1280


def _jpeg(frame: Frame, longest_side: int, quality: int) -> bytes:
    scale = min(1.0, longest_side / max(frame.image_size))
    width, height = (max(1, round(side * scale / 2)) for side in frame.image_size)
    luma = cv2.resize(frame.luma, (2 * width, 2 * height))
    small = Frame(0, 0.0, luma, cv2.resize(frame.cb, (width, height)), cv2.resize(frame.cr, (width, height)))
    return np.asarray(cv2.imencode(".jpg", small.to_bgr(), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]).tobytes()


class Stills:
    def __init__(self) -> None:
        self._small: list[tuple[float, bytes]] = []
        self._large: list[tuple[float, bytes]] = []
        self._scene: Camera | None = None

    def push(self, frame: Frame, scene: Camera | None) -> None:
        if scene is not None and scene is not self._scene:
            self._large.append((frame.t, _jpeg(frame, _LARGE, 80)))
        self._scene = scene
        if scene is not None and (not self._small or frame.t >= self._small[-1][0] + _INTERVAL):
            self._small.append((frame.t, _jpeg(frame, _SMALL, 65)))

    def small_near(self, t: float) -> tuple[float, bytes] | None:
        after = bisect.bisect(self._small, t, key=lambda still: still[0])
        return min(self._small[max(0, after - 1) : after + 1], key=lambda still: abs(still[0] - t), default=None)

    def large_within(self, start: float, stop: float) -> tuple[float, bytes] | None:
        return next((still for still in self._large if start <= still[0] <= stop), None)
