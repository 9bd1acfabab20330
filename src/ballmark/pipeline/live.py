"""Predictions as the frames arrive."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ballmark.camera import Camera
from ballmark.errors import InputError
from ballmark.pipeline.settings import PathLike, Settings
from ballmark.pipeline.tracker import Tracker
from ballmark.records import Frame, Landing, Scene, Shot
from ballmark.track.watch import ShotWatcher

_MEMORY = 6.0


@dataclass(frozen=True)
class Update:
    """What is known after one frame."""

    t: float
    shot: int | None = None
    """The number of the shot now in the air."""
    prediction: Landing | None = None
    """Where that shot will land, once enough of it has been seen."""
    fresh: bool = False
    """The prediction was made on this frame, not carried over from an earlier one."""
    finished: tuple[Shot, ...] = ()
    """Shots whose end has just become known."""


class Live:
    """Push frames in order and get the current prediction. Without a camera, it calibrates from the first frames."""

    def __init__(
        self,
        camera: Camera | PathLike | None = None,
        *,
        model: PathLike | None = None,
        detector: PathLike | None = None,
        sport: str = "tennis",
        doubles: bool = False,
    ) -> None:
        self.settings = Settings.load(camera, model=model, detector=detector, sport=sport, doubles=doubles)
        self.camera: Camera | None = None
        """The newest frame's; None while no court is in view."""
        self._predictor = self.settings.new_predictor()
        self._tracker: Tracker | None = None
        self._image_size = (0, 0)
        self._frames = 0
        self._last = Update(-math.inf)
        self._predicted_from: tuple[int, float] | None = None
        self._scene: Camera | None = None
        self._scene_start = 0.0
        self._watcher: ShotWatcher | None = None
        self._moves: deque[tuple[float, Camera]] = deque()
        self._numbered = self._earlier_shots = 0

    def push(self, picture: np.ndarray, t: float) -> Update:
        """`picture` is (height, width, 3) uint8 in OpenCV's BGR order; `t` is when it was taken, in seconds."""
        return self.push_frame(Frame.from_bgr(np.asarray(picture), self._frames, float(t)))

    def push_frame(self, frame: Frame) -> Update:
        if not self._last.t < frame.t < math.inf:
            raise InputError(f"A frame at {frame.t} s came after one at {self._last.t} s. Push frames in time order.")
        if self._tracker is None or frame.image_size != self._image_size:
            self.settings.check_picture(frame.image_size, "the source")
            self._tracker, self._image_size = Tracker(self.settings, frame.image_size), frame.image_size
        self._frames += 1
        camera, scene = self._tracker.push(frame), self._tracker.court.scene
        cut_off = self.finish().finished if scene is not self._scene else ()
        self._follow(frame.t, camera, scene)
        update = self._update(frame.t, self._tracker)
        self._last = replace(update, finished=cut_off + update.finished) if cut_off else update
        return self._last

    def finish(self) -> Update:
        """After the last frame: the shots that were still waiting for more."""
        waiting = self._watcher.finish() if self._watcher and self._scene else []
        return Update(self._last.t, finished=self._measured(waiting))

    def _follow(self, t: float, camera: Camera | None, scene: Camera | None) -> None:
        if scene is not self._scene:
            # What was tracked before the court was first found belongs to its view; after a cut it does not.
            self._scene_start = -math.inf if self._watcher is None else t
            self._scene, self._earlier_shots = scene, self._numbered
            self._moves.clear()
            if scene is not None:
                self._watcher = ShotWatcher(scene, self.settings.sport)
        elif camera is not self.camera and camera is not None and self.camera is not None:
            if not self._moves:
                self._moves.append((self._last.t, self.camera))
            self._moves.append((t, camera))
        while len(self._moves) > 1 and self._moves[1][0] < t - _MEMORY:
            self._moves.popleft()
        self.camera = camera

    def _update(self, t: float, tracker: Tracker) -> Update:
        view = self._scene
        if view is None or self._watcher is None:
            return Update(t)
        recent = tracker.linker.recent().between(self._scene_start, t)
        flying, ended = self._watcher.update(Scene(self._scene_start, t, view, tuple(self._moves)).steady(recent))
        finished = self._measured(ended)
        if flying is None or not len(flying[1]):
            return Update(t, finished=finished)
        number, flight = self._number(flying[0]), flying[1]
        if self._predicted_from == (number, flight.t[-1]) and self._last.shot == number:
            return Update(t, number, self._last.prediction, False, finished)
        self._predicted_from = number, flight.t[-1]
        landing = self._predictor.predict(flight, view)
        return Update(t, number, landing if landing.ok else None, landing.ok, finished)

    def _measured(self, shots: list[Shot]) -> tuple[Shot, ...]:
        for shot in shots:
            if shot.landing is not None and self._scene is not None:
                self._predictor.learn(shot.flight, shot.landing, self._scene)
        return tuple(replace(shot, number=self._number(shot.number)) for shot in shots)

    def _number(self, within_scene: int) -> int:
        self._numbered = max(self._numbered, self._earlier_shots + within_scene)
        return self._earlier_shots + within_scene
