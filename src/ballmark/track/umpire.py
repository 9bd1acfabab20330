"""Which strokes are shots, and of what kind."""

from dataclasses import replace

from ballmark.camera import Camera
from ballmark.records import Shot
from ballmark.sports import Sport
from ballmark.track.clock import Points
from ballmark.track.measure import measure
from ballmark.track.noise import Noise
from ballmark.track.strokes import Stroke

FEWEST_POINTS = 3
LEAST_EVIDENCE = 10.0


def is_convincing(stroke: Stroke) -> bool:
    """Whether enough of it has been seen to be worth measuring."""
    return stroke.seen[0] >= FEWEST_POINTS and stroke.evidence > LEAST_EVIDENCE


def judge(
    stroke: Stroke, previous: Shot | None, points: Points, noise: Noise, camera: Camera, sport: Sport
) -> Shot | None:
    """The stroke as a shot, or None if it is not one. `previous` is the latest shot before it."""
    if not is_convincing(stroke):
        return None
    shot = measure(stroke, points, noise, camera, sport)
    return replace(shot, stroke=shot.stroke or "feed")
