"""Drawing what moves onto a copy of the scenery. `hidden` (h, w) is how much something in front hides of it."""

import cv2
import numpy as np

from ballmark.camera import Camera
from ballmark.synth.scenery import Colour

_SHIFT = 4
Window = tuple[slice, slice]


def draw_streak(
    picture: np.ndarray,
    uv: np.ndarray,
    radius: float,
    colour: Colour,
    hidden: np.ndarray | None = None,
    opacity: float = 1.0,
    squash: float = 1.0,
) -> None:
    """A disc that passes through the pixels `uv` (n, 2) while the shutter is open; `squash` flattens it."""
    window = _window(picture, uv, radius + 1.5)
    if window is None:
        return
    rows, columns = window
    count = int(np.clip(np.linalg.norm(np.diff(uv, axis=0), axis=1).sum() / max(0.6 * radius, 0.7), 1, 24))
    places = (np.arange(count) + 0.5) / count * (len(uv) - 1)
    u, v = (np.interp(places, np.arange(len(uv)), axis).astype(np.float32)[:, None, None] for axis in uv.T)
    # A disc thinner than a pixel is drawn wider and fainter.
    wide, high = max(radius, 0.8), max(radius * squash, 0.8)
    across = np.arange(columns.start, columns.stop, dtype=np.float32) - u
    down = (np.arange(rows.start, rows.stop, dtype=np.float32)[:, None] - v) * (wide / high)
    cover = np.clip(0.5 + (wide - np.hypot(across, down)) / 1.4, 0, 1).mean(axis=0)
    cover *= opacity * radius * radius * squash / (wide * high)
    _blend(picture, window, cover[..., None] * np.array(colour, np.float32), cover, hidden)


def draw_rods(
    picture: np.ndarray,
    camera: Camera,
    rods: np.ndarray,
    widths: np.ndarray,
    colours: tuple[Colour, ...],
    hidden: np.ndarray | None = None,
    opacity: float = 1.0,
) -> None:
    """Rounded rods with ends (n, 2, 3) in the court frame, each over the ones before."""
    depth = depth_of(camera, rods)
    if depth.min() < 0.8:
        return
    uv, thickness = camera.project(rods), widths * camera.focal / depth.mean()
    window = _window(picture, uv.reshape(-1, 2), thickness.max() / 2 + 2)
    if window is None:
        return
    rows, columns = window
    layer = np.zeros((rows.stop - rows.start, columns.stop - columns.start, 4), np.uint8)
    ends = np.rint((uv - [columns.start, rows.start]) * 2**_SHIFT).astype(int).tolist()
    for (start, end), width, colour in zip(ends, thickness.tolist(), colours, strict=True):
        cv2.line(layer, start, end, (*colour, 255), max(round(width - 0.7), 1), cv2.LINE_AA, _SHIFT)
    _blend(picture, window, layer[..., :3] * np.float32(opacity), layer[..., 3] * np.float32(opacity / 255), hidden)


def depth_of(camera: Camera, xyz: np.ndarray) -> np.ndarray:
    return xyz @ camera.rotation[2] + camera.tvec[2]


def _window(picture: np.ndarray, uv: np.ndarray, margin: float) -> Window | None:
    if not np.isfinite(uv).all():
        return None
    size = picture.shape[1::-1]
    left, top = np.clip(uv.min(axis=0) - margin, 0, size).astype(int).tolist()
    right, bottom = np.clip(uv.max(axis=0) + margin + 1, 0, size).astype(int).tolist()
    return (slice(top, bottom), slice(left, right)) if right > left and bottom > top else None


def _blend(
    picture: np.ndarray, window: Window, paint: np.ndarray, cover: np.ndarray, hidden: np.ndarray | None
) -> None:
    """`paint` is already multiplied by `cover`."""
    change = paint - cv2.merge([cover] * 3) * picture[window]
    if hidden is not None:
        change *= cv2.merge([1 - hidden[window]] * 3)
    picture[window] = cv2.convertScaleAbs(change + picture[window])
