"""What differs from the last third of a second, on a grid of cells coarser than the picture's pixels."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ballmark.detect.shake import Anchor
from ballmark.records import Frame

GLOW, GLOW_BEFORE, SMOOTH, SMOOTH_BEFORE, CHANGE, CB, CR = range(7)
"""The planes. Glow is brightness plus yellowness, in which a ball stands out most. Change is glow less its
background, halved, about 128; smooth is change with its noise blurred away."""

KEY_INTERVAL = 0.12
"""Seconds between the three frames whose median is the background: time for a ball at its apex to fall clear."""
_THUMBNAIL = 4
_STILL_CELLS = 0.2
_CHANGED = 12
_LONGEST_REPEAT = 4


def cell_size(image_size: tuple[int, int]) -> int:
    """Pixels to a cell's side: 1 at 480p, 2 from 720p to 1440p, 4 at 4K."""
    side = math.sqrt(image_size[0] * image_size[1])
    return 1 if side < 800 else 2 ** max(1, math.ceil(math.log2(side / 1000)))


def shrink(plane: np.ndarray, factor: int) -> np.ndarray:
    """Block means, for a power of two. Halving is the only factor for which OpenCV is fast."""
    while factor > 1:
        height, width = len(plane) // 2, plane.shape[1] // 2
        plane = cv2.resize(plane[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        factor //= 2
    return plane


@dataclass(eq=False)
class Key:
    """One of the frames behind the background."""

    glow: np.ndarray
    luma: np.ndarray
    to_newest: np.ndarray | None = None
    """Homography from its cells to the newest key's; None if the camera has not moved."""


class Foreground:
    """Follows one run of frames of one size. After `advance`, `planes` (7, rows, columns) describes that frame."""

    def __init__(self, first: Frame) -> None:
        self.cell = cell_size(first.image_size)
        self.planes = np.full((7, len(first.luma) // self.cell, first.luma.shape[1] // self.cell), 128, np.uint8)
        self.keys: list[Key] = []
        self.to_frame: np.ndarray | None = None
        """Homography from the newest key's cells to this frame's; None while the camera is still."""
        self._slot = math.nan
        self._background = np.empty_like(self.planes[GLOW])
        self._scratch = np.empty_like(self._background)
        self._changed_before = 0
        self._repeats = 0
        self._due: Key | None = None

    def advance(self, frame: Frame) -> bool:
        """Take the next frame. False if it repeats the one before, which leaves the change planes as they were."""
        planes = self.planes
        if self._due is not None:
            self._renew_background(self._due)
        planes[GLOW_BEFORE] = planes[GLOW]
        self._read_colour(frame)
        if not self.keys:
            planes[GLOW_BEFORE] = planes[GLOW]
            self._renew_background(Key(planes[GLOW].copy(), frame.luma))
        elif self._is_repeat():
            return False
        # Slots are on the recording's clock, so that a run started in mid-recording picks the same keys.
        slot = math.floor(frame.t / KEY_INTERVAL + 1e-3)
        if slot != self._slot or self._shaking:
            self.to_frame = self._camera_move()
        if slot != self._slot:
            self._slot, self._due = slot, Key(planes[GLOW].copy(), frame.luma)
        background = self._aligned(self._background, self.to_frame, planes[GLOW])
        cv2.addWeighted(planes[GLOW], 0.5, background, -0.5, 128, dst=planes[CHANGE])
        planes[SMOOTH_BEFORE] = planes[SMOOTH]
        cv2.GaussianBlur(planes[CHANGE], (3, 3), 0, dst=planes[SMOOTH])
        return True

    def _read_colour(self, frame: Frame) -> None:
        planes = self.planes
        rows, columns = planes.shape[1:]
        for index, chroma in ((CB, frame.cb), (CR, frame.cr)):
            sized = cv2.resize(chroma, None, fx=2, fy=2) if self.cell == 1 else shrink(chroma, self.cell // 2)
            planes[index] = sized[:rows, :columns]
        cv2.addWeighted(shrink(frame.luma, self.cell), 0.8, planes[CB], -0.5, 72, dst=planes[GLOW])

    def _is_repeat(self) -> bool:
        """A re-encoded copy is not exact, so look for movement that stops dead."""
        cv2.absdiff(self.planes[GLOW], self.planes[GLOW_BEFORE], dst=self._scratch)
        changed = cv2.countNonZero(cv2.threshold(self._scratch, _CHANGED, 1, cv2.THRESH_BINARY, dst=self._scratch)[1])
        if 16 * changed + 8 < self._changed_before and self._repeats < _LONGEST_REPEAT:
            self._repeats += 1
            return True
        self._changed_before, self._repeats = changed, 0
        return False

    def _camera_move(self) -> np.ndarray | None:
        move = self._anchor.locate(shrink(self.planes[GLOW], _THUMBNAIL), _STILL_CELLS / _THUMBNAIL)
        return None if move is None else rescaled(move, _THUMBNAIL)

    def _renew_background(self, newest: Key) -> None:
        self._shaking = self.to_frame is not None
        for key in self.keys:
            key.to_newest = chained(key.to_newest, self.to_frame)
        self.keys = [*self.keys[-2:], newest]
        self.to_frame = self._due = None
        self._anchor = Anchor(shrink(newest.glow, _THUMBNAIL))
        first, second = (
            self._aligned(key.glow, key.to_newest, newest.glow)
            for key in (self.keys[0], self.keys[len(self.keys) // 2])
        )
        cv2.min(cv2.max(first, second, dst=self._scratch), newest.glow, dst=self._scratch)
        cv2.max(cv2.min(first, second, dst=self._background), self._scratch, dst=self._background)

    @staticmethod
    def _aligned(plane: np.ndarray, move: np.ndarray | None, beyond_edge: np.ndarray) -> np.ndarray:
        if move is None:
            return plane
        size = plane.shape[::-1]
        return cv2.warpPerspective(plane, move, size, dst=beyond_edge.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def chained(first: np.ndarray | None, then: np.ndarray | None) -> np.ndarray | None:
    """One homography after another, where None is no movement."""
    return first if then is None else then if first is None else then @ first


def rescaled(move: np.ndarray, factor: int) -> np.ndarray:
    """The same homography, for a grid `factor` times finer."""
    offset = (factor - 1) / 2
    finer = np.array([[factor, 0, offset], [0, factor, offset], [0, 0, 1]])
    coarser = np.array([[1, 0, -offset], [0, 1, -offset], [0, 0, factor]]) / factor
    return finer @ move @ coarser
