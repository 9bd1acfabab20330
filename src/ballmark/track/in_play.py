"""Which points of a track show the ball in play."""

from collections.abc import Sequence

import numpy as np

from ballmark.sports import Sport
from ballmark.track.belief import DEAD, IDLE, NOTHING

# The search may pass over good points, in a toss or beside a racket. Those that run on into the ball without a jump
# are kept, for this many of the sport's shortest flights.
MARGIN = 4.0
# In units of the track's noise.
STILL = 5.0


def steps_in_play(steps: np.ndarray, beliefs: np.ndarray, hits: Sequence[float], sport: Sport) -> np.ndarray:
    """For each step that has a point, whether it is of a live ball that made one of the shots at the times `hits`."""
    idle = beliefs["phase"] == IDLE
    # A ball's life runs from its appearance until it is lost.
    appears = ~idle & (beliefs["event"] != NOTHING) & (beliefs["new"] > 0)
    life = np.cumsum(idle | appears)
    played = np.isin(life, life[np.searchsorted(steps["t"], hits)]) & (beliefs["phase"] != DEAD)
    seen = np.isfinite(steps["u"])
    steps, kept = steps[seen], (played & (beliefs["used"] > 0))[seen]

    distance, gap = np.hypot(np.diff(steps["u"]), np.diff(steps["v"])), np.diff(steps["t"])
    pace = np.pad(distance / gap, 1)
    close = distance < 2 * gap * np.maximum(pace[:-2], pace[2:]) + 5 * steps["noise"][1:]
    run = np.cumsum(np.append(True, ~close | (gap > sport.play.flight_time[0] / 2)))
    t, margin = steps["t"], MARGIN * sport.play.flight_time[0]
    before = np.maximum.accumulate(np.where(kept, np.arange(len(t)), 0))
    after = np.minimum.accumulate(np.where(kept, np.arange(len(t)), len(t) - 1)[::-1])[::-1]
    joined = [kept[near] & (run[near] == run) & (np.abs(t[near] - t) < margin) for near in (before, after)]
    return kept | (np.any(joined, axis=0) & ~_stays_put(steps, sport.play.flight_time[0] / 2))


def _stays_put(steps: np.ndarray, seconds: float) -> np.ndarray:
    """Whether each point is one of several that hold a place for that long, as a shoe does and a ball cannot."""
    t, still = steps["t"], np.zeros(len(steps), bool)
    last = np.minimum(np.searchsorted(t, t + seconds), len(t) - 1)
    moved = np.hypot(steps["u"][last] - steps["u"], steps["v"][last] - steps["v"])
    for first in np.flatnonzero((moved < STILL * steps["noise"]) & (t[last] >= t + seconds)):
        held = steps[first : last[first] + 1]
        still[first : last[first] + 1] |= max(np.ptp(held["u"]), np.ptp(held["v"])) < STILL * held["noise"][0]
    return still
