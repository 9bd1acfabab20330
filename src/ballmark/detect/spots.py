"""Spots: places where the change plane peaks and stands clear of its surroundings, at three scales."""

import cv2
import numpy as np

from ballmark.compiled import compiled
from ballmark.detect.foreground import CHANGE, SMOOTH, shrink

STRIDES = (1, 2, 4)
"""Cells between samples at each scale."""
_MOST = (96, 32, 12)
_FAINTEST = 3
_RUN = 32


@compiled
def _find_peaks(smooth: np.ndarray, peaks: np.ndarray) -> int:
    """Fill `peaks` with column, row and salience of each local extreme; return how many."""
    rows, columns = smooth.shape
    count = 0
    for y in range(1, rows - 1):
        line = smooth[y]
        for run in range((columns + _RUN - 1) // _RUN):
            # Nearly every run is flat. Unsigned indices and a fixed length let this test be a few vector instructions.
            first = np.uint64(min(run * _RUN, columns - _RUN))
            active = False
            for k in range(_RUN):
                active |= np.uint8(line[first + np.uint64(k)] - np.uint8(129 - _FAINTEST)) > np.uint8(2 * _FAINTEST - 2)
            if not active:
                continue
            for x in range(max(run * _RUN, 1), min(run * _RUN + _RUN, columns - 1)):
                centre = np.int64(line[x])
                sign = 1 if centre > 128 else -1
                height = sign * (centre - 128)
                if height < _FAINTEST or sign * (centre - line[x - 1]) < 0 or sign * (centre - line[x + 1]) <= 0:
                    continue
                highest = True
                for k in range(x - 1, x + 2):
                    highest &= sign * (centre - smooth[y - 1, k]) >= 0 and sign * (centre - smooth[y + 1, k]) > 0
                if not highest or count == len(peaks):
                    continue
                around = 0
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        reach = 3 if dx != 0 and dy != 0 else 4
                        row, column = min(max(y + reach * dy, 0), rows - 1), min(max(x + reach * dx, 0), columns - 1)
                        around += abs(np.int64(smooth[row, column]) - 128)
                clutter = (around - height) / 8
                peaks[count, 0] = x
                peaks[count, 1] = y
                peaks[count, 2] = (1.0 if sign > 0 else 0.6) * height / (clutter + 2.0)
                count += 1
    return count


def find_spots(planes: np.ndarray) -> np.ndarray:
    """(n, 3) int64 column, row and stride in cells; the most salient first at each scale."""
    peaks = np.empty((8192, 3))
    change, smooth = planes[CHANGE], planes[SMOOTH]
    found = [np.empty((0, 4))]
    for stride, most in zip(STRIDES, _MOST, strict=True):
        if stride > 1:
            change = shrink(change, 2)
            smooth = cv2.GaussianBlur(change, (3, 3), 0)
        if smooth.shape[1] < _RUN:
            break
        count = _find_peaks(smooth, peaks)
        best = peaks[np.argsort(-peaks[:count, 2], kind="stable")[:most]]
        level = np.empty((len(best), 4))
        level[:, :2], level[:, 2], level[:, 3] = best[:, :2] * stride + stride // 2, stride, best[:, 2]
        found.append(level)
    spots = np.concatenate(found)
    return spots[:, :3].astype(np.int64)
