"""What really happened in a simulated recording."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ballmark.formats.tables import write_table
from ballmark.physics.flight import POSITION, VELOCITY, fly
from ballmark.records import Landing
from ballmark.sports import Sport

_COLUMNS = "stroke style t_hit t_bounce call x y margin speed net_clearance flight_time"


@dataclass(frozen=True, eq=False)
class Leg:
    """The ball in free flight, from `state` (13,) at `start`."""

    cause: str
    """`toss`, `hit`, `bounce`, `net`, or `miss` for a ball that falls past the table."""
    start: float
    stop: float
    state: np.ndarray


@dataclass(frozen=True, eq=False)
class TrueShot:
    """Fields mean what they do in shots.csv. With no landing, `t_bounce`, `x`, `y` and `margin` are NaN."""

    stroke: str
    style: str
    """A key of `strokes.STYLES`."""
    leg: Leg
    """From the hit to the bounce, the net or the volley."""
    call: str
    """`in`, `out`, `net` or `volleyed`."""
    net_clearance: float
    x: float = math.nan
    y: float = math.nan
    margin: float = math.nan

    @property
    def landed(self) -> bool:
        return self.call in ("in", "out")

    @property
    def t_hit(self) -> float:
        return self.leg.start

    @property
    def t_bounce(self) -> float:
        return self.leg.stop if self.landed else math.nan

    @property
    def flight_time(self) -> float:
        return self.t_bounce - self.t_hit

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self.leg.state[VELOCITY]))

    @property
    def landing(self) -> Landing:
        return Landing(self.x, self.y, t=self.t_bounce) if self.landed else Landing(status=self.call)


@dataclass(frozen=True, eq=False)
class Truth:
    sport: Sport
    shots: tuple[TrueShot, ...]
    legs: tuple[Leg, ...]
    """The whole path of the ball in play, in order, with gaps between points."""
    duration: float

    def position(self, t: ArrayLike) -> np.ndarray:
        """The ball (n, 3) at rising times (n,); NaN while none is in play."""
        times = np.array(t, float, ndmin=1)
        xyz = np.full((len(times), 3), np.nan)
        for leg in self.legs:
            rows = slice(*np.searchsorted(times, [leg.start, leg.stop]))
            if rows.stop > rows.start:
                xyz[rows] = fly(self.sport.ball, leg.state, times[rows] - leg.start)[:, POSITION]
        return xyz

    def frame_times(self, fps: float) -> np.ndarray:
        return np.arange(math.ceil(self.duration * fps)) / fps


def floor_height(sport: Sport) -> float:
    """z of the floor, which is below the court where that is a table (76 cm high, ITTF Law 2.1)."""
    return -0.76 if sport.name == "table-tennis" else 0.0


def write_truth(path: Path, truth: Truth) -> None:
    columns = {name: [getattr(shot, name) for shot in truth.shots] for name in _COLUMNS.split()}
    write_table(path, {"shot": range(1, len(truth.shots) + 1), **columns})
