"""A video is analysed in overlapping pieces whose bounds depend on the file alone.

So the result is the same whether the pieces are done in turn, on several cores or on several machines.
"""

import gc
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from ballmark.camera import Camera
from ballmark.pipeline.settings import Settings
from ballmark.pipeline.stills import Stills
from ballmark.pipeline.tracker import Tracker
from ballmark.records import Scene, Shot, Skipped, Track
from ballmark.sports import Sport
from ballmark.track.shots import find_play
from ballmark.video.file import VideoFile

LENGTH = 240.0
# Enough on either side for the background to settle and for a whole lob with the strokes around it.
_OVERLAP = 5.0
# Two pieces' accounts of one shot differ in time by far less than this, and two shots by more.
_SAME_SHOT = 0.15
_MOST_STILLS = 120
"""For a whole video; each piece keeps its share."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """A shot, with the view that its pixels belong to."""

    shot: Shot
    camera: Camera
    still: tuple[float, bytes] | None = None


@dataclass(frozen=True, eq=False)
class Piece:
    """What was found between two times. Sightings run a little past both; frames count from 0."""

    track: Track
    scenes: list[Scene]
    sightings: list[Sighting]
    slowed: Sequence[tuple[float, float]] = ()
    """Where slow motion starts, and its factor."""
    skipped: Sequence[Skipped] = ()
    damaged_at: Sequence[float] = ()
    still: tuple[float, bytes] | None = None
    """A picture of the longest scene."""


def end_time(shot: Shot) -> float:
    """When the flight ended, bounce or not."""
    return shot.t_bounce if math.isfinite(shot.t_bounce) else float(shot.path[-1, 0])


def plan_pieces(video: VideoFile) -> list[tuple[float, float]]:
    """Start and stop of each piece. The last is open-ended, since headers lie about length."""
    count = max(1, math.ceil(video.duration / LENGTH)) if video.splittable else 1
    # A header that promises more than the file can hold must not cost a task for each missing piece.
    count = min(count, 1 + video.path.stat().st_size // 20_000)
    return list(pairwise([*(round(video.duration * k / count, 3) for k in range(count)), math.inf]))


def scan_piece(
    path: Path,
    settings: Settings,
    bounds: tuple[float, float],
    cores: int = 1,
    progress: Callable[[float], None] | None = None,
) -> Piece:
    """Decode and analyse one piece. `progress` is told of each further stretch done, in seconds of video."""
    (start, stop), video = bounds, VideoFile(path)
    if start > 0:
        gc.collect()  # The last piece's decoder and its pictures hang in reference cycles.
    tracker, stills, reported = Tracker(settings, video.image_size), Stills(), start
    for frame in video.frames_ahead(cores, max(0.0, start - _OVERLAP), stop + _OVERLAP):
        tracker.push(frame)
        stills.push(frame, tracker.court.scene)
        if progress is not None and reported + 0.25 <= frame.t < stop:
            progress(frame.t - reported)
            reported = frame.t
    track, scenes, skipped = tracker.finish()
    whole = find_piece(track, scenes, settings.sport)
    own = whole.track.between(start, math.nextafter(stop, 0))
    sightings = [seen for seen in whole.sightings if start - _SAME_SHOT <= end_time(seen.shot) < stop + _SAME_SHOT]
    stride = max(1, math.ceil(len(sightings) * len(plan_pieces(video)) / _MOST_STILLS))
    longest = max(scenes, key=lambda scene: min(scene.stop, stop) - max(scene.start, start), default=None)
    return replace(
        whole,
        track=replace(own, frame=own.frame - own.frame[:1].sum() * (start > 0)),
        scenes=_clipped(scenes, start, stop),
        sightings=[
            replace(seen, still=stills.small_near(end_time(seen.shot))) if k % stride == 0 else seen
            for k, seen in enumerate(sightings)
        ],
        skipped=_clipped(skipped, start, stop),
        damaged_at=[t for t in video.damaged_at if start <= t < stop],
        still=stills.large_within(longest.start, longest.stop) if longest else None,
    )


def find_piece(track: Track, scenes: list[Scene], sport: Sport) -> Piece:
    """The shots in a track, and the track with only the ball in play. With no court, the track stays whole."""
    in_play, sightings, slowed = np.full(len(track), not scenes), [], []
    for scene in scenes:
        play = find_play(scene.steady(track.between(scene.start, scene.stop)), scene.camera, sport)
        in_play[np.searchsorted(track.t, scene.start) :][: len(play.in_play)] |= play.in_play
        sightings += [Sighting(shot, scene.camera) for shot in play.shots]
        if play.slowdown != 1:
            slowed.append((scene.start, play.slowdown))
    return Piece(replace(track, uv=np.where(in_play[:, None], track.uv, np.nan)), scenes, sightings, slowed)


Stretch = TypeVar("Stretch", Scene, Skipped)


def _clipped(stretches: list[Stretch], start: float, stop: float) -> list[Stretch]:
    return [
        replace(stretch, start=max(stretch.start, start), stop=min(stretch.stop, stop))
        for stretch in stretches
        if stretch.stop >= start and stretch.start < stop
    ]


def join_tracks(pieces: Sequence[Piece]) -> Track:
    some_court = any(piece.scenes for piece in pieces)
    tracks = [
        replace(piece.track, uv=piece.track.uv * np.nan) if some_court and not piece.scenes else piece.track
        for piece in pieces
    ]
    offsets = np.cumsum([0, *(track.frame[-1] + 1 if len(track) else 0 for track in tracks[:-1])])
    return Track(
        np.concatenate([track.frame + offset for track, offset in zip(tracks, offsets, strict=True)]),
        np.concatenate([track.t for track in tracks]),
        np.concatenate([track.uv for track in tracks]),
    )


def join_sightings(pieces: Sequence[Piece]) -> list[Sighting]:
    """Every shot once: one that ends at a boundary is seen by the pieces on both sides."""
    joined: list[Sighting] = []
    for piece in pieces:
        ends = [end_time(sighting.shot) for sighting in joined[-3:]]
        joined += [new for new in piece.sightings if all(abs(end_time(new.shot) - end) > _SAME_SHOT for end in ends)]
    return joined
