"""What became of each shot, in a coach's terms, as parallel arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ballmark.court import Court
from ballmark.formats.zones import TargetZone
from ballmark.records import Shot

ERRORS = ("net", "long", "wide")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A row for each shot. Unknown is NaN."""

    t: np.ndarray
    end: np.ndarray
    """Where it was hit from: `near`, `far` or `unknown`."""
    stroke: np.ndarray
    call: np.ndarray
    result: np.ndarray
    """`in`, one of `ERRORS`, `volleyed` or `unseen`. A close call goes to its likelier side."""
    xy: np.ndarray
    """(n, 2) landings."""
    depth: np.ndarray
    """From the net to the landing, for balls that crossed it."""
    speed: np.ndarray
    clearance: np.ndarray
    """For balls that crossed the net."""
    target: np.ndarray
    """Index of the best zone that it landed in, or -1."""

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, rows: np.ndarray) -> "Outcomes":
        return Outcomes(*(getattr(self, field.name)[rows] for field in fields(self)))


def tabulate(shots: Sequence[Shot], court: Court, zones: Sequence[TargetZone] = ()) -> Outcomes:
    heading = np.array([_heading(shot) for shot in shots])
    result = np.array([_result(shot, side, court) for shot, side in zip(shots, heading, strict=True)], str)
    xy = np.array([shot.landing.xy if shot.landing else (math.nan, math.nan) for shot in shots]).reshape(-1, 2)
    crossed = (result != "net") & (xy[:, 1] * heading >= 0)
    clearance = np.array([shot.net_clearance for shot in shots])
    target = np.full(len(shots), -1)
    for index in sorted(range(len(zones)), key=lambda index: (zones[index].points, -index)):
        target[crossed & zones[index].contains(xy)] = index
    return Outcomes(
        t=np.array([moment(shot) for shot in shots]),
        end=np.select([heading > 0, heading < 0], ["near", "far"], "unknown"),
        stroke=np.array([shot.stroke for shot in shots], str),
        call=np.array([shot.call for shot in shots], str),
        result=result,
        xy=xy,
        depth=np.where(crossed, np.abs(xy[:, 1]), math.nan),
        speed=np.array([shot.speed for shot in shots]),
        clearance=np.where(crossed | ((result != "net") & (clearance >= 0)), clearance, math.nan),
        target=target,
    )


def moment(shot: Shot) -> float:
    """When the shot ended: its bounce, or else the last that is known of it."""
    known = [shot.t_bounce, *shot.path[-1:, 0], *sighting_times(shot)[-1:], shot.t_hit]
    return next((float(t) for t in known if math.isfinite(t)), math.nan)


def sighting_times(shot: Shot) -> np.ndarray:
    """The times of `shot.flight` on the recording's clock."""
    return shot.flight.t if shot.flight.recorded_t is None else shot.flight.recorded_t


def _heading(shot: Shot) -> float:
    """1 away from the camera, -1 towards it, 0 unknown."""
    travel = shot.path[-1, 2] - shot.path[0, 2] if len(shot.path) > 1 else getattr(shot.landing, "y", 0.0)
    return 1.0 if travel > 0 else -1.0 if travel < 0 else 0.0


def _result(shot: Shot, heading: float, court: Court) -> str:
    landing = shot.landing
    if landing is None:
        return shot.call
    if shot.call == "in" or (shot.call == "close" and landing.p_in >= 0.5):
        return "in"
    if landing.y * heading < 0:
        return "net"
    served_from_x = None
    if shot.stroke == "serve":
        served_from_x = shot.path[0, 1] if len(shot.path) else -landing.x
    zone = court.zone(heading, served_from_x)
    wide, long = max(zone.x_min - landing.x, landing.x - zone.x_max), abs(landing.y) - max(zone.y_max, -zone.y_min)
    return "long" if long >= wide else "wide"
