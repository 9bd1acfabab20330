"""`ballmark analyze`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ballmark.cli.options import DetectorFile, Doubles, ModelFile, OptionalCameraFile, OutputFolder, SportName
from ballmark.cli.progress import progress_bar
from ballmark.errors import BallmarkError, CourtNotFoundError

if TYPE_CHECKING:
    from ballmark.pipeline.result import Output
    from ballmark.pipeline.settings import Settings

# The annotated video redraws the ellipse this many times a flight.
_VIDEO_FORECASTS = 30


def register(app: typer.Typer) -> None:
    app.command()(analyze)


def analyze(
    inputs: Annotated[list[Path], typer.Argument(help="Videos, track tables, or folders of them.")],
    output: OutputFolder,
    camera: OptionalCameraFile = None,
    lead: Annotated[float, typer.Option(help="Seconds before each bounce at which to predict it.")] = 0.3,
    fps: Annotated[float | None, typer.Option(help="Frame rate of a track table that has no times.")] = None,
    model: ModelFile = None,
    detector: DetectorFile = None,
    video: Annotated[bool, typer.Option("--video", help="Also write annotated.mp4.")] = False,
    scheduler: Annotated[str | None, typer.Option(help="Run on the Dask cluster at this address.")] = None,
    sport: SportName = "tennis",
    doubles: Doubles = False,
) -> None:
    """Find every shot: where it landed, the call, and how well it was predicted."""
    from ballmark.formats.tracks import is_track
    from ballmark.pipeline.inputs import expand, name_folders
    from ballmark.pipeline.result import Output
    from ballmark.pipeline.settings import Settings

    settings = Settings.load(camera, lead, fps, model, detector, sport, doubles)
    if video:
        settings = replace(settings, forecasts=_VIDEO_FORECASTS)
    sources = expand(inputs)
    tables = [source for source in sources if is_track(source)]
    if len(tables) == len(sources):
        settings.camera_for(tables[0])
    if fps is not None and not tables:
        print("--fps is for track tables. A video has its own times, and slow motion is detected.", file=sys.stderr)
    if video and tables:
        print("A track table has no pictures, so it gets no annotated video.", file=sys.stderr)
    if len(inputs) == 1 and sources == inputs:
        _analyze_one(sources[0], Output(output, video, camera), settings, scheduler)
    else:
        outputs = {source: Output(folder, video, camera) for source, folder in name_folders(sources, output).items()}
        _analyze_many(outputs, output, settings, scheduler)


def _analyze_one(source: Path, output: "Output", settings: "Settings", scheduler: str | None) -> None:
    from ballmark.cli.terminal import print_analysis
    from ballmark.pipeline.analysis import analyze_source
    from ballmark.pipeline.result import REPORT, load

    output.check()
    try:
        with progress_bar(source.name) as advance:
            if scheduler is None:
                result = analyze_source(source, settings, advance)
                output.write(result)
            else:
                from ballmark.pipeline.batch import run_batch

                (outcome,) = run_batch({source: output}, settings, scheduler)
                if outcome.error is not None:
                    raise outcome.error
                result = load(output.folder)
    except CourtNotFoundError as error:
        raise CourtNotFoundError(f"{error} {_offer_click_page(source, output.folder, settings)}") from error
    print_analysis(result)
    for note in result.notes:
        print(note, file=sys.stderr)
    print(f"Report: {output.folder / REPORT}")


def _offer_click_page(source: Path, folder: Path, settings: "Settings") -> str:
    from ballmark.formats.folder import staged
    from ballmark.report.click_page import write_click_page
    from ballmark.video.file import VideoFile

    video, name = VideoFile(source), "click-court.html"
    frame = next(video.frames(video.duration / 2 * video.splittable), None) or next(video.frames())
    with staged(folder, "click") as scratch:
        write_click_page(frame, settings.sport, source, scratch / name)
    return f"Open {folder / name} to click the points."


def _analyze_many(outputs: dict[Path, "Output"], root: Path, settings: "Settings", scheduler: str | None) -> None:
    from ballmark.formats.outputs import check_output
    from ballmark.pipeline.batch import run_batch, write_index
    from ballmark.report.redraw import INDEX

    check_output(root / INDEX, "page")
    outcomes = []
    with progress_bar(f"{len(outputs)} inputs", len(outputs)) as advance:
        for outcome in run_batch(outputs, settings, scheduler):
            outcomes.append(outcome)
            advance(1)
    for outcome in sorted(outcomes, key=lambda outcome: outcome.folder):
        if outcome.error is None:
            print(f"{outcome.source} -> {outcome.folder}{' (already done)' * outcome.resumed}")
            for note in outcome.notes:
                print(f"{outcome.source}: {note}", file=sys.stderr)
    print(f"Index: {write_index(root, outcomes)}")
    if failures := [f"\n  {failed.source}: {failed.error}" for failed in outcomes if failed.error is not None]:
        raise BallmarkError(f"{len(failures)} of {len(outcomes)} inputs failed:{''.join(sorted(failures))}")
