"""Long videos for timing, made from the real clips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import av

from ballmark.records import Frame
from ballmark.video.file import VideoFile
from ballmark.video.writer import encode_video


def spliced(clips: Sequence[Path], seconds: float, target: Path) -> Path:
    """Clips of one size, one after another with a cut between them, encoded again."""

    def frames() -> Iterator[Frame]:
        start = 0.0
        for video in map(VideoFile, cycle(clips)):
            yield from (replace(frame, t=start + frame.t) for frame in video.frames(stop=seconds - start))
            start += video.duration
            if start >= seconds:
                return

    if not target.exists():
        encode_video(target.with_suffix(".partial"), frames())
        target.with_suffix(".partial").rename(target)
    return target


def looped(clip: Path, times: int, target: Path) -> Path:
    """The clip over and over, its packets copied."""
    if not target.exists():
        with av.open(str(clip)) as source, av.open(str(target), "w") as output:
            stream = source.streams.video[0]
            copy = output.add_stream_from_template(stream)
            for turn in range(times):
                source.seek(0)
                for packet in source.demux(stream):
                    if packet.size:
                        packet.pts += turn * stream.duration
                        packet.dts += turn * stream.duration
                        packet.stream = copy
                        output.mux(packet)
    return target
