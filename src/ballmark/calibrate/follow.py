"""Following the court through a video: drift, pans and zooms, cuts, and the stretches with no court."""

import math

import numpy as np

from ballmark.calibrate.history import SceneHistory
from ballmark.calibrate.seek import CUT, Seeker, View, difference, thumbnail_of
from ballmark.calibrate.watch import Watch
from ballmark.camera import Camera
from ballmark.records import Frame, Scene, Skipped
from ballmark.sports import Sport

_CALM, _SLOWEST, _FASTEST = 0.6, 0.12, 1 / 70
"""Seconds between looks at the lines: while they seem undisturbed, move evenly, and shake."""
_PATIENCE = 2.0
"""Seconds for which a camera is kept while its lines are hidden and the picture is otherwise the same."""


class _Running:
    """The scene in progress."""

    def __init__(self, frame: Frame, view: View, start: float, sport: Sport) -> None:
        self.watch, self.trusted = view.watch, view.trusted
        self.history = SceneHistory(start, frame, view.watch.camera, sport.court, view.trusted)
        self.thumbnail = self._previous = view.thumbnail
        self._court = sport.court
        self._interval, self._last_shift = _FASTEST, 0.0
        self._checked = self._calm = self._due = frame.t
        self._hidden = False
        self._confirm(frame, view.thumbnail)

    def holds(self, frame: Frame) -> bool:
        """Bring the camera up to this frame. False if the scene ended before it."""
        if frame.t < self._checked + _CALM and self.watch.undisturbed(frame.luma):
            self.history.stop = self._calm = frame.t
            return True
        thumbnail = thumbnail_of(frame)
        change, self._previous = difference(thumbnail, self._previous), thumbnail
        if change < CUT and frame.t < self._due:
            if not self._hidden or self.trusted:
                self.history.stop = frame.t
            return True
        if not self.watch.locked and (self.trusted or difference(thumbnail, self.thumbnail) < CUT):
            self.watch = Watch(frame.luma, self.watch.camera, self._court)
        elif not self._follow(frame, jumped=change > 2 * CUT):
            return self._outlasts(frame, thumbnail, cut=change > CUT)
        self._confirm(frame, thumbnail)
        return True

    def _follow(self, frame: Frame, jumped: bool) -> bool:
        watch, before = self.watch, self.watch.camera
        look = watch.look(frame.luma)
        if look is None or watch.move(look):
            fresh = None if jumped else watch.regained(frame.luma, (4,) if look else (30, 12, 5))
            if not (fresh or look):
                return False
            self.watch = fresh or watch
        shift = look.shift if look else math.inf
        if shift > 1.5 and self._calm > self._checked:
            # A knock, not a drift: it must not be spread over the frames in which nothing moved.
            self.history.note(self._calm, before)
        # Movement is interpolated between looks, so look more often while it is uneven.
        uneven = shift > 2.5 or abs(shift - self._last_shift) > 0.5
        self._interval = min(max(self._interval * (0.3 if uneven else 1.2), _FASTEST), _SLOWEST)
        self._last_shift = shift
        return True

    def _confirm(self, frame: Frame, thumbnail: np.ndarray) -> None:
        self.thumbnail, self._hidden = thumbnail, False
        self._checked = self._calm = frame.t
        self._due = frame.t + (self._interval if self.watch.locked else _CALM) - 1e-3
        self.watch.remember(frame.luma)
        self.history.note(frame.t, self.watch.camera)
        self.history.stack(frame)

    def _outlasts(self, frame: Frame, thumbnail: np.ndarray, cut: bool) -> bool:
        """The lines are gone. Whether they are merely hidden, as by someone walking past."""
        changed = difference(thumbnail, self.thumbnail) > CUT or frame.t - self._checked > _PATIENCE
        self._hidden, self._due = True, frame.t + (1.0 if changed else 2 * _SLOWEST)
        return not cut and (self.trusted or not changed)


class CourtFollower:
    """Give it every frame in turn. A `camera` is trusted as it is for the first view, and followed if it moves."""

    def __init__(self, sport: Sport, camera: Camera | None = None) -> None:
        self._sport, self._given = sport, camera
        self._seeker = Seeker(sport)
        self._running: _Running | None = None
        self._scenes: list[Scene] = []
        self._skipped: list[Skipped] = []
        self._t = self._lost = math.nan

    @property
    def scene(self) -> Camera | None:
        """The reference view of the current scene."""
        return self._running.history.camera if self._running else None

    def push(self, frame: Frame) -> Camera | None:
        """This frame's camera: the same object for as long as nothing moves, and None while no court is in view."""
        if math.isnan(self._t):
            self._begin(frame)
        elif self._running and not self._running.holds(frame):
            self._end(frame, self._running)
        if not self._running and (view := self._seeker.push(frame)):
            start = self._seeker.steady_since
            if start > self._lost:
                self._skipped.append(Skipped(self._lost, start, self._seeker.reason))
            self._running = _Running(frame, view, start, self._sport)
        self._t = frame.t
        return self._running.watch.camera if self._running else None

    def finish(self) -> tuple[list[Scene], list[Skipped]]:
        """The scenes, with hindsight, and the stretches between them."""
        if self._running:
            self._running.history.stop = self._t
            return [*self._scenes, self._running.history.scene()], list(self._skipped)
        last = [] if math.isnan(self._t) else [Skipped(self._lost, self._t, self._seeker.reason)]
        return list(self._scenes), self._skipped + last

    def _begin(self, frame: Frame) -> None:
        self._lost = frame.t
        if self._given is None:
            return
        self._given.check_picture(frame.image_size, "the video")
        view = View(Watch(frame.luma, self._given, self._sport.court), thumbnail_of(frame), trusted=True)
        self._running = _Running(frame, view, frame.t, self._sport)

    def _end(self, frame: Frame, running: _Running) -> None:
        scene = running.history.scene()
        self._scenes.append(scene)
        self._lost = frame.t if scene.stop == self._t else scene.stop
        self._seeker.restart(frame, View(running.watch, running.thumbnail, running.trusted))
        self._running = None
