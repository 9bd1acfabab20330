"""The stages that see every frame, shared by analysis and live use."""

from ballmark.calibrate.follow import CourtFollower
from ballmark.camera import Camera
from ballmark.pipeline.settings import Settings
from ballmark.records import Frame, Scene, Skipped, Track
from ballmark.track.link import Linker


class Tracker:
    """Follows the court and the ball through frames pushed in order."""

    def __init__(self, settings: Settings, image_size: tuple[int, int]) -> None:
        self.court = CourtFollower(settings.sport, settings.camera)
        self.linker = Linker(image_size)
        self._detector = settings.new_detector()

    def push(self, frame: Frame) -> Camera | None:
        """Returns the frame's camera, if the court is in view."""
        camera = self.court.push(frame)
        for candidates in self._detector.push(frame, camera):
            self.linker.push(candidates)
        return camera

    def finish(self) -> tuple[Track, list[Scene], list[Skipped]]:
        """What was seen, with hindsight."""
        for candidates in self._detector.flush():
            self.linker.push(candidates)
        return self.linker.finish(), *self.court.finish()
