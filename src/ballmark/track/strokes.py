"""The strokes in an account of a track."""

import math
from dataclasses import dataclass

import numpy as np

from ballmark.physics.flight import STATE_SIZE, land
from ballmark.records import Flight, Incoming
from ballmark.sports import Sport
from ballmark.track.belief import BOUNCE, DEFLECTION, FLYING, HIT, JOIN, LOST, NOTHING, SIZE, TOSSED
from ballmark.track.clock import Points

# A flight is seen from its hit if its first point comes within this many seconds.
PROMPTLY = 0.045
FEWEST_IN_A_TOSS = 4
# The search holds wind and the factors on drag and lift fixed; this is how sure that is.
_FIXED_VARIANCE = (1.0, 1.0, 0.1**2, 0.15**2)


@dataclass(frozen=True, eq=False)
class Stroke:
    """One ball from its hit to the next, as the search saw it. Times are capture times."""

    steps: np.ndarray
    """The search's sightings from the hit to the end of the flight, or of the rebound if there is one."""
    beliefs: np.ndarray
    """One for each step."""
    before: np.void | None
    """The belief just before the hit, if the ball was followed then."""
    preceded: bool
    """Something was seen to lead up to the hit, even if too little to go by."""
    landed: int
    """The number of steps in the flight; the rest are the rebound."""
    ending: int
    """The event that ended the flight; NOTHING while it lasts."""
    end_t: float
    """When that was."""
    returned: bool
    """The ball was followed to the next hit."""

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
    def at_edge(self) -> bool:
        """The ball appeared at the picture's border or the recording's start."""
        return self.before is None and bool(self.steps[0]["edge"])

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
    def cuts(self) -> list[int]:
        """The steps that bound the flight's smooth parts: the ball may clip the net, or be lost and found again."""
        events = self.beliefs["event"][1 : self.landed]
        return [0, *(np.flatnonzero((events == DEFLECTION) | (events == JOIN) | (events == HIT)) + 1), self.landed]

    def own(self, points: Points, start: float, stop: float) -> Points:
        """The points from `start` until `stop`, less those where the search found the track to be wrong."""
        within = points[slice(*np.searchsorted(points.t, [start - 1e-9, stop]))]
        step = np.maximum(np.searchsorted(self.steps["t"], within.t, side="right") - 1, 0)
        return within[self.beliefs["used"][step] > 0]

    def flight(self, points: Points, stop: float, sport: Sport) -> Flight:
        """What was seen from the hit until `stop`, and what was known before the hit."""
        seen = self.own(points, self.t_hit, stop)
        incoming = None
        if self.before is not None and self.kind == "rally":
            covariance = np.zeros((STATE_SIZE, STATE_SIZE))
            covariance[:SIZE, :SIZE], covariance[SIZE:, SIZE:] = self.before["covariance"], np.diag(_FIXED_VARIANCE)
            incoming = Incoming(self.steps[0]["t"] - self.steps[0]["dt"], self.before["state"].copy(), covariance)
        at_baseline = abs(self.beliefs[0]["state"][1]) > 0.9 * sport.court.half_length
        struck = self.before is not None or (at_baseline and not (self.joined or self.at_edge))
        from_hit = struck and len(seen) > 0 and bool(seen.t[0] - self.t_hit < PROMPTLY)
        return Flight(seen.t, seen.uv, from_hit, stroke=self.kind, incoming=incoming, recorded_t=seen.recorded_t)


def strokes_in(steps: np.ndarray, beliefs: np.ndarray, sport: Sport) -> list[Stroke]:
    """Cut the search's sightings, and the likeliest belief after each, at the hits."""
    turns: list[int] = []
    for turn in np.flatnonzero((beliefs["event"] != NOTHING) & (beliefs["event"] != DEFLECTION)).tolist():
        if turns and _found_again(steps, beliefs, turns[-1], turn, sport):
            turns.pop()
        else:
            turns.append(turn)
    events = [*beliefs["event"][turns].tolist(), NOTHING, NOTHING]
    turns += [len(beliefs)] * 2
    strokes = []
    for k, start in enumerate(turns):
        if events[k] not in (HIT, JOIN):
            continue
        ending, end = events[k + 1], turns[k + 1]
        stop = turns[k + 2] if ending == BOUNCE else end
        before = None if beliefs[start]["new"] or start == 0 else beliefs[start - 1]
        preceded = before is not None or _led_up_to(steps, start)
        if before is not None and before["phase"] == TOSSED and before["points"] < FEWEST_IN_A_TOSS:
            before = None
        end_t = math.nan if ending == NOTHING else float(beliefs[end]["event_t"])
        returned = stop < len(beliefs) and beliefs[stop]["event"] == HIT and not beliefs[stop]["new"]
        rows = slice(start, stop)
        strokes.append(Stroke(steps[rows], beliefs[rows], before, preceded, end - start, ending, end_t, returned))
    return strokes


def _led_up_to(steps: np.ndarray, start: int) -> bool:
    """Whether the track ran on to this step, so that its ball did not come from nowhere."""
    seen = steps[max(start - 4, 0) : start + 1]
    seen = seen[np.isfinite(seen["u"])]
    strides = np.hypot(np.diff(seen["u"]), np.diff(seen["v"]))
    return len(strides) > 1 and bool(strides[-1] < 3 * strides[:-1].max() + 10 * seen["noise"][0])


def _found_again(steps: np.ndarray, beliefs: np.ndarray, lost: int, found: int, sport: Sport) -> bool:
    """Whether the ball that appears at one step is the one that was lost in flight at an earlier one."""
    if lost == 0 or beliefs[lost]["event"] != LOST:
        return False
    old, new = beliefs[lost - 1], beliefs[found]
    if not (old["phase"] == new["phase"] == FLYING and old["side"] == new["side"]):
        return False
    further = old["side"] * (new["state"][1] - old["state"][1]) > -0.2 * sport.court.half_length
    return bool(further and steps[found]["t"] - steps[lost]["t"] < 1.3 * land(sport.ball, old["state"])[0])
