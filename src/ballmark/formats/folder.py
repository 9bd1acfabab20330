"""Filling an output folder without harming what else is in it.

A small manifest lists the files that a command wrote there, and the command replaces or removes only those.
`owner` names the command. A listed file that has been edited since is set aside, not lost.
"""

import filecmp
import itertools
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ballmark.errors import InputError
from ballmark.formats.atomic import write_text
from ballmark.formats.fingerprint import fingerprint

VERSION = 1

log = logging.getLogger(__name__)


def _manifest_path(folder: Path, owner: str) -> Path:
    return folder / f".ballmark-{owner}.json"


def _read_manifest(folder: Path, owner: str) -> dict[str, Any]:
    try:
        manifest = json.loads(_manifest_path(folder, owner).read_bytes())
        if manifest["version"] > VERSION:
            raise InputError(f"{folder} was written by a newer ballmark. Upgrade, or choose another folder.")
        # Bare names only: a manifest from elsewhere must not reach outside its folder.
        files = {name: mark for name, mark in manifest["files"].items() if name == Path(name).name != ".." and name}
        return {"files": files, "made_from": manifest["made_from"]}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {"files": {}, "made_from": None}


def _write_manifest(folder: Path, owner: str, files: dict[str, str | None], made_from: object) -> None:
    write_text(
        _manifest_path(folder, owner),
        json.dumps({"version": VERSION, "files": dict(sorted(files.items())), "made_from": made_from}),
    )


def made_from(folder: Path, owner: str) -> Any:
    """What was given to `staged` for the results now in the folder; None if any of them is missing."""
    manifest = _read_manifest(folder, owner)
    return manifest["made_from"] if all((folder / name).exists() for name in manifest["files"]) else None


def check_free(folder: Path, owner: str, names: Iterable[str]) -> None:
    """Refuse a folder in which one of `names` is someone else's file."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder to write into.")
    ours = _read_manifest(folder, owner)["files"]
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} was not written by this command, and would be overwritten. "
                "Move it, or choose another folder."
            )


@contextmanager
def staged(folder: Path, owner: str, inputs: Iterable[Path | None] = (), made_from: object = None) -> Iterator[Path]:
    """Yield an empty scratch folder. If the block succeeds, its contents replace the earlier results in `folder`."""
    check_free(folder, owner, ())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}. Choose another folder.") from error
    try:
        yield scratch
        # Ctrl-C reaches only the main thread, so on another the swap always runs to its end.
        with ThreadPoolExecutor(1) as swapper:
            swapper.submit(
                _swap, scratch, folder, owner, [path.resolve() for path in inputs if path], made_from
            ).result()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _swap(scratch: Path, folder: Path, owner: str, inputs: list[Path], origin: object) -> None:
    def holds_input(name: str) -> bool:
        return any(path.is_relative_to((folder / name).resolve()) for path in inputs)

    marks = _read_manifest(folder, owner)["files"]
    earlier = set(marks)
    fresh = {entry.name for entry in scratch.iterdir()}
    for name in sorted(filter(holds_input, fresh)):
        if not filecmp.cmp(scratch / name, folder / name, shallow=False):
            raise InputError(f"{folder / name} is also an input, and would be overwritten. Choose another folder.")
        fresh.remove(name)
    check_free(folder, owner, fresh)
    kept = set(filter(holds_input, earlier))
    fresh_marks = {name: _mark(scratch / name) for name in fresh}
    for name in earlier - kept:
        if marks[name] and (mark := _mark(folder / name)) and mark not in (marks[name], fresh_marks.get(name)):
            _set_aside(folder / name)
    _write_manifest(folder, owner, dict.fromkeys(earlier | fresh), None)
    for name in earlier - kept:
        if (folder / name).is_dir() or (name not in fresh and (folder / name).exists()):
            (folder / name).replace(scratch / f".old-{name}")
    for name in fresh:
        (scratch / name).replace(folder / name)
    _write_manifest(folder, owner, {name: marks[name] for name in kept} | fresh_marks, origin)


def _mark(path: Path) -> str | None:
    # Pages are not watched: `ballmark report` draws them again.
    return fingerprint(path) if path.is_file() and path.suffix != ".html" else None


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.edited-{k}") for k in itertools.count(1))
    aside = path.replace(next(name for name in names if not name.exists()))
    log.warning("%s had been changed, and is kept as %s.", path, aside.name)
