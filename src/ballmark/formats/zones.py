"""Target zones for a drill: a table of rectangles and what each is worth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ballmark.court import Zone
from ballmark.errors import InputError
from ballmark.formats.tables import read_table

MAX_ZONES = 100
_FARTHEST = 30.0
_EDGES = ("x_min", "x_max", "y_min", "y_max")


@dataclass(frozen=True)
class TargetZone:
    name: str
    area: Zone
    points: float = 1.0

    def contains(self, xy: np.ndarray) -> np.ndarray:
        """(n,) for landings (n, 2). Players change ends, so the zone counts at both, turned half round."""
        low, high = (self.area.x_min, self.area.y_min), (self.area.x_max, self.area.y_max)
        here, opposite = (((points >= low) & (points <= high)).all(axis=1) for points in (xy, -xy))
        return np.asarray(here | opposite)


def read_zones(path: Path) -> list[TargetZone]:
    table = read_table(path, _EDGES, ("name", "points"))
    if not 0 < len(table) <= MAX_ZONES:
        raise InputError(f"{path} has {len(table)} zones. Give from 1 to {MAX_ZONES}, one to a row.")
    edges = {name: table.filled(name) for name in _EDGES}
    for name, values in edges.items():
        table.refuse(np.abs(values) > _FARTHEST, name, "is far off the court. Give metres from the net's centre")
    for axis in "xy":
        empty = edges[f"{axis}_max"] <= edges[f"{axis}_min"]
        table.refuse(empty, f"{axis}_max", f"is not above {axis}_min. Give the smaller number first")
    points = np.nan_to_num(table.numbers("points"), nan=1.0)
    table.refuse(points < 0, "points", "is negative. Give 0 or more")
    rows = zip(table.text("name"), np.column_stack(list(edges.values())).tolist(), points.tolist(), strict=True)
    return [TargetZone(name or f"Zone {i}", Zone(*area), worth) for i, (name, area, worth) in enumerate(rows, 1)]
