"""Track tables: ours, and other tools' recognised by their columns."""

from pathlib import Path

import numpy as np

from ballmark.errors import InputError
from ballmark.formats.tables import read_table, write_table
from ballmark.records import Track


def is_track(path: Path) -> bool:
    """Whether `path` is for `read_track`, not for the video decoder."""
    return path.is_dir() or path.suffix.lower() in (".csv", ".tsv", ".txt", ".xml")


def read_track(path: Path, image_size: tuple[int, int], fps: float | None = None) -> Track:
    table = read_table(path, ("frame", "u", "v"))
    frame = table.filled("frame").astype(int)
    if "t" not in table and fps is None:
        raise InputError(f"{path} has no times. Give its frame rate with --fps.")
    return Track(frame, table.filled("t") if "t" in table else frame / np.asarray(fps), table.pairs("u", "v"))


def write_track(path: Path, track: Track) -> None:
    u, v = track.uv.round(3).T
    write_table(path, {"frame": track.frame, "t": track.t, "u": u, "v": v})
