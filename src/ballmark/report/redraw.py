"""Pages from saved results."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ballmark.errors import BallmarkError, InputError
from ballmark.formats.results import ARCHIVE, read_results
from ballmark.formats.zones import TargetZone
from ballmark.records import Analysis
from ballmark.report.index import render_index
from ballmark.report.markup import save_page
from ballmark.report.page import render_report


def redraw(folder: Path, zones: Sequence[TargetZone] = ()) -> list[Path]:
    """Write the report of `folder`, or those of the folders in it and their index. Returns the pages."""
    pages = []

    def draw(results: Path) -> Analysis:
        analysis = read_results(results)
        pages.append(results / "report.html")
        save_page(pages[-1], render_report(analysis, results, zones))
        return analysis

    several = sorted(path.parent for path in folder.glob(f"[!.]*/{ARCHIVE}"))
    if (folder / ARCHIVE).exists() or not several:
        draw(folder)
        return pages

    failures: dict[str, str] = {}

    def draw_each() -> Iterator[tuple[str, Analysis]]:
        for results in several:
            try:
                yield results.name, draw(results)
            except InputError as error:
                failures[results.name] = str(error)

    save_page(folder / "index.html", render_index(draw_each(), failures, zones))
    if failures:
        raise BallmarkError(f"{len(failures)} of {len(several)} reports were not drawn. " + " ".join(failures.values()))
    return [*pages, folder / "index.html"]
