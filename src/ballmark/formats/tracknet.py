"""The tables of the TrackNet family. None of them holds times or the picture's size."""

import re
from pathlib import Path

import numpy as np

from ballmark.formats.sightings import Sightings
from ballmark.formats.tables import Table, write_table
from ballmark.records import Track

_LABEL_COLUMNS = ("file name", "visibility", "x-coordinate", "y-coordinate")
_GUESSED = 3
_FRAME_IN_NAME = re.compile(r"([0-9]{1,9})(\.[a-z]+)?$", re.IGNORECASE)


def is_labels(header: list[str]) -> bool:
    return {"file_name", "visibility", "x_coordinate", "y_coordinate"} <= set(header)


def is_predictions(header: list[str]) -> bool:
    return {"frame", "x", "y"} <= set(header) and ("visibility" in header or "ball" in header)


def read_labels(table: Table, _: tuple[int, int]) -> Sightings:
    """The first TrackNet's Label.csv."""
    matches = [_FRAME_IN_NAME.search(name[-30:]) for name in table.text("file name")]
    table.refuse(np.array([not match for match in matches]), "file name", "has no frame number. Name it like 0012.jpg")
    frame = np.array([int(match[1]) for match in matches if match])
    table.require_rising(frame, "file name")
    uv, visibility = table.pairs("x-coordinate", "y-coordinate"), table.numbers("visibility")
    uv[(visibility == 0) | (visibility == _GUESSED)] = np.nan
    return Sightings(frame, uv)


def read_predictions(table: Table, image_size: tuple[int, int]) -> Sightings:
    """What TrackNetV2 and later write, in pixels or in shares of the picture."""
    frame = _counted_singly(table.whole("frame"))
    table.require_rising(frame, "frame")
    uv = table.pairs("x", "y")
    uv[table.numbers("visibility" if "visibility" in table else "ball") == 0] = np.nan
    return Sightings(frame, uv if (uv > 1.5).any() else uv * image_size)


def write_labels(path: Path, track: Track) -> None:
    frames, seen, x, y = _every_frame(track, None)
    write_table(path, dict(zip(_LABEL_COLUMNS, ([f"{frame:04}.jpg" for frame in frames], seen, x, y), strict=True)))


def write_predictions(path: Path, track: Track) -> None:
    write_table(path, dict(zip(("Frame", "Visibility", "X", "Y"), _every_frame(track, 0), strict=True)))


def _counted_singly(frame: np.ndarray) -> np.ndarray:
    """TrackNetV4 gives one number to each group of three consecutive frames."""
    row = np.arange(len(frame))
    for step in (1, 3):
        if len(frame) >= 3 and np.array_equal(frame, frame[0] + row // 3 * step):
            return frame[0] * 3 // step + row
    return frame


def _every_frame(track: Track, absent: int | None) -> tuple[range, list[int], list[int | None], list[int | None]]:
    # TrackNet's loaders count rows from the video's first frame, and expect whole pixels.
    frames = range(track.frame[-1] + 1)
    pixels = dict(
        zip(track.frame[track.seen].tolist(), np.rint(track.uv[track.seen]).astype(int).tolist(), strict=True)
    )
    x, y = ([pixels[frame][axis] if frame in pixels else absent for frame in frames] for axis in (0, 1))
    return frames, [int(frame in pixels) for frame in frames], x, y
