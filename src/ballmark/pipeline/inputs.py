"""Which files a batch holds, and the folder that each one's results go to."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from ballmark.errors import InputError
from ballmark.formats.fingerprint import fingerprint
from ballmark.formats.folder import made_from
from ballmark.pipeline.result import ANNOTATED, OWNER

VIDEO_SUFFIXES = {
    ".mp4",
    ".mov",
    ".m4v",
    ".mkv",
    ".webm",
    ".avi",
    ".mts",
    ".m2ts",
    ".ts",
    ".mpg",
    ".mpeg",
    ".wmv",
    ".flv",
    ".3gp",
    ".mxf",
}
_TABLE_SUFFIXES = {".csv", ".tsv", ".xml"}


def files_in(folder: Path) -> list[Path]:
    """The videos in and below a folder; failing those, the track tables in it; nothing for a folder of YOLO labels."""
    shown = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    videos = [path for path in shown if path.suffix.lower() in VIDEO_SUFFIXES and path.name != ANNOTATED]
    tables = [path for path in shown if path.suffix.lower() in _TABLE_SUFFIXES and path.parent == folder]
    if not (videos or tables or any(folder.glob("*.txt"))):
        raise InputError(f"{folder} holds no videos, track tables or YOLO labels. Check the path.")
    return videos or tables


def expand(paths: Sequence[Path]) -> list[Path]:
    """Every input once, with folders opened."""
    found = itertools.chain.from_iterable((path.is_dir() and files_in(path)) or [path] for path in paths)
    return list({path.resolve(): path for path in found}.values())


def name_folders(sources: Sequence[Path], root: Path) -> dict[Path, Path]:
    """`root/<stem>`, or `<stem>-2` and so on where that belongs to another input, of this run or an earlier one."""
    earlier = {folder: origin for folder in root.glob("*/") if isinstance(origin := made_from(folder, OWNER), dict)}
    homes = {Path(origin["source"]): folder for folder, origin in sorted(earlier.items())}
    # Folded, because some file systems ignore letter case.
    taken = {folder.name.casefold() for folder in earlier} | {"index.html"}
    folders: dict[Path, Path] = {}

    def is_free(name: str, source: Path) -> bool:
        origin = earlier.get(root / name)
        if origin is None or root / name in folders.values():
            return name.casefold() not in taken
        # A recording that was moved keeps its folder. One that is merely gone, as on a card taken out, does too.
        return not Path(origin["source"]).exists() and source.exists() and origin["contents"] == fingerprint(source)

    for source in sources:
        stem = source.absolute().stem.strip(".") or "input"
        names = itertools.chain([stem], (f"{stem}-{k}" for k in itertools.count(2)))
        folders[source] = homes.get(source.resolve()) or root / next(name for name in names if is_free(name, source))
        taken.add(folders[source].name.casefold())
    return folders
