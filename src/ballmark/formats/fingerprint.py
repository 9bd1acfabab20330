"""Telling whether a file is still the one that was analysed, without reading all of it."""

import hashlib
from pathlib import Path

_BLOCK = 1 << 16
_BLOCKS = 64


def fingerprint(path: Path) -> str:
    """A digest of the size and of evenly spread blocks: the whole of a small file. For a folder, of its files."""
    digest = hashlib.sha256()
    for part in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
        size = part.stat().st_size
        digest.update(f"{part.relative_to(path).name!r} {size}".encode())
        with part.open("rb") as file:
            for start in range(0, size, max(_BLOCK, size // _BLOCKS)):
                file.seek(start)
                digest.update(file.read(_BLOCK))
    return digest.hexdigest()[:32]
