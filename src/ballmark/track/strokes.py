"""The strokes in an account of a track."""

import math
from dataclasses import dataclass

import numpy as np

from ballmark.physics.flight import STATE_SIZE
from ballmark.records import Flight, Incoming
from ballmark.track.belief import BOUNCE, DEFLECTION, HIT, IDLE, JOIN, NOTHING, SIZE, TOSSED
from ballmark.track.clock import Points

# A flight is seen from its hit if its first point comes within this many seconds.
PROMPTLY = 0.07
# The search holds wind and the factors on drag and lift fixed; this is how sure that is.
_FIXED_VARIANCE = (1.0, 1.0, 0.05**2, 0.15**2)


@dataclass(frozen=True, eq=False)
class Stroke:
    """One ball from its hit to the next, as the search saw it. Times are capture times."""

    steps: np.ndarray
    """The search's sightings from the hit to the end of the flight, or of the rebound if there is one."""
    beliefs: np.ndarray
    """One for each step."""
    before: np.void | None
    """The belief just before the hit, if the ball was followed then."""
    landed: int
    """The number of steps in the flight; the rest are the rebound."""
    ending: int
    """The event that ended the flight; NOTHING while it lasts."""
    end_t: float
    """When that was."""
    over: bool
    """Something has happened since the flight and its rebound."""

    @property
    def t_hit(self) -> float:
        return float(self.beliefs[0]["event_t"])

    @property
    def side(self) -> float:
        return float(self.beliefs[0]["side"])

    @property
    def joined(self) -> bool:
        """The ball came into view in mid-flight."""
        return bool(self.beliefs[0]["event"] == JOIN)

    @property
    def kind(self) -> str | None:
        """`serve` or `rally`, if what came before the hit tells."""
        if self.before is None:
            return None
        return "serve" if self.before["phase"] == TOSSED else "rally"

    @property
    def seen(self) -> tuple[int, int]:
        """How many steps' points belong to the flight, and to the rebound."""
        used = self.beliefs["used"]
        return int(used[: self.landed].sum()), int(used[self.landed :].sum())

    @property
    def evidence(self) -> float:
        """The log of how much likelier the points are as this stroke than as something that is no ball in play."""
        used = self.beliefs["used"][1:] > 0
        return float((self.steps["idle"][1:] - np.diff(self.beliefs["cost"]))[used].sum())

    @property
    def deflections(self) -> np.ndarray:
        """The steps at which the ball came off the net cord, or off the hitter's own half."""
        return np.flatnonzero(self.beliefs["event"][: self.landed] == DEFLECTION)

    def flight(self, points: Points, t_hit: float, stop: float) -> Flight:
        """What was seen from `t_hit` until `stop`, and what was known before the hit."""
        seen = points[slice(*np.searchsorted(points.t, [t_hit - 1e-9, stop]))]
        incoming = None
        if self.before is not None and self.kind == "rally":
            covariance = np.zeros((STATE_SIZE, STATE_SIZE))
            covariance[:SIZE, :SIZE], covariance[SIZE:, SIZE:] = self.before["covariance"], np.diag(_FIXED_VARIANCE)
            incoming = Incoming(self.steps[0]["t"] - self.steps[0]["dt"], self.before["state"].copy(), covariance)
        from_hit = not self.joined and len(seen) > 0 and bool(seen.t[0] - t_hit < PROMPTLY)
        return Flight(seen.t, seen.uv, from_hit, stroke=self.kind, incoming=incoming, recorded_t=seen.recorded_t)


def strokes_in(steps: np.ndarray, beliefs: np.ndarray) -> list[Stroke]:
    """Cut the search's sightings, and the likeliest belief after each, at the hits."""
    turns = np.flatnonzero((beliefs["event"] != NOTHING) & (beliefs["event"] != DEFLECTION)).tolist()
    events = [*beliefs["event"][turns].tolist(), NOTHING, NOTHING]
    turns += [len(beliefs)] * 2
    strokes = []
    for k, start in enumerate(turns):
        if events[k] not in (HIT, JOIN):
            continue
        ending, end = events[k + 1], turns[k + 1]
        stop = turns[k + 2] if ending == BOUNCE else end
        # A ball that has just appeared has explained its first point, and was not followed before.
        appeared = beliefs[start]["event_t"] == steps[start]["t"] or beliefs[start - 1]["phase"] == IDLE
        before = None if appeared or start == 0 else beliefs[start - 1]
        end_t = math.nan if ending == NOTHING else float(beliefs[end]["event_t"])
        rows = slice(start, stop)
        strokes.append(Stroke(steps[rows], beliefs[rows], before, end - start, ending, end_t, stop < len(beliefs)))
    return strokes
