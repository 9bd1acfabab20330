"""Which strokes are shots, and of what kind. Each is judged only by itself and the shots before it."""

import math
from heapq import nlargest

import numpy as np

from ballmark.ball import GRAVITY
from ballmark.camera import Camera
from ballmark.records import Shot
from ballmark.sports import Sport
from ballmark.track.belief import DEAD
from ballmark.track.clock import Points
from ballmark.track.measure import measure
from ballmark.track.noise import Noise, usual_noise
from ballmark.track.origin import Launch, Origins
from ballmark.track.rules import is_table
from ballmark.track.strokes import Stroke
from ballmark.track.trajectory import Part, first_and_last

FEWEST_POINTS = 3
# The least `Stroke.evidence` for any shot; and for one that neither lands nor answers another.
LEAST_EVIDENCE, EVIDENCE_ALONE = 8.0, 30.0
# A fit whose typical miss is this many times the track's noise does not describe a ball.
WORST_MISFIT = 5.0
# A shot may follow on from one that ended within this share of the sport's longest flight.
FOLLOWS_WITHIN = 0.35
# The fits of this many bounces are kept, for judging the clock by.
KEPT_BOUNCES = 3


def _is_convincing(stroke: Stroke) -> bool:
    """Whether enough of it has been seen to be worth measuring."""
    return stroke.seen[0] >= FEWEST_POINTS and stroke.evidence > LEAST_EVIDENCE * (2 if stroke.before is None else 1)


def is_promising(stroke: Stroke, sport: Sport) -> bool:
    """Whether a flight that is still in the air is likely to turn out a shot."""
    if not _is_convincing(stroke):
        return False
    (start, now), length = stroke.beliefs[[0, -1]]["state"], sport.court.half_length
    if abs(start[1]) > length + sport.play.run_back:
        return False
    if stroke.before is not None:
        return True
    # A toss looks like a slow ball going away.
    if stroke.side * now[4] < 2 * sport.play.speed[0] and abs(now[1] - start[1]) < 0.6 * length:
        return False
    # Anything that moves can pass for a ball in mid-flight for a moment.
    return not stroke.joined or stroke.evidence > 1.5 * EVIDENCE_ALONE


class Umpire:
    def __init__(self, camera: Camera, sport: Sport) -> None:
        self._camera, self._sport = camera, sport
        self.best_bounces: list[Part] = []
        self._origins = Origins(camera, sport)
        # Of the latest shot: its side, the capture time of its end, and the shot.
        self._latest: tuple[float, float, Shot] | None = None

    def judge(self, stroke: Stroke, points: Points, noise: Noise) -> Shot | None:
        """The next stroke as a shot, or None if it is not one."""
        if not _is_convincing(stroke):
            return None
        camera, sport = self._camera, self._sport
        first, last = first_and_last(stroke, points, noise, camera, sport)
        if max(first.misfit, last.misfit) > WORST_MISFIT * math.hypot(noise.pixels, usual_noise(camera)):
            return None
        if not _is_possible(stroke, first, last, sport):
            return None

        side, ended, previous = self._latest or (0.0, -math.inf, None)
        follows = stroke.t_hit - ended < FOLLOWS_WITHIN * sport.play.flight_time[1]
        recent = stroke.t_hit - ended < sport.play.flight_time[1] / 2
        answers = follows and side != stroke.side and previous is not None and previous.call != "net"
        launch = self._origins.launch(stroke, first)
        kind = _kind(stroke, launch, answers, previous if side == stroke.side else None)
        shot = measure(stroke, kind, launch, first, last, points)

        beyond_net = launch.state[1] * stroke.side > 0
        if shot.landing is None:
            prompted = stroke.kind == kind == "serve" or (answers and stroke.before is not None)
            doubtful = not prompted and (stroke.evidence < EVIDENCE_ALONE or not (launch.seen or answers))
            if beyond_net or doubtful:
                return None
        elif beyond_net and recent and side == stroke.side and previous is not None and _runs_on(shot, previous):
            return None
        if not len(shot.flight):
            return None
        if shot.landing and last.problem.bounces:
            self.best_bounces = nlargest(
                KEPT_BOUNCES, [*self.best_bounces, last], lambda part: len(part.problem.points)
            )
        self._latest = stroke.side, last.fit.end_t, shot
        return shot


def _runs_on(shot: Shot, previous: Shot) -> bool:
    """Whether a ball seen only beyond the net is the previous shot's, on its way to a second bounce."""
    return bool(abs(shot.path[0, 2]) > abs(previous.path[-1, 2]) - 0.1 * np.ptp(previous.path[:, 2]))


def _is_possible(stroke: Stroke, first: Part, last: Part, sport: Sport) -> bool:
    """Whether a racket or a machine could have sent the ball this way."""
    play, court = sport.play, sport.court
    start, end = first.fit.at(sport, stroke.t_hit)[0], last.fit.state
    within_reach = abs(start[1]) < court.half_length + 1.2 * play.run_back and start[2] > play.hit_height[0] - 0.5
    brisk = stroke.side * start[4] > 0.4 * play.speed[0] and np.linalg.norm(start[3:6]) < 1.2 * play.speed[1]
    if not (within_reach and brisk) or (last.problem.bounces and end[5] > -0.2 * play.speed[0]):
        return False
    if end[2] < play.hit_height[0] - 0.6 and not is_table(sport):
        return False
    if stroke.side * end[1] < 0.05 * court.half_length and not last.problem.bounces:
        return True
    # It is beyond the net, so it must have come over it or round it.
    delay = -start[1] / start[4]
    if stroke.side * end[1] <= 0 or delay < -play.flight_time[1] / 2:
        return False
    if first is not last:
        return True
    if delay < -2 * play.flight_time[0]:
        # Too far to trace back, but it must at least have been high enough.
        return bool(start[2] + start[5] ** 2 / (2 * GRAVITY) > 1.7 * court.net_centre_height)
    at_net = first.fit.at(sport, stroke.t_hit + delay)[0]
    return bool(at_net[2] > 0.5 * court.net_centre_height or abs(at_net[0]) > court.net_post_x)


def _kind(stroke: Stroke, launch: Launch, answers: bool, alike: Shot | None) -> str:
    """`alike` is the shot before, if it went the same way."""
    if launch.serve and not (answers and stroke.kind is None):
        return "serve"
    if launch.by_machine:
        return "feed"
    in_play = stroke.before is not None and stroke.before["phase"] != DEAD and stroke.kind == "rally"
    unknown = not launch.seen or stroke.at_edge or stroke.preceded
    return "rally" if answers or in_play or (unknown and not (alike and alike.stroke == "feed")) else "feed"
