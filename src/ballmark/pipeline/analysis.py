"""From one video or track table to its result."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from ballmark.camera import Camera
from ballmark.errors import CourtNotFoundError
from ballmark.formats.fingerprint import fingerprint
from ballmark.formats.tracks import is_track, read_track
from ballmark.pipeline.forecast import add_predictions
from ballmark.pipeline.pieces import Piece, find_piece, join_sightings, join_tracks, plan_pieces, scan_piece
from ballmark.pipeline.result import Result
from ballmark.pipeline.settings import PathLike, Settings
from ballmark.records import Scene
from ballmark.video.file import VideoFile


def analyze(
    source: PathLike,
    *,
    camera: Camera | PathLike | None = None,
    lead: float = 0.3,
    fps: float | None = None,
    model: PathLike | None = None,
    detector: PathLike | None = None,
    sport: str = "tennis",
    doubles: bool = False,
) -> Result:
    """Every shot in a video or track table. The options are those of `ballmark analyze`. Writes nothing."""
    return analyze_source(Path(source), Settings.load(camera, lead, fps, model, detector, sport, doubles))


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def analyze_source(path: Path, settings: Settings, progress: Callable[[float], None] | None = None) -> Result:
    """In this process. `progress` is told of each further share of the whole that is done."""
    pieces = [read_table_piece(path, settings)] if is_track(path) else scan_video(path, settings, progress)
    return assemble(path, settings, pieces)


def open_video(path: Path, settings: Settings) -> VideoFile:
    video = VideoFile(path)
    settings.check_picture(video.image_size, path.name)
    return video


def scan_video(path: Path, settings: Settings, progress: Callable[[float], None] | None = None) -> list[Piece]:
    video, cores = open_video(path, settings), core_count()
    bounds, stopped = plan_pieces(video), False

    def advance(seconds: float) -> None:
        if stopped:
            raise KeyboardInterrupt
        if progress is not None and video.duration > 0:
            progress(seconds / video.duration)

    # A piece keeps two cores busy, one decoding and one analysing. More than three at once would queue for the GIL.
    at_once = max(1, min(len(bounds), cores // 2, 3))
    scan = partial(scan_piece, path, settings, cores=cores // at_once, progress=advance)
    if at_once == 1:
        return list(map(scan, bounds))
    with ThreadPoolExecutor(at_once) as pool:
        try:
            return list(pool.map(scan, bounds))
        finally:
            stopped = True


def read_table_piece(path: Path, settings: Settings) -> Piece:
    camera = settings.camera_for(path)
    track = read_track(path, camera.image_size, settings.fps)
    scene = Scene(float(track.t[0]), float(track.t[-1]), camera)
    # The user's own track is kept whole.
    return replace(find_piece(track, [scene], settings.sport), track=track)


def assemble(path: Path, settings: Settings, pieces: Sequence[Piece]) -> Result:
    scenes = tuple(scene for piece in pieces for scene in piece.scenes)
    skipped = tuple(stretch for piece in pieces for stretch in piece.skipped)
    if not scenes:
        reason = max(skipped, key=lambda stretch: stretch.stop - stretch.start).reason if skipped else "no court"
        raise CourtNotFoundError(
            f"{path}: {reason.rstrip('.')}. If a {settings.sport.name} court is in view, mark four "
            "of its points, run `ballmark calibrate --points`, and give the result with --camera."
        )
    sightings = join_sightings(pieces)
    numbered = ((replace(seen.shot, number=k), seen.camera) for k, seen in enumerate(sightings, 1))
    shots = tuple(add_predictions(numbered, settings.new_predictor(), settings.lead, settings.forecasts))
    best = max(pieces, key=lambda piece: max((scene.stop - scene.start for scene in piece.scenes), default=-1.0))
    still_t, still = best.still or (math.nan, None)
    return Result(
        source=str(path.absolute()),
        sport=settings.sport.name,
        doubles=settings.sport.court.doubles,
        track=join_tracks(pieces),
        scenes=scenes,
        shots=shots,
        skipped=skipped,
        notes=damage_notes(pieces) + _slow_motion_notes(pieces),
        settings={**settings.recorded(), "fingerprint": fingerprint(path)},
        still=still,
        still_t=still_t,
        shot_stills={k: seen.still for k, seen in enumerate(sightings, 1) if seen.still},
    )


def _slow_motion_notes(pieces: Sequence[Piece]) -> tuple[str, ...]:
    slowed = [stretch for piece in pieces for stretch in piece.slowed]
    if not slowed:
        return ()
    stretches = ", ".join(f"{factor:.2g} times from {start:.0f} s" for start, factor in slowed[:5])
    return (f"Slow motion: {stretches}. Speeds and flight times are real; other times are the recording's.",)


def damage_notes(pieces: Sequence[Piece]) -> tuple[str, ...]:
    times = [t for piece in pieces for t in piece.damaged_at]
    if not times:
        return ()
    later = f" and at {len(times) - 1} later places" if len(times) > 1 else ""
    return (f"The video is damaged or truncated at {times[0]:.1f} s{later}. Only what could be decoded was analysed.",)
