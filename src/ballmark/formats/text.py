"""Reading a user's text file, within a limit on its size."""

from pathlib import Path

from ballmark.errors import InputError

MEGABYTE = 1_000_000


def read_text(path: Path, limit: int, may_be_empty: bool = False) -> str:
    """The content of a UTF-8 file of at most `limit` bytes, with every line ending as a line feed."""
    try:
        size = path.stat().st_size
        if size <= limit:
            with path.open(encoding="utf-8-sig") as file:
                # A pipe has no size to ask for.
                text = file.read(limit + 1)
            size = len(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Check that it is the right file, and save it as UTF-8.") from error
    if size > limit:
        raise InputError(
            f"{path} is larger than the limit of {limit // MEGABYTE} MB. Check that it is the right file, or split it."
        )
    if not may_be_empty and (not text or text.isspace()):
        raise InputError(f"{path} is empty. Check that it is the right file, and was saved whole.")
    return text
