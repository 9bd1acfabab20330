"""The annotated video."""

from collections.abc import Iterable
from pathlib import Path

from ballmark.formats.atomic import replacing
from ballmark.records import Analysis, Frame
from ballmark.report.overlay import Overlay
from ballmark.video.writer import encode_video

LONGEST_SIDE = 1280


def write_annotated(analysis: Analysis, frames: Iterable[Frame], path: Path) -> None:
    """An MP4 that browsers play, on the recording's own clock, without sound."""
    overlay = Overlay(analysis, LONGEST_SIDE)
    with replacing(path) as scratch:
        encode_video(scratch, (Frame.from_bgr(overlay.draw(frame), frame.index, frame.t) for frame in frames))
