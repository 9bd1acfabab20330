"""Where and when a ball was struck. One camera barely sees how far away that was, and the speed hangs on it."""

from dataclasses import dataclass, replace

import numpy as np

from ballmark.camera import Camera
from ballmark.sports import Sport
from ballmark.track.noise import usual_noise
from ballmark.track.refine import Pin
from ballmark.track.rules import hit_heights
from ballmark.track.strokes import Stroke
from ballmark.track.trajectory import USUAL_DEPTH, Part, pin_at, pin_of_serve

# Feeds come from one machine if they first show within this many times the usual noise, plus a step of their own.
SAME_PLACE = 4.0
REMEMBERED_FEEDS = 30
# How long the start of a flight may have been hidden, in the sport's shortest flights.
HIDDEN_START = 0.8


@dataclass(frozen=True, eq=False)
class Launch:
    t: float
    state: np.ndarray
    """(13,) at `t`."""
    seen: bool = True
    """If not, the ball came into view too long after its hit to tell, and this is where it did."""
    serve: bool = False
    by_machine: bool = False


class Origins:
    """Remembers the balls that came from nowhere: a machine sends them all from one place."""

    def __init__(self, camera: Camera, sport: Sport) -> None:
        self._camera, self._sport = camera, sport
        # Each one's first pixel, and y there as its own flight gave it.
        self._feeds = np.zeros((0, 3))
        self._machine: np.ndarray | None = None

    def launch(self, stroke: Stroke, part: Part) -> Launch:
        """Of the next stroke, given the part of its flight that leaves the racket."""
        sport, t = self._sport, stroke.t_hit
        state = part.fit.at(sport, t)[0]
        if stroke.before is not None:
            return Launch(t, state, serve=stroke.kind == "serve" and self._is_serve(state, 1.0))
        waist, overhead, _ = hit_heights(sport)
        length, back = sport.court.half_length, -stroke.side * state[1] / sport.court.half_length
        low = state[2] < (waist + overhead) / 2
        if low and not stroke.at_edge and len(places := self._same_place(part, state[1])) > 1:
            self._machine = self._refit(part, pin_at(t, np.median(places), 0.05 * length / len(places) ** 0.5), t)
            return Launch(t, self._machine, by_machine=True)
        if from_machine := self._from_machine(part, t, state):
            return from_machine
        if stroke.at_edge and back < 0.9:
            return Launch(t, state, seen=False)
        if back > 0.2 and state[2] < (4 * waist + overhead) / 5:
            return Launch(t, state)

        # Too high for a machine: a player struck it, most likely near the baseline, and hid its first moments.
        hidden = max(USUAL_DEPTH - back, 0.0) * length / max(abs(state[4]), 1e-9)
        start = part.fit.at(sport, t - hidden)[0]
        lowest, highest = sport.play.hit_height
        if hidden > HIDDEN_START * sport.play.flight_time[0] or not lowest < start[2] < 1.15 * highest:
            return Launch(t, state, seen=False)
        if not self._is_serve(start, 0.2):
            return Launch(t - hidden, start)
        t -= hidden
        return Launch(t, self._refit(part, pin_of_serve(t, stroke.side, sport), t), serve=True)

    def _same_place(self, part: Part, y: float) -> np.ndarray:
        """The y of each ball that has appeared where this one did, its own included."""
        uv = part.problem.points.uv
        if len(uv) < 2:
            return np.zeros(0)
        self._feeds = np.vstack([self._feeds[-REMEMBERED_FEEDS:], [*uv[0], y]])
        radius = SAME_PLACE * usual_noise(self._camera) + np.linalg.norm(uv[1] - uv[0])
        near = np.linalg.norm(self._feeds[:, :2] - uv[0], axis=1) < radius
        return self._feeds[near & (self._feeds[:, 2] * y > 0), 2]

    def _from_machine(self, part: Part, t: float, state: np.ndarray) -> Launch | None:
        """The launch, if a ball first seen at `t` in `state` leads back to the machine's mouth."""
        if self._machine is None or self._machine[4] * state[4] <= 0:
            return None
        sport = self._sport
        times = t - np.linspace(0, 3 * sport.play.flight_time[0], 150)
        states = part.fit.at(sport, times)
        misses = np.linalg.norm(states[:, :3] - self._machine[:3], axis=1)
        nearest = int(misses.argmin())
        near = misses[nearest] < 0.04 * sport.court.half_length
        return Launch(times[nearest], states[nearest], by_machine=True) if near else None

    def _refit(self, part: Part, pin: Pin, t: float) -> np.ndarray:
        problem = replace(part.problem, pins=[*part.problem.pins, pin])
        return problem.solve(part.fit.unknowns).at(self._sport, t)[0]

    def _is_serve(self, state: np.ndarray, steepest: float) -> bool:
        """Whether a ball was struck from where serves are, and climbs no more steeply than `steepest`."""
        waist, overhead, _ = hit_heights(self._sport)
        court = self._sport.court
        at_baseline = abs(abs(state[1]) / court.half_length - 1) < 0.25 and abs(state[0]) < court.doubles_half_width
        high = state[2] > (waist + 2 * overhead) / 3 and state[5] < steepest * abs(state[4])
        return court.service_line is not None and bool(at_baseline and high)
