"""Frames from a video file."""

from collections.abc import Iterator
from pathlib import Path

import av

from ballmark.records import Frame
from ballmark.video.frames import to_frame


def read_frames(path: Path) -> Iterator[Frame]:
    """Every frame of a video, or the one frame of a picture, in order."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        origin = None
        for index, decoded in enumerate(container.decode(stream)):
            origin = decoded.time if origin is None else origin
            yield to_frame(decoded, index, (decoded.time or 0) - (origin or 0), (stream.width, stream.height))
