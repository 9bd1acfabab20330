"""An analysis that can save and show itself."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from ballmark.errors import InputError
from ballmark.formats.atomic import write_text
from ballmark.formats.fingerprint import fingerprint
from ballmark.formats.folder import check_free, staged
from ballmark.formats.results import RESULT_FILES, read_results, shot_columns, write_results
from ballmark.formats.tracks import is_track
from ballmark.records import Analysis, Frame
from ballmark.report.page import render_report
from ballmark.video.ahead import read_ahead
from ballmark.video.file import read_frames

if TYPE_CHECKING:
    import pandas

OWNER = "analyze"
REPORT, ANNOTATED = "report.html", "annotated.mp4"


@dataclass(frozen=True)
class Output:
    """Where and how one input's results are saved."""

    folder: Path
    video: bool = False
    camera_file: Path | None = None
    """The camera that the user gave, which may lie in the folder and then stays as it is."""

    def check(self) -> None:
        """Refuse now, not after the analysis, a folder that cannot take the results."""
        names = [*RESULT_FILES, REPORT, *[ANNOTATED] * self.video]
        check_free(self.folder, OWNER, [name for name in names if not self._is_given_camera(name)])

    def write(self, analysis: Analysis, recipe: object = None, stop: Event | None = None) -> None:
        """`recipe` is what a batch compares to see whether it can resume; `stop` abandons the annotated video."""
        source = Path(analysis.source)
        made_from = {
            "source": str(source.resolve()),
            "contents": analysis.settings.get("fingerprint"),
            "recipe": recipe,
        }
        if self.video and not (source.exists() and fingerprint(source) == analysis.settings.get("fingerprint")):
            raise InputError(f"{source} has changed or gone since it was analysed. Analyse it again.")
        with staged(self.folder, OWNER, [source, self.camera_file], made_from) as scratch:
            write_results(analysis, scratch)
            for name in filter(self._is_given_camera, RESULT_FILES):
                (scratch / name).unlink()
            write_text(scratch / REPORT, render_report(analysis, self.folder))
            if self.video and not is_track(source):
                from ballmark.report.video import write_annotated

                write_annotated(analysis, _until(stop, read_ahead(read_frames(source))), scratch / ANNOTATED)

    def _is_given_camera(self, name: str) -> bool:
        given = self.camera_file
        return name == "camera.json" and given is not None and given.resolve() == (self.folder / name).resolve()


def _until(stop: Event | None, frames: Iterator[Frame]) -> Iterator[Frame]:
    for frame in frames:
        if stop is not None and stop.is_set():
            raise KeyboardInterrupt
        yield frame


@dataclass(frozen=True, eq=False, repr=False)
class Result(Analysis):
    def save(self, folder: str | Path, *, video: bool = False) -> None:
        """Write what `ballmark analyze` writes, in place of any earlier results; `video` adds the annotated one."""
        Output(Path(folder), video).write(self)

    def to_dataframe(self) -> "pandas.DataFrame":
        """The rows and columns of shots.csv."""
        import pandas

        return pandas.DataFrame(shot_columns(self.shots))

    def __repr__(self) -> str:
        return f"<Result of {Path(self.source).name}: {len(self.shots)} shots>"

    def _repr_html_(self) -> str:
        from ballmark.report.notebook import notebook_html

        return notebook_html(self)


def load(folder: str | Path) -> Result:
    """A result that was saved before."""
    analysis = read_results(Path(folder))
    return Result(**{field.name: getattr(analysis, field.name) for field in fields(analysis)})
