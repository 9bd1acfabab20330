"""Following the court through a video: drift, pans and zooms, cuts, and the stretches with no court."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ballmark.calibrate.find import search
from ballmark.calibrate.fit import with_covariance
from ballmark.calibrate.history import SceneHistory
from ballmark.calibrate.watch import Watch
from ballmark.camera import Camera
from ballmark.errors import InputError
from ballmark.records import Frame, Scene, Skipped
from ballmark.sports import Sport

_THUMBNAIL = (20, 12)
_CUT = 12.0
"""Mean change in a thumbnail's grey levels that may be a cut. The lines decide whether it was."""
_SAME = 6.0
_SLOWEST, _FASTEST = 0.2, 1 / 70
"""Seconds between looks at the lines."""
_PATIENCE = 2.0
"""Seconds for which a camera is kept while its lines are hidden and the picture is otherwise the same."""
_KNOWN_VIEWS = 4


@dataclass(frozen=True, eq=False)
class _View:
    """A view that was left, and may be cut back to."""

    watch: Watch
    thumbnail: np.ndarray


def _difference(first: np.ndarray, second: np.ndarray) -> float:
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


class CourtFollower:
    """Give it every frame in turn. A `camera` is trusted as it is for the first view, and followed if it moves."""

    def __init__(self, sport: Sport, camera: Camera | None = None) -> None:
        self.scene: Camera | None = None
        """The reference view of the current scene."""
        self._sport, self._given = sport, camera
        self._scenes: list[Scene] = []
        self._skipped: list[Skipped] = []
        self._views: list[_View] = []
        self._current: tuple[Watch, SceneHistory] | None = None
        self._t = self._due = -math.inf
        self._interval, self._last_shift = _SLOWEST, 0.0
        self._previous = self._good = self._settled = np.zeros(_THUMBNAIL[::-1], np.uint8)
        self._good_t = self._settled_t = self._lost_t = self._search_due = self._deep_due = -math.inf
        self._wait = self._deep_wait = 0.5
        self._reason = ""

    def push(self, frame: Frame) -> Camera | None:
        """This frame's camera: the same object for as long as nothing moves, and None while no court is in view."""
        thumbnail = cv2.resize(frame.luma, _THUMBNAIL, interpolation=cv2.INTER_NEAREST_EXACT)
        cut = _difference(thumbnail, self._previous) > _CUT
        if self._t == -math.inf:
            self._begin(frame, thumbnail)
        if self._current and (cut or frame.t >= self._due):
            self._check(frame, thumbnail, cut, *self._current)
        if not self._current:
            self._seek(frame, thumbnail, cut)
        self._previous, self._t = thumbnail, frame.t
        return self._current[0].camera if self._current else None

    def finish(self) -> tuple[list[Scene], list[Skipped]]:
        """The scenes, with hindsight, and the stretches between them."""
        if self._current:
            self._current[1].stop = self._t
            return [*self._scenes, self._current[1].scene()], list(self._skipped)
        last = [Skipped(self._lost_t, self._t, self._reason)] if self._t > -math.inf else []
        return list(self._scenes), self._skipped + last

    def _begin(self, frame: Frame, thumbnail: np.ndarray) -> None:
        self._lost_t = self._settled_t = frame.t
        self._settled = thumbnail
        if self._given is not None:
            if tuple(self._given.image_size) != frame.image_size:
                sizes = ("{}x{}".format(*size) for size in (self._given.image_size, frame.image_size))
                raise InputError("The camera is for {} pictures, and these are {}. Calibrate on them.".format(*sizes))
            self._open(frame, thumbnail, Watch(frame.luma, self._given, self._sport.court))

    def _check(self, frame: Frame, thumbnail: np.ndarray, cut: bool, watch: Watch, history: SceneHistory) -> None:
        court = self._sport.court
        if not watch.locked:
            self._current, self._due = (Watch(frame.luma, watch.camera, court), history), frame.t + 1
            self._confirm(frame, thumbnail)
            return
        look = watch.look(frame.luma)
        if look and look.shift:
            watch.move(look)
        if not look or (look.shift and (watch.travelled > 40 or look.misfit > 0.3)):
            jumped = not look and _difference(thumbnail, self._previous) > 2 * _CUT
            if not jumped and (fresh := watch.regained(frame.luma, (4,) if look else (30, 12, 5))):
                self._current = fresh, history
            elif not look:
                self._miss(frame, thumbnail, cut, watch, history)
                return
        # Look more often while the movement is uneven, since it is interpolated between looks.
        shift = look.shift if look else _SLOWEST * 100
        uneven = shift > 2.5 or abs(shift - self._last_shift) > 0.5
        self._interval = min(max(self._interval * (0.5 if uneven else 1.25), _FASTEST), _SLOWEST)
        self._due, self._last_shift = frame.t + self._interval - 1e-3, shift
        self._confirm(frame, thumbnail)

    def _confirm(self, frame: Frame, thumbnail: np.ndarray) -> None:
        assert self._current
        self._good, self._good_t = thumbnail, frame.t
        self._current[1].note(frame, self._current[0].camera)

    def _miss(self, frame: Frame, thumbnail: np.ndarray, cut: bool, watch: Watch, history: SceneHistory) -> None:
        """The lines are gone: hidden for a moment, or for good."""
        changed = _difference(thumbnail, self._good) > _CUT or frame.t - self._good_t > _PATIENCE
        if not cut and (not changed or watch.camera is self._given):
            self._due = frame.t + (1 if changed else _SLOWEST)
            return
        if cut and (self._t - self._good_t <= 2 * _SLOWEST or watch.camera is self._given):
            history.stop = self._t
        self._scenes.append(history.scene())
        self._views = [_View(watch, self._good), *self._views][:_KNOWN_VIEWS]
        self._current = self.scene = None
        self._lost_t = frame.t if history.stop == self._t else history.stop
        self._reason = "the court's lines left the picture"
        self._settled, self._settled_t, self._due = thumbnail, frame.t, frame.t
        self._search_due, self._wait = frame.t + (0.5 if cut else 0), 1.0

    def _seek(self, frame: Frame, thumbnail: np.ndarray, cut: bool) -> None:
        """Try the views already known, and now and then search afresh."""
        if cut or _difference(thumbnail, self._settled) > _SAME:
            if cut and frame.t - self._settled_t > 0.3:
                self._search_due, self._wait = min(self._search_due, frame.t + 0.5), 1.0
            self._settled, self._settled_t = thumbnail, frame.t
        court = self._sport.court
        if frame.t >= self._due or cut:
            self._due = frame.t + _SLOWEST
            for view in self._views:
                if watch := self._recognise(frame, thumbnail, view):
                    self._views.remove(view)
                    self._open(frame, thumbnail, watch)
                    return
        if frame.t < self._search_due:
            return
        deep = frame.t >= self._deep_due and not self._views
        found = search(frame.luma, court, quick=not deep)
        if deep:
            self._deep_wait = min(4 * self._deep_wait, 60)
            self._deep_due = frame.t + self._deep_wait
        self._search_due, self._wait = frame.t + self._wait, min(2 * self._wait, 8)
        if not isinstance(found, str):
            self._open(frame, thumbnail, Watch(frame.luma, with_covariance(*found), court))
        elif self._views:
            self._reason = "no court in view: a close-up, the crowd, or a view that shows too few lines"
        elif deep:
            self._reason = f"no {self._sport.name} court was found: {found}"

    def _recognise(self, frame: Frame, thumbnail: np.ndarray, view: _View) -> Watch | None:
        if look := view.watch.look(frame.luma):
            if look.shift:
                view.watch.move(look)
            return view.watch
        if _difference(thumbnail, view.thumbnail) > 2 * _CUT:
            return None
        return view.watch.regained(frame.luma, (40, 15, 5))

    def _open(self, frame: Frame, thumbnail: np.ndarray, watch: Watch) -> None:
        """Start a scene, from when the picture became what it is now."""
        start = self._settled_t
        if start > self._lost_t:
            self._skipped.append(Skipped(self._lost_t, start, self._reason))
        self.scene = watch.camera
        self._current = watch, SceneHistory(start, frame, watch.camera, self._sport.court, watch.camera is self._given)
        self._interval = _SLOWEST / 4
        self._due = frame.t + self._interval
        self._confirm(frame, thumbnail)
