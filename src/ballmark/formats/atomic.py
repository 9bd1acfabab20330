"""Writing a file so that it appears whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ballmark.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another output.") from error
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def protect_inputs(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that is one of the command's own inputs."""
    for source in inputs:
        if source is not None and output.exists() and source.exists() and output.samefile(source):
            raise InputError(f"{output} is also an input, and would be overwritten. Choose another output.")
