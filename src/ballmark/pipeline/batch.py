"""Many inputs at once, resuming where an earlier run stopped and carrying on past a bad file."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from ballmark.formats.camera_file import camera_fields
from ballmark.formats.fingerprint import fingerprint
from ballmark.formats.folder import made_from
from ballmark.formats.results import read_results
from ballmark.formats.tracks import is_track
from ballmark.pipeline.analysis import assemble, open_video, read_table_piece
from ballmark.pipeline.pieces import plan_pieces, scan_piece
from ballmark.pipeline.result import OWNER, Output
from ballmark.pipeline.settings import Settings
from ballmark.pipeline.workers import cluster_workers, local_workers
from ballmark.report.redraw import draw_index, result_folders


@dataclass(frozen=True)
class Outcome:
    source: Path
    folder: Path
    resumed: bool = False
    """Its results were already there."""
    notes: tuple[str, ...] = ()
    error: Exception | None = None


def run_batch(outputs: Mapping[Path, Output], settings: Settings, scheduler: str | None = None) -> Iterator[Outcome]:
    """Analyse and save each source, and yield the outcomes as they come. Workers must see the same paths."""
    workers = local_workers() if scheduler is None else cluster_workers(scheduler)
    drivers, stop = None, Event()
    try:
        with workers as (executor, at_once):
            # A driver only waits on one input's tasks. One to spare keeps the workers busy while another saves.
            drivers = ThreadPoolExecutor(at_once + 1)
            jobs = {drivers.submit(_run_one, *item, settings, executor, stop): item for item in outputs.items()}
            for job in as_completed(jobs):
                source, output = jobs[job]
                try:
                    yield job.result()
                except Exception as error:
                    yield Outcome(source, output.folder, error=error)
    finally:
        stop.set()
        if drivers is not None:
            drivers.shutdown(cancel_futures=True)


def _run_one(source: Path, output: Output, settings: Settings, executor: Executor, stop: Event) -> Outcome:
    path = source.absolute()
    recipe, earlier = _recipe(path, settings, output) if path.exists() else None, made_from(output.folder, OWNER)
    if recipe is not None and isinstance(earlier, dict) and earlier["recipe"] == recipe:
        return Outcome(source, output.folder, resumed=True)
    output.check()
    if is_track(path):
        tasks = [executor.submit(read_table_piece, path, settings)]
    else:
        tasks = [
            executor.submit(scan_piece, path, settings, bounds) for bounds in plan_pieces(open_video(path, settings))
        ]
    pieces = [task.result() for task in tasks]
    result = executor.submit(assemble, path, settings, pieces).result()
    output.write(result, recipe, stop)
    return Outcome(source, output.folder, notes=result.notes)


def _recipe(source: Path, settings: Settings, output: Output) -> dict[str, object]:
    """Everything that decides a result, as plain JSON. If any of it changes, the input is redone."""
    return {
        **settings.recorded(),
        "source": str(source.resolve()),
        "modified": source.stat().st_mtime_ns,
        "contents": [path and fingerprint(path) for path in (source, settings.model, settings.detector)],
        "camera": settings.camera and camera_fields(settings.camera),
        "sport": [settings.sport.name, settings.sport.court.doubles],
        "video": output.video,
    }


def write_index(root: Path, outcomes: Iterable[Outcome]) -> Path:
    """Of every result in `root`, from earlier runs too, but for those of inputs that have just failed."""
    failed = {outcome.folder: outcome for outcome in outcomes if outcome.error is not None}
    failures = {str(outcome.source): str(outcome.error) for _, outcome in sorted(failed.items())}
    return draw_index(root, [folder for folder in result_folders(root) if folder not in failed], read_results, failures)
