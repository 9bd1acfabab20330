"""Spots: places where the change plane peaks and stands clear of its surroundings, at three scales.

A spot is a row of column, row and stride. The stride, 1, 2 or 4 cells, is the spacing at which it is sampled.
"""

import numpy as np

from ballmark.compiled import compiled
from ballmark.detect.foreground import SMOOTH, Foreground
from ballmark.detect.pixels import blur_and_halve, frozen

_MOST_BY_STRIDE = {1: 96, 2: 24, 4: 8}
_FAINTEST = 3
_GRADES = 128
_NEAR_GRADES = 36
_NEAR_LOG_ODDS = 3.0

Circle = tuple[float, float, float]
"""Column, row and radius in cells: where the ball is expected. Spots in it get the benefit of the doubt."""
NOWHERE = (0.0, 0.0, 0.0)


@compiled
def _find_peaks(smooth: np.ndarray, flags: np.ndarray, words: np.ndarray, peaks: np.ndarray) -> int:
    """Fill `peaks` with column, row and grade of salience for each local extreme; return how many.

    `flags` is a zeroed row of scratch; `words` is the same memory as uint64, to skip eight flat cells at a time.
    """
    rows, columns = smooth.shape
    count = 0
    for y in range(1, rows - 1):
        above, level, below = smooth[y - 1], smooth[y], smooth[y + 1]
        for x in range(columns - 2):
            a, b, c, d = above[x], above[x + 1], above[x + 2], level[x]
            e, f, g, h = level[x + 2], below[x], below[x + 1], below[x + 2]
            centre = level[x + 1]
            top = (centre >= max(a, b, c, d, np.uint8(128 + _FAINTEST))) & (centre > max(e, f, g, h))
            bottom = (centre <= min(a, b, c, d, np.uint8(128 - _FAINTEST))) & (centre < min(e, f, g, h))
            flags[x + 1] = top | bottom
        for word in range(len(words)):
            if words[word] == 0:
                continue
            for x in range(8 * word, 8 * word + 8):
                if flags[x] == 0 or count == len(peaks):
                    continue
                around = np.int64(0)
                for k in range(9):
                    dx, dy = k % 3 - 1, k // 3 - 1
                    reach = 3 + k % 2
                    row, column = min(max(y + reach * dy, 0), rows - 1), min(max(x + reach * dx, 0), columns - 1)
                    around += abs(np.int64(smooth[np.uint64(row), np.uint64(column)]) - 128)
                height = abs(np.int64(level[x]) - 128)
                # A ball is more often brighter than its background than darker.
                salience = (1.0 if level[x] > 128 else 0.6) * height / ((around - height) / 8 + 2.0)
                peaks[count, 0], peaks[count, 1], peaks[count, 2] = x, y, min(int(24 * salience), _GRADES - 1)
                count += 1
    return count


@compiled
def _keep_best(peaks: np.ndarray, stride: int, expected: Circle, spots: np.ndarray) -> int:
    """Fill `spots` with the peaks of highest grade, in no order; return how many."""
    tally = np.zeros(_GRADES, np.int64)
    x, y, radius = expected
    for i in range(len(peaks)):
        right, down = peaks[i, 0] * stride - x, peaks[i, 1] * stride - y
        if right * right + down * down < radius * radius:
            peaks[i, 2] = min(peaks[i, 2] + _NEAR_GRADES, _GRADES - 1)
        tally[peaks[i, 2]] += 1
    lowest, spare = _GRADES - 1, len(spots)
    while lowest > 0 and tally[lowest] < spare:
        spare -= tally[lowest]
        lowest -= 1
    count = 0
    for i in range(len(peaks)):
        spare -= peaks[i, 2] == lowest
        if peaks[i, 2] > lowest or (peaks[i, 2] == lowest and spare >= 0):
            spots[count, 0], spots[count, 1] = peaks[i, 0] * stride + stride // 2, peaks[i, 1] * stride + stride // 2
            spots[count, 2] = stride
            count += 1
    return count


def find_spots(foreground: Foreground, expected: Circle = NOWHERE) -> np.ndarray:
    """(n, 3) int64: the most salient spots at each scale."""
    smooth, change = foreground.planes[SMOOTH], foreground.half_change
    peaks = np.empty((smooth.size // 16, 3), np.int32)
    spots = np.empty((sum(_MOST_BY_STRIDE.values()), 3), np.int64)
    count = 0
    for stride, most in _MOST_BY_STRIDE.items():
        if stride > 1:
            smooth = np.full(change.shape, 128, np.uint8)
            half = np.full((len(change) // 2, change.shape[1] // 2), 128, np.uint8)
            blur_and_halve(change, smooth, half)
            smooth, change = frozen(smooth), half
        words = np.zeros(smooth.shape[1] // 8 + 1, np.uint64)
        found = _find_peaks(smooth, words.view(np.uint8), words, peaks)
        count += _keep_best(peaks[:found], stride, expected, spots[count : count + most])
    return spots[:count]


@compiled
def choose_spots(spots: np.ndarray, promise: np.ndarray, expected: Circle, chosen: np.ndarray) -> int:
    """Fill `chosen` with separate spots of positive `promise`, best first; return how many. Uses up `promise`."""
    x, y, radius = expected
    for i in range(len(spots)):
        if (spots[i, 0] - x) * (spots[i, 0] - x) + (spots[i, 1] - y) * (spots[i, 1] - y) < radius * radius:
            promise[i] += _NEAR_LOG_ODDS
    for count in range(len(chosen)):
        best = 0
        for i in range(len(spots)):
            if promise[i] > promise[best]:
                best = i
        if promise[best] <= 0:
            return count
        chosen[count, 0], chosen[count, 1], chosen[count, 2] = spots[best, 0], spots[best, 1], spots[best, 2]
        for i in range(len(spots)):
            apart = max(abs(spots[i, 0] - spots[best, 0]), abs(spots[i, 1] - spots[best, 1]))
            if apart <= 2 * max(spots[i, 2], spots[best, 2]):
                promise[i] = 0
    return len(chosen)
