"""Detectors' boxes: YOLO label folders and MOT tables. Neither names its objects, so the ball is told by its size."""

import math
import re
from itertools import islice
from pathlib import Path

import numpy as np

from ballmark.errors import InputError
from ballmark.formats.sightings import Sightings, ball_in_play
from ballmark.formats.tables import MAX_BYTES, MAX_ROWS, Table, is_number
from ballmark.formats.text import MEGABYTE, read_text

MAX_FILES = 500_000
_LABEL_FILE = re.compile(r"(.*?)([0-9]{1,9})\.txt", re.IGNORECASE)
_COCO_SPORTS_BALL = 32


def is_mot(header: list[str]) -> bool:
    named = header[:2] == ["frame", "id"] and [name.removeprefix("bb_") for name in header[2:4]] == ["left", "top"]
    return len(header) >= 6 and (named or all(map(is_number, header[:6])))


def read_mot(table: Table, image_size: tuple[int, int]) -> Sightings:
    frame, identity = _from_zero(table.whole(0)), table.filled(1)
    corner, extent = table.pairs(2, 3), table.pairs(4, 5)
    table.refuse(extent.min(axis=1) < 0, 4, "starts a negative size. MOT rows are frame,id,left,top,width,height")
    uv, confidence = corner + extent / 2, table.numbers(6)
    if (confidence > 0).any():
        # In ground truth, 0 marks a row to be ignored.
        uv[confidence == 0] = np.nan
    if len(np.unique(frame)) < len(frame):
        side = np.nan_to_num(extent.max(axis=1))
        typical = np.where(identity < 0, side, _median_by(identity, side))
        uv[typical > max(4 * np.percentile(typical, 5), 0.02 * max(image_size))] = np.nan
    return ball_in_play(table.path, frame, uv, confidence)


def read_yolo(folder: Path, image_size: tuple[int, int]) -> Sightings:
    files = _label_files(folder / "labels" if (folder / "labels").is_dir() else folder)
    boxes: list[list[float]] = []
    for path, frame in zip(files, _from_zero(np.array(list(files.values()))).tolist(), strict=True):
        lines = read_text(path, MEGABYTE, may_be_empty=True).split("\n")
        boxes += [[frame, *_box(path, number, line)] for number, line in enumerate(lines, 1) if line.strip()]
        if len(boxes) > MAX_ROWS:
            raise InputError(f"{folder} is past the limit of {MAX_ROWS:,} boxes. Split it.")
    if not boxes:
        raise InputError(f"Every label file in {folder} is empty. Check that the detector found the ball.")
    frames, kind, x, y, width, height, confidence = np.array(boxes).T
    uv = np.column_stack([x, y]) * image_size
    uv[kind != _ball_class(kind, np.maximum(width * image_size[0], height * image_size[1]))] = np.nan
    return ball_in_play(folder, frames.astype(int), uv, confidence)


def _label_files(folder: Path) -> dict[Path, int]:
    """Each with the number in its name."""
    try:
        matches = (_LABEL_FILE.fullmatch(path.name) for path in folder.glob("[!.]*"))
        found = list(islice(filter(None, matches), MAX_FILES + 1))
        too_large = len(found) > MAX_FILES or sum((folder / match[0]).stat().st_size for match in found) > MAX_BYTES
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check the folder.") from error
    if too_large:
        raise InputError(f"{folder} is past the limit of {MAX_FILES:,} files or {MAX_BYTES // MEGABYTE} MB. Split it.")
    if not found:
        raise InputError(
            f"{folder} is a folder with no YOLO labels, which are named like clip_12.txt. "
            "To analyse videos or tables, give the files themselves."
        )
    if len(stems := sorted({match[1] for match in found})) > 1:
        raise InputError(f"{folder} holds labels of several videos ({', '.join(stems[:3])}). Give each its own folder.")
    return {folder / match[0]: int(match[2]) for match in found}


def _box(path: Path, number: int, line: str) -> list[float]:
    """Class, centre, size and confidence. A tracker's id may follow."""
    try:
        values = [float(cell) for cell in line.split()]
    except ValueError:
        values = []
    if not (5 <= len(values) <= 7 and math.isfinite(sum(values)) and max(map(abs, values[1:5])) < 1.5):
        raise InputError(
            f"{path}, line {number}: {line[:60]!r} is not a YOLO box. "
            "Write class, x, y, width and height, the last four from 0 to 1."
        )
    return [*values, 1.0][:6]


def _ball_class(kind: np.ndarray, side: np.ndarray) -> float:
    if (kind == _COCO_SPORTS_BALL).any():
        return _COCO_SPORTS_BALL
    _, member, count = np.unique(kind, return_inverse=True, return_counts=True)
    common = count[member] >= 0.03 * count.max()
    return float(kind[common][_median_by(kind, side)[common].argmin()])


def _median_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the median of the values in its group."""
    _, member, count = np.unique(group, return_inverse=True, return_counts=True)
    return values[np.lexsort((values, member))][np.cumsum(count) - (count + 1) // 2][member]


def _from_zero(frame: np.ndarray) -> np.ndarray:
    """Both formats count from 1, but scripts that imitate them do not always."""
    return frame - min(frame.min(), 1)
