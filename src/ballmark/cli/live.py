"""`ballmark live`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ballmark.cli.options import DetectorFile, Doubles, ModelFile, OptionalCameraFile, SportName
from ballmark.errors import CourtNotFoundError

if TYPE_CHECKING:
    from ballmark.pipeline.live import Update
    from ballmark.records import Landing


def register(app: typer.Typer) -> None:
    app.command()(live)


def live(
    source: Annotated[str, typer.Argument(help="A video file, a camera's number, or a stream URL.")],
    camera: OptionalCameraFile = None,
    model: ModelFile = None,
    detector: DetectorFile = None,
    patience: Annotated[float, typer.Option(min=0, help="Seconds to keep reopening a stream that drops.")] = 30.0,
    sport: SportName = "tennis",
    doubles: Doubles = False,
) -> None:
    """Print predictions and bounces as they happen, one JSON object a line."""
    from ballmark.pipeline.analysis import core_count
    from ballmark.pipeline.live import Live
    from ballmark.video.ahead import read_ahead
    from ballmark.video.file import VideoFile
    from ballmark.video.stream import is_live, live_frames, public_name

    watcher = Live(camera, model=model, detector=detector, sport=sport, doubles=doubles)
    video = None if is_live(source) else VideoFile(Path(source))
    frames = video.frames_ahead(core_count()) if video else read_ahead(live_frames(source, patience), drop_stale=True)
    ever_found = found = False
    for frame in frames:
        _print_update(watcher.push_frame(frame))
        if found != (watcher.camera is not None):
            ever_found, found = True, not found
            print(f"{frame.t:.1f} s: court {'found' if found else 'lost'}.", file=sys.stderr)
    _print_update(watcher.finish())
    if video and video.damaged_at:
        print(f"The video is damaged or truncated at {video.damaged_at[0]:.1f} s.", file=sys.stderr)
    if not ever_found:
        raise CourtNotFoundError(
            f"No {sport} court was found in {public_name(source)}. If one is in view, mark four of its points, "
            "run `ballmark calibrate --points`, and give the result with --camera."
        )


def _print_update(update: "Update") -> None:
    for shot in update.finished:
        if shot.landing is not None:
            _print_line("bounce", shot.number, update.t, shot.landing, t_bounce=round(shot.t_bounce, 4), call=shot.call)
    if update.fresh and update.shot is not None and update.prediction is not None:
        _print_line("prediction", update.shot, update.t, update.prediction)


def _print_line(event: str, shot: int, t: float, landing: "Landing", **more: object) -> None:
    figures = {name: round(getattr(landing, name), 5) for name in ("x", "y", "sd_x", "sd_y", "corr", "p_in")}
    print(json.dumps({"event": event, "shot": shot, "t": round(t, 6), **figures, **more}), flush=True)
