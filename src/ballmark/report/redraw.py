"""Pages from saved results."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ballmark.errors import BallmarkError, InputError
from ballmark.formats.fingerprint import fingerprint
from ballmark.formats.results import ARCHIVE, read_results
from ballmark.formats.zones import TargetZone
from ballmark.records import Analysis
from ballmark.report.index import render_index
from ballmark.report.markup import save_page
from ballmark.report.page import render_report

INDEX = "index.html"
_OUTDATED = "These results are of an earlier file of this name. Analyse the present one to replace them."


def result_folders(root: Path) -> list[Path]:
    return sorted(path.parent for path in root.glob(f"[!.]*/{ARCHIVE}"))


def redraw(folder: Path, zones: Sequence[TargetZone] = ()) -> list[Path]:
    """Write the report of `folder`, or those of the folders in it and their index. Returns the pages."""
    pages = []

    def draw(results: Path) -> Analysis:
        analysis = read_results(results)
        noted = replace(analysis, notes=(_OUTDATED, *analysis.notes)) if _is_outdated(analysis) else analysis
        save_page(results / "report.html", render_report(noted, results, zones))
        pages.append(results / "report.html")
        return analysis

    several = result_folders(folder)
    if (folder / ARCHIVE).exists() or not several:
        draw(folder)
        return pages
    failures: dict[str, str] = {}
    index = draw_index(folder, several, draw, failures, zones)
    if failures:
        reasons = " ".join(f"{name}: {reason}" for name, reason in failures.items())
        raise BallmarkError(f"{len(failures)} of {len(several)} results are left out of the index. {reasons}")
    return [*pages, index]


def draw_index(
    root: Path,
    folders: Sequence[Path],
    read: Callable[[Path], Analysis],
    failures: dict[str, str],
    zones: Sequence[TargetZone] = (),
) -> Path:
    """Results that cannot be read, or whose input has changed, are added to `failures` and listed as such."""

    def read_each() -> Iterator[tuple[str, Analysis]]:
        for folder in folders:
            try:
                if _is_outdated(analysis := read(folder)):
                    raise InputError(_OUTDATED)
                yield folder.name, analysis
            except InputError as error:
                failures[folder.name] = str(error)

    save_page(root / INDEX, render_index(read_each(), failures, zones))
    return root / INDEX


def _is_outdated(analysis: Analysis) -> bool:
    source, analysed = Path(analysis.source), analysis.settings.get("fingerprint")
    return analysed is not None and source.exists() and fingerprint(source) != analysed
