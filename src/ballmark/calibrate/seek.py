"""Waiting for the court to come into view, at little cost: views already known first, searches ever more seldom."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ballmark.calibrate.find import search
from ballmark.calibrate.fit import with_covariance
from ballmark.calibrate.watch import Watch
from ballmark.records import Frame
from ballmark.sports import Sport

CUT = 12.0
"""A `difference` between frames that may be a cut. The lines decide whether it was."""
_SAME = 6.0
_KNOWN_VIEWS = 4
_GLANCE = 0.3
"""Seconds between tries of the known views."""


def thumbnail_of(frame: Frame) -> np.ndarray:
    return cv2.resize(frame.luma, (20, 12), interpolation=cv2.INTER_NEAREST_EXACT)


def difference(first: np.ndarray, second: np.ndarray) -> float:
    """Between two thumbnails, in mean grey levels."""
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


@dataclass(frozen=True, eq=False)
class View:
    watch: Watch
    thumbnail: np.ndarray
    trusted: bool = False
    """Its camera came from the user."""


class _Backoff:
    """A timer whose wait grows each time it goes off."""

    def __init__(self, due: float, wait: float, growth: float, longest: float) -> None:
        self._due, self._wait, self._growth, self._longest = due, wait, growth, longest

    def rings(self, t: float) -> bool:
        if t < self._due:
            return False
        self._due, self._wait = t + self._wait, min(self._growth * self._wait, self._longest)
        return True


class Seeker:
    def __init__(self, sport: Sport) -> None:
        self.reason = ""
        """Why there is no court."""
        self.steady_since = -math.inf
        """When the picture became what it is now."""
        self._sport = sport
        self._views: list[View] = []
        self._steady: np.ndarray | None = None
        self._previous: np.ndarray | None = None
        self._searched_steady = False
        self._glance = _Backoff(-math.inf, _GLANCE, 1, _GLANCE)
        self._quick, self._full = _Backoff(-math.inf, 0.5, 2, 4), _Backoff(-math.inf, 3, 4, 120)

    def restart(self, frame: Frame, left: View) -> None:
        """A view has just been lost."""
        self._views = [left, *self._views][:_KNOWN_VIEWS]
        self._steady = self._previous = None
        self.reason = "no court in view: a close-up, the crowd, or a view that shows too few lines"
        # After a cut the court is most often gone for some seconds, and a full search that fails takes one or two.
        cut = difference(thumbnail_of(frame), left.thumbnail) > 2 * CUT
        self._quick = _Backoff(frame.t + (2 if cut else 0), 2 if cut else 0.5, 2, 6)
        self._full = _Backoff(frame.t + (45 if cut else 3), 20, 4, 120)

    def push(self, frame: Frame) -> View | None:
        thumbnail = thumbnail_of(frame)
        steady_for = frame.t - self.steady_since
        cut = self._previous is None or (difference(thumbnail, self._previous) > CUT and steady_for > 0.1)
        self._previous = thumbnail
        if self._steady is None or difference(thumbnail, self._steady) > _SAME:
            self._steady, self.steady_since, self._searched_steady = thumbnail, frame.t, False
        if self._glance.rings(frame.t) or cut:
            for view in self._views:
                if watch := _recognise(frame, thumbnail, view):
                    self._views.remove(view)
                    return View(watch, thumbnail, view.trusted)
        # A view of the court is usually held still, and a close-up seldom is.
        newly_steady = not self._searched_steady and frame.t - self.steady_since > 0.5
        full, quick = self._full.rings(frame.t), self._quick.rings(frame.t)
        if not (full or quick or newly_steady):
            return None
        self._searched_steady = True
        found = search(frame.luma, self._sport.court, rounds=None if full else 1)
        if not isinstance(found, str):
            return View(Watch(frame.luma, with_covariance(*found), self._sport.court), thumbnail)
        if full and not self._views:
            self.reason = f"no {self._sport.name} court was found: {found}"
        return None


def _recognise(frame: Frame, thumbnail: np.ndarray, view: View) -> Watch | None:
    if look := view.watch.look(frame.luma):
        view.watch.move(look)
        return view.watch
    if difference(thumbnail, view.thumbnail) > 2 * CUT:
        return None
    return view.watch.regained(frame.luma, (40, 15, 5))
