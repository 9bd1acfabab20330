"""Short made-up recordings: a stretch of real footage, filmed and compressed afresh, with balls pasted in."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import av
import cv2
import numpy as np

from ballmark.detect.foreground import KEY_INTERVAL
from ballmark.records import Frame
from ballmark.train.ball_paste import Mark, draw, random_optics, random_sprite
from ballmark.video.frames import to_frame

_SPRITES = 26
_WATCHED = 15

Marked = tuple[Frame, list[Mark], bool]
"""A frame, the balls in it, and whether those are all that it holds."""


def restage(
    rng: np.random.Generator, pictures: Sequence[np.ndarray], balls: np.ndarray, fps: float
) -> Iterator[Marked]:
    """`pictures` are consecutive, (height, width, 3) Y, Cb, Cr; `balls` (n, 2) is the real ball, NaN if unknown."""
    size = (1280, 720) if rng.random() < 0.85 else (854, 480)
    slowed = int(rng.choice([1, 3], p=[0.85, 0.15]))
    fps = min(fps * slowed, 180 if slowed > 1 else 75)
    # Two lone frames give the background its keys, which spares compressing all those between.
    second, third = (math.ceil(key * KEY_INTERVAL * fps) for key in (1, 2))
    count = min(third + _WATCHED, (len(pictures) - 1) * slowed + 1)
    shown = [index for index in range(count) if index in (0, second) or index >= third]
    times = rng.integers(len(pictures) - math.ceil((count - 1) / slowed)) + np.arange(count) / slowed
    times = times[:: rng.choice([1, -1])]
    views = _camera_work(rng, pictures[0].shape[1::-1], size, count, fps)
    recoloured = rng.random() < 0.5
    grade, sky, optics = _grade(rng, recoloured), _sky(rng, size), random_optics(rng)
    busy = _busy_places(pictures, times, views)
    sprites = [random_sprite(rng, size, (min(third, count), count), fps, busy) for _ in range(_SPRITES)]
    grain = (
        rng.normal(0, rng.choice([0.3, 1.5, 3], p=[0.5, 0.3, 0.2]), (size[1] + 16, size[0] + 16))
        .round()
        .astype(np.int8)
    )
    painted, marks, complete = [], [], []
    for index in shown:
        time, view = times[index], views[index]
        before, after = math.floor(time), math.ceil(time)
        picture = _filmed(pictures[before], view, size)
        if after != before:
            picture = cv2.addWeighted(picture, after - time, _filmed(pictures[after], view, size), time - before, 0)
        picture = cv2.transform(picture, grade)
        picture[: len(sky)] = sky
        real = [view @ (*balls[source], 1) for source in {before, after} if np.isfinite(balls[source]).all()]
        plain = not recoloured and before == after and not len(sky)
        pasted = (draw(picture, sprite, index, optics) for sprite in sprites)
        marks.append([Mark(u, v, usable=plain) for u, v in real] + [mark for mark in pasted if mark])
        complete.append(bool(np.isfinite(balls[[before, after]]).all()))
        luma, cb, cr = cv2.split(picture)
        down, across = rng.integers(16, size=2)
        luma = cv2.add(luma, grain[down : down + size[1], across : across + size[0]], dtype=cv2.CV_8U)
        chroma = [cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for plane in (cb, cr)]
        painted.append(np.vstack([luma, np.vstack(chroma).reshape(-1, size[0])]))
    decoded = _compressed(painted, size, rng)
    for index, frame, balls_in_it, accounted in zip(shown, decoded, marks, complete, strict=True):
        yield to_frame(frame, index, index / fps, size), balls_in_it if index > third else [], accounted


def _filmed(picture: np.ndarray, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.warpAffine(picture, view, size, borderMode=cv2.BORDER_REPLICATE)


def _camera_work(
    rng: np.random.Generator, source: tuple[int, ...], size: tuple[int, int], count: int, fps: float
) -> list[np.ndarray]:
    """A (2, 3) map from source pixels for each frame: a random crop and mirror, now and then hand-held or panning."""
    fill = max(size[0] / source[0], size[1] / source[1])
    zoom = fill * rng.choice([1, rng.uniform(1, 1.7), rng.uniform(1.7, 3.2)], p=[0.3, 0.5, 0.2])
    centre = np.array(source) / 2 + (source - np.array(size) / zoom) * (rng.beta(2, 2, 2) - 0.5)
    linear = zoom * np.diag([rng.choice([1, -1]), 1])
    unsteady = rng.choice([0, 4, 40], p=[0.7, 0.15, 0.15])
    speeds = rng.normal(0, unsteady, 2) + np.cumsum(rng.normal(0, 3 * unsteady / math.sqrt(fps), (count, 2)), axis=0)
    shifts = np.cumsum(speeds, axis=0) / fps
    return [np.column_stack([linear, np.array(size) / 2 - linear @ centre + shift]) for shift in shifts]


def _grade(rng: np.random.Generator, recoloured: bool) -> np.ndarray:
    """A (3, 4) map of Y, Cb, Cr. Turning the hue makes courts, shirts and shoes of every colour."""
    turn = rng.uniform(-math.pi, math.pi) if recoloured else rng.normal(0, 0.1)
    cos, sin = rng.uniform(0.5, 1.3) * np.array([math.cos(turn), math.sin(turn)])
    linear = np.array([[rng.uniform(0.6, 1.25), 0, 0], [0, cos, -sin], [0, sin, cos]])
    return np.column_stack([linear, rng.normal(128, (18, 3, 3)) - linear @ np.full(3, 128)])


def _sky(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    """Rows to put at the top of the picture, since broadcasts show no sky; usually none."""
    clear = np.array([rng.uniform(130, 235), rng.uniform(128, 165), rng.uniform(105, 128)])
    cloud = np.array([rng.uniform(190, 250), 128, 128])
    coarse = clear + rng.random((3, 8, 1)) * rng.random() * (cloud - clear)
    rows = int(size[1] * rng.uniform(0.15, 0.35))
    return cv2.resize(coarse.astype(np.uint8), (size[0], rows))[: rows * (rng.random() < 0.2)]


def _busy_places(pictures: Sequence[np.ndarray], times: np.ndarray, views: list[np.ndarray]) -> np.ndarray:
    """(n, 3) frame, u, v where the footage changes strongly, late enough for the background to be known."""
    index = max(len(times) - _WATCHED // 2, 0)
    now, then = (pictures[int(times[i])][::8, ::8, 0] for i in (index, index // 2))
    rows, columns = np.nonzero(cv2.absdiff(now, then) > 40)
    uv = np.column_stack([8 * columns, 8 * rows, np.ones(len(rows))]) @ views[index].T
    return np.column_stack([np.full(len(uv), index), uv])


def _compressed(pictures: list[np.ndarray], size: tuple[int, int], rng: np.random.Generator) -> Iterator[av.VideoFrame]:
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 30)
    encoder.thread_count = decoder.thread_count = 1
    encoder.options = {"crf": str(rng.integers(19, 35)), "g": str(rng.choice([10, 250])), "preset": "superfast"}
    packets = []
    for index, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(picture, format="yuv420p")
        frame.pts = index
        packets += encoder.encode(frame)
    for packet in [*packets, *encoder.encode(None), None]:
        yield from decoder.decode(packet)
