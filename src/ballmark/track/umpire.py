"""Which strokes are shots, and of what kind. Each is judged only by itself and the shot before it."""

import math
from dataclasses import replace

import numpy as np

from ballmark.camera import Camera
from ballmark.records import Shot
from ballmark.sports import Sport
from ballmark.track.belief import DEAD
from ballmark.track.clock import Points
from ballmark.track.measure import measure
from ballmark.track.noise import Noise, usual_noise
from ballmark.track.strokes import Stroke
from ballmark.track.trajectory import Part, first_and_last

FEWEST_POINTS = 3
# The least `Stroke.evidence` for any shot; and for one that neither lands nor answers another.
LEAST_EVIDENCE, EVIDENCE_ALONE = 8.0, 30.0
# A fit whose typical miss is this many times the track's noise does not describe a ball.
WORST_MISFIT = 5.0


def is_convincing(stroke: Stroke) -> bool:
    """Whether enough of it has been seen to be worth measuring."""
    return stroke.seen[0] >= FEWEST_POINTS and stroke.evidence > LEAST_EVIDENCE * (2 if stroke.before is None else 1)


def judge(
    stroke: Stroke, previous: Shot | None, points: Points, noise: Noise, camera: Camera, sport: Sport
) -> Shot | None:
    """The stroke as a shot, or None if it is not one. `previous` is the latest shot before it."""
    if not is_convincing(stroke):
        return None
    first, last = first_and_last(stroke, points, noise, camera, sport)
    if last.misfit > WORST_MISFIT * math.hypot(noise.pixels, usual_noise(camera)):
        return None
    shot = measure(stroke, first, last, points, camera, sport)
    recent = previous is not None and shot.path[0, 0] - previous.path[-1, 0] < 0.7 * _longest(shot, sport)
    same_way = previous is not None and stroke.side * (previous.path[-1, 2] - previous.path[0, 2]) > 0
    answers = recent and not same_way and previous is not None and previous.call != "net"
    if not len(shot.flight) or not _is_possible(shot, stroke, first, last, sport):
        return None
    if shot.landing is None:
        unprompted = not answers and stroke.kind != "serve"
        if (
            shot.path[0, 2] * stroke.side > 0
            or (unprompted and stroke.joined)
            or (unprompted and stroke.evidence < EVIDENCE_ALONE)
        ):
            return None
    elif shot.path[0, 2] * stroke.side > 0 and recent and same_way and _is_rebound(shot, previous):
        return None
    return replace(shot, stroke=_kind(shot, stroke, answers, previous if same_way else None))


def _longest(shot: Shot, sport: Sport) -> float:
    """The sport's longest flight, on the recording's clock."""
    flight = shot.flight
    if flight.recorded_t is None or len(flight) < 2:
        return sport.play.flight_time[1]
    return sport.play.flight_time[1] * np.ptp(flight.recorded_t) / np.ptp(flight.t)


def _is_rebound(shot: Shot, previous: Shot | None) -> bool:
    """Whether a ball seen only beyond the net is the previous shot's, on its way to a second bounce."""
    return (
        previous is not None
        and abs(shot.path[-1, 2]) > abs(previous.path[-1, 2])
        and np.ptp(shot.path[:, 2]) < 0.9 * np.ptp(previous.path[:, 2])
    )


def _is_possible(shot: Shot, stroke: Stroke, first: Part, last: Part, sport: Sport) -> bool:
    """Whether a racket or a machine could have sent the ball this way."""
    play, court = sport.play, sport.court
    start, end = first.fit.at(sport, stroke.t_hit)[0], last.fit.state
    within_reach = abs(start[1]) < court.half_length + 1.2 * play.run_back and start[2] > play.hit_height[0] - 0.5
    if not (within_reach and np.linalg.norm(start[3:6]) < 1.2 * play.speed[1]):
        return False
    if stroke.side * start[4] < 0.4 * play.speed[0] or (shot.landing and end[5] > -0.2 * play.speed[0]):
        return False
    if start[1] * stroke.side <= 0:
        return (
            shot.call == "net"
            or not shot.net_clearance < -0.6 * court.net_centre_height
            or abs(end[0]) > court.half_width
        )
    # Seen only beyond the net: it must have come over it.
    at_net = first.fit.at(sport, stroke.t_hit - start[1] / start[4])[0]
    return bool(at_net[2] > 0.6 * court.net_centre_height and start[1] / start[4] < play.flight_time[1] / 2)


def _kind(shot: Shot, stroke: Stroke, answers: bool, alike: Shot | None) -> str:
    """`alike` is the shot before, if it went the same way."""
    if shot.stroke == "serve" and not (answers and stroke.kind is None):
        return "serve"
    in_play = stroke.before is not None and stroke.before["phase"] != DEAD
    unseen_hit = math.isnan(shot.t_hit) or stroke.at_edge
    return "rally" if answers or in_play or (unseen_hit and not (alike and alike.stroke == "feed")) else "feed"
