"""A drill's targets, as a table."""

from pathlib import Path

import numpy as np

from ballmark.errors import InputError
from ballmark.formats.tables import read_table

MOST_TARGETS = 200_000


def read_targets(path: Path) -> np.ndarray:
    """Landings (n, 2), or points (n, 3) if the table has a `z` column with anything in it."""
    table = read_table(path, ["x", "y"], ["z"])
    if not 0 < len(table) <= MOST_TARGETS:
        raise InputError(f"{path} has {len(table):,} targets. Give from 1 to {MOST_TARGETS:,}, one to a row.")
    return np.column_stack([table.filled(name) for name in ("xy" if np.isnan(table.numbers("z")).all() else "xyz")])
