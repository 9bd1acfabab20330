"""The one reader and writer of tables.

Tables are read as people save them: commas, semicolons or tabs, decimal points or commas, any letter case in the
header, titles above it, and empty rows.
"""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from ballmark.errors import InputError
from ballmark.formats.atomic import replacing
from ballmark.formats.text import MEGABYTE, read_text

MAX_BYTES = 100 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_CELLS = 20_000_000

_DELIMITERS = ",;\t"
_HEADER_WITHIN_ROWS, _HEADER_WITHIN_CHARACTERS = 50, 100_000
_UNKNOWN = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none"})
# No quantity here comes near this, and its square is still finite.
_LARGEST = 1e15
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])[ -](?=[a-z])")
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}", "-", "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")
# What a spreadsheet would run, or a guarded form of it. A plain number is harmless.
_FORMULA = re.compile(r"(?![-+]?[0-9.]+\Z)['\s]*[-+=@]")


class Table:
    """The cells under a header. A column is asked for by its name, in any letter case, or by its place."""

    def __init__(self, path: Path, header: list[str], rows: list[list[str]], lines: list[int], delimiter: str) -> None:
        self.path, self.header, self.rows, self.lines, self.delimiter = path, header, rows, lines, delimiter
        self.optional: Sequence[str] = ()
        self._first_with_mark: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.header

    def text(self, column: str | int) -> list[str]:
        return [_unguard(cell) if cell[:1] == "'" else cell for cell in self._cells(column)]

    def numbers(self, column: str | int) -> np.ndarray:
        """(n,) floats, NaN where unknown."""
        cells = self._cells(column)
        plain = self._with_decimal_points(column, cells)
        try:
            values = np.array([float(cell or "nan") for cell in plain])
        except ValueError:
            values = np.array([_number(cell) for cell in plain])
        self.refuse(np.abs(values) > _LARGEST, column, "is not a usable number. Correct it")
        return values

    def filled(self, column: str | int) -> np.ndarray:
        """(n,) floats from a column in which no value may be unknown."""
        values = self.numbers(column)
        self.refuse(np.isnan(values), column, "needs a number. Fill it in, or remove the row")
        return values

    def whole(self, column: str | int) -> np.ndarray:
        """(n,) integers from 0 up, such as frame numbers."""
        values = self.filled(column)
        self.refuse((values < 0) | (values % 1 != 0), column, "is not a whole number from 0 up. Correct it")
        return values.astype(np.int64)

    def pairs(self, first: str | int, second: str | int) -> np.ndarray:
        """(n, 2) coordinates, each pair whole or else all NaN."""
        values = np.column_stack([self.numbers(first), self.numbers(second)])
        for column, alone in zip((first, second), (np.isnan(values) & ~np.isnan(values[:, ::-1])).T, strict=True):
            self.refuse(alone, column, "is half of a pair of coordinates. Fill in both, or neither")
        return values

    def refuse(self, faulty: np.ndarray, column: str | int, complaint: str) -> None:
        """Raise an InputError that names the first cell of `column` in the rows marked by `faulty` (n,), if any."""
        if faulty.any():
            raise InputError(f"{self.path}, {self._describe(int(faulty.argmax()), column)} {complaint}.")

    def require_rising(self, values: np.ndarray, column: str | int) -> None:
        """Refuse the frames or times (n,), read from `column`, unless each is later than the one before."""
        complaint = "goes backwards or stands still. Sort the rows by time, and keep one recording to a file"
        self.refuse(np.append(False, np.diff(values) <= 0), column, complaint)

    def without_first(self, count: int) -> "Table":
        return Table(self.path, self.header, self.rows[count:], self.lines[count:], self.delimiter)

    def _describe(self, row: int, column: str | int) -> str:
        cell = self._cells(column)[row]
        name = column if isinstance(column, str) else column + 1
        return f"line {self.lines[row]}, column {name}: {repr(cell[:40]) if cell else 'the empty cell'}"

    def _cells(self, column: str | int) -> list[str]:
        if isinstance(column, str):
            count = self.header.count(_key(column))
            if not count and column in self.optional:
                return [""] * len(self)
            if count != 1:
                raise InputError(f"{self.path} has {count or 'no'} columns named {column}. It needs exactly one.")
            column = self.header.index(_key(column))
        return [row[column].strip() if column < len(row) else "" for row in self.rows]

    def _with_decimal_points(self, column: str | int, cells: list[str]) -> list[str]:
        joined = "".join(cells)
        for mark in ".,":
            if mark in joined and mark not in self._first_with_mark:
                row = next(row for row, cell in enumerate(cells) if mark in cell)
                self._first_with_mark[mark] = self._describe(row, column)
        if len(self._first_with_mark) == 2:
            point, comma = self._first_with_mark["."], self._first_with_mark[","]
            raise InputError(
                f"{self.path} has numbers with a point ({point}) and with a comma ({comma}). "
                "Save it with one decimal mark and no thousands separators."
            )
        # Semicolons go with decimal commas, so there it is a point that may separate thousands, among whole numbers.
        mark = "." if self.delimiter == ";" else ","
        doubtful = mark in joined and all(_THOUSANDS.fullmatch(cell) for cell in cells if mark in cell)
        if doubtful and (mark == "," or any(len(cell) == 3 and cell.isdigit() for cell in cells)):
            complaint = (
                "may hold a decimal mark or a thousands separator. Save it with decimal points and no separators"
            )
            self.refuse(np.array([mark in cell for cell in cells]), column, complaint)
        return [cell.replace(",", ".") for cell in cells] if "," in joined else cells


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The table whose header holds the `required` names. An `optional` column that is absent reads as empty."""
    wanted = {_key(name) for name in required}
    table = find_table(path, lambda header: wanted <= set(header), f"the columns {','.join(required)}")
    table.optional = optional
    return table


def find_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """The table under the first row that `is_header` accepts, given its cells in snake case.

    A first row of numbers is data as well. `wanted` tells the user what was looked for.
    """
    text = read_text(path, MAX_BYTES)
    if text.count("\n") > MAX_ROWS or sum(map(text.count, _DELIMITERS)) > MAX_CELLS:
        raise InputError(f"{path} is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it.")
    head = text[:_HEADER_WITHIN_CHARACTERS].split("\n")[:_HEADER_WITHIN_ROWS]
    widest: list[str] = []
    for skipped, line in enumerate(head):
        for delimiter in _DELIMITERS:
            header = [_key(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            is_data = bool(header) and is_number(header[0])
            # Numbers under a header that was not recognised are not a table without one.
            if header and is_header(header) and not (is_data and sum(map(bool, widest)) >= 5):
                return _read_rows(path, text, skipped + (not is_data), header, delimiter)
            if not is_data:
                widest = max(widest, header, key=len)
    raise InputError(f"{path} needs {wanted}, but has {','.join(widest)[:120]!r}. See docs/formats.md.")


def write_table(path: Path, columns: Mapping[str, Iterable[object]], decimals: int = 6) -> None:
    """Write columns of equal length as UTF-8 CSV. None and NaN become empty cells; text is never a formula."""
    cells = [
        [_cell(value, decimals) for value in (values.tolist() if isinstance(values, np.ndarray) else values)]
        for values in columns.values()
    ]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_guard, columns))
        writer.writerows(zip(*cells, strict=True))


def is_number(cell: str) -> bool:
    return abs(_number(cell.replace(",", "."))) <= _LARGEST


def _read_rows(path: Path, text: str, skipped: int, header: list[str], delimiter: str) -> Table:
    source = islice(io.StringIO(text), skipped, None)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = len(header)
    rows, lines = [], []
    try:
        for row in reader:
            if len(row) > width and "".join(row[width:]).strip():
                raise InputError(
                    f"{path}, line {skipped + reader.line_num} has {len(row)} cells under a header of {width}. "
                    "If numbers have decimal commas, separate the columns with semicolons."
                )
            if "".join(row).strip():
                rows.append(row)
                lines.append(skipped + reader.line_num)
    except csv.Error as error:
        line = (lines[-1] if lines else skipped) + 1
        raise InputError(f"{path} cannot be read from line {line} on: {error}. Check its quotes.") from error
    return Table(path, header, rows, lines, delimiter)


def _key(name: str) -> str:
    return _BETWEEN_WORDS.sub("_", _unguard(name.strip()).casefold())


def _number(cell: str) -> float:
    """NaN for unknown, infinity for what is no number."""
    try:
        return float(cell.translate(_TYPOGRAPHY))
    except ValueError:
        return math.nan if cell.casefold() in _UNKNOWN else math.inf


def _cell(value: object, decimals: int) -> object:
    if isinstance(value, float | np.floating):
        return round(float(value), decimals) + 0.0 if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else _guard(str(value))


def _guard(text: str) -> str:
    text = text.replace("\r", "\n")
    return "'" + text if _FORMULA.match(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text[1:]) else text
