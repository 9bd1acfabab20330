"""A ball's centre from the full-size luma, which is about three times finer than the judge's estimate."""

import math

import cv2
import numpy as np

from ballmark.compiled import compiled
from ballmark.detect.foreground import Foreground

_MARGIN = 3.5
_FAINTEST = 12.0
_FLOOR, _CEILING = 0.2, 1.0
"""Shares of the peak cover. Below the floor is noise; above the ceiling is the ball's own shading."""
_FELT = 215.0
_LIKE_FELT = 50.0
_MOST_CLUTTER = 0.09


@compiled
def _centroid(crops: np.ndarray, x: float, y: float, radius: float) -> tuple[float, float]:
    """Of the ball within `radius` of `x`, `y` in `crops[0]`, against the median of three more. NaN if unclear."""
    side = crops.shape[1]
    peak = felt = clutter = rim = 0.0
    for row in range(side):
        for column in range(side):
            a, b, c = crops[1, row, column], crops[2, row, column], crops[3, row, column]
            crops[1, row, column] = max(min(a, b), min(max(a, b), c))
            change = crops[0, row, column] - crops[1, row, column]
            away = math.sqrt((column - x) * (column - x) + (row - y) * (row - y))
            if away < radius - _MARGIN + 1 and abs(change) > abs(peak):
                peak, felt = change, crops[0, row, column]
            elif radius < away < radius + 2:
                clutter, rim = clutter + abs(change), rim + 1
    if abs(peak) < _FAINTEST or clutter > _MOST_CLUTTER * abs(peak) * rim:
        return math.nan, math.nan
    # Over a white line the same cover changes the picture less, which would push a plain centroid off the line.
    sign, under_peak = math.copysign(1.0, peak), felt - peak
    felt = max(felt, _FELT) if peak > 0 else felt
    full = abs(peak) / max(sign * (felt - under_peak), _LIKE_FELT)
    total = across = down = 0.0
    for row in range(side):
        for column in range(side):
            ground = crops[1, row, column]
            cover = sign * (crops[0, row, column] - ground) / max(sign * (felt - ground), _LIKE_FELT) / full
            inside = min(max(radius - math.sqrt((column - x) * (column - x) + (row - y) * (row - y)), 0.0), 1.0)
            weight = inside * max(min(cover, _CEILING) - _FLOOR, 0.0)
            total, across, down = total + weight, across + weight * column, down + weight * row
    return across / total, down / total


def refine_centre(foreground: Foreground, u: float, v: float, extent: float) -> tuple[float, float]:
    """Pixels in and out. The estimate is returned as it came where the ball is faint or touches something else."""
    scale = 2 / foreground.cell
    x, y, radius = (u + 0.5) * scale - 0.5, (v + 0.5) * scale - 0.5, 0.55 * extent * scale + _MARGIN
    half, column, row = int(radius) + 3, round(x), round(y)
    if not (0 <= column < foreground.image_size[0] * scale and 0 <= row < foreground.image_size[1] * scale):
        return u, v
    crops = np.empty((4, 2 * half + 1, 2 * half + 1), np.float32)
    for crop, (luma, place) in zip(crops, foreground.lumas_at(column, row), strict=True):
        cv2.getRectSubPix(luma, crop.shape, place, crop, cv2.CV_32F)
    across, down = _centroid(crops, half + x - column, half + y - row, radius)
    right, lower = column - half + across - x, row - half + down - y
    agrees = math.hypot(right, lower) < 1.2 + 0.12 * radius
    return (u + right / scale, v + lower / scale) if agrees else (u, v)
