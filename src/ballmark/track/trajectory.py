"""A stroke's path in three dimensions: the search's rough account, fitted with what is known of its two ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ballmark.camera import Camera
from ballmark.physics.flight import cross_net, fly
from ballmark.sports import Sport
from ballmark.track.belief import BOUNCE, DEFLECTION, HIT, LOST, NET
from ballmark.track.clock import Points
from ballmark.track.noise import Noise, usual_noise
from ballmark.track.refine import END_T, UNKNOWNS, Fit, Pin, Problem
from ballmark.track.rules import hit_heights
from ballmark.track.strokes import Stroke

# How much of a rebound is fitted, in the sport's shortest flights.
REBOUND = 1.6
# The first pass takes the noise to be this many times larger, so that good points are not mistaken for wrong ones.
LENIENCE = 6.0
# One flight explains the points if a typical one misses by less than this many times the track's noise.
SMOOTH = 1.2
# The lasting part of a tracker's error at 50 points a second, as a share of the usual noise.
LASTING = 0.8
# Where a ball from nowhere was most likely struck, in half lengths from the net.
USUAL_DEPTH = 1.04
# The median of a squared two-dimensional standard normal miss.
_MEDIAN_MISS = 2 * math.log(2)


@dataclass(frozen=True, eq=False)
class Part:
    """A smooth stretch of a flight."""

    problem: Problem
    fit: Fit
    misfit: float
    """How far a typical point lies from the fit, in pixels."""


def first_and_last(stroke: Stroke, points: Points, noise: Noise, camera: Camera, sport: Sport) -> tuple[Part, Part]:
    """The parts that leave the racket and that end the flight. Most flights have just one."""
    cuts = stroke.cuts
    whole = _part(stroke, (0, stroke.landed), points, noise, camera, sport)
    # The search may call for a deflection only to get out of a wrong guess at the ball's distance.
    if len(cuts) == 2 or whole.misfit < SMOOTH * math.hypot(noise.pixels, usual_noise(camera)):
        return whole, whole
    first, last = (_part(stroke, span, points, noise, camera, sport) for span in (cuts[:2], cuts[-2:]))
    return first, last


def _part(stroke: Stroke, span: Sequence[int], points: Points, noise: Noise, camera: Camera, sport: Sport) -> Part:
    first, stop = span
    steps, beliefs = stroke.steps, stroke.beliefs
    ending, end_t = stroke.ending, stroke.end_t
    if stop < stroke.landed:
        ending, end_t = DEFLECTION if beliefs[stop]["event"] == DEFLECTION else LOST, beliefs[stop]["event_t"]
    last_seen = max(np.flatnonzero(beliefs["used"][:stop]).max(initial=0), first)
    if ending not in (BOUNCE, NET, HIT, DEFLECTION):
        end_t = steps[last_seen]["t"]
    until = end_t + 1e-9
    start = np.zeros(UNKNOWNS)
    start[:END_T], start[END_T] = fly(sport.ball, beliefs[last_seen]["state"], end_t - steps[last_seen]["t"])[0], end_t
    pins = _pins_at_hit(stroke, sport) if first == 0 else []
    if ending == BOUNCE:
        # The search had not yet put this ball on the ground: start from where it then did.
        start[:3] = *fly(sport.ball, beliefs[stop]["state"], end_t - steps[stop]["t"])[0, :2], sport.ball.radius
        until = min(steps[-1]["t"] + 1e-9, end_t + REBOUND * sport.play.flight_time[0])
    elif ending == DEFLECTION and beliefs[stop]["state"][2] < sport.court.net_centre_height / 2:
        pins.append(pin_at(end_t, z=sport.ball.radius, sd_z=2 * sport.ball.radius))
    else:
        pins += _pins_at_end(beliefs[stop - 1], ending, end_t, start[:3], sport)

    own = stroke.own(points, beliefs[first]["event_t"], until)
    problem = Problem(own, noise, camera, sport, ending == BOUNCE, pins, LENIENCE)
    rough = problem.solve(start)
    slack = LENIENCE * math.sqrt(np.median(rough.misses) / _MEDIAN_MISS) if len(own) else 1.0
    # A tracker's errors last for a while, so a high frame rate tells less than its many points suggest.
    lasting = LASTING * usual_noise(camera) * math.sqrt(len(own) / max(until - stroke.t_hit, 0.1) / 50)
    if math.isinf(slack):
        return Part(problem, rough, slack)
    problem = replace(problem, slack=math.hypot(max(slack, 1.0), lasting / noise.pixels))
    fit = problem.solve(rough.unknowns)
    if ending in (BOUNCE, HIT) and (over := _pin_over_net(fit, beliefs[first]["event_t"], sport)):
        problem = replace(problem, pins=[*pins, over])
        fit = problem.solve(fit.unknowns)
    return Part(problem, fit, slack * noise.pixels)


def pin_at(t: float, y: float = 0.0, sd_y: float = math.inf, z: float = 0.0, sd_z: float = math.inf) -> Pin:
    return Pin(t, np.array([0.0, y, z]), np.diag([0.0, sd_y**-2, sd_z**-2]))


def pin_of_serve(t: float, side: float, sport: Sport) -> Pin:
    """A serve is struck overhead, just inside the baseline."""
    (_, overhead, sd), length = hit_heights(sport), sport.court.half_length
    return pin_at(t, -side * 0.97 * length, 0.04 * length, overhead, 0.7 * sd)


def _pins_at_hit(stroke: Stroke, sport: Sport) -> list[Pin]:
    """What is known of where the ball was struck, apart from its flight."""
    if stroke.joined:
        return []
    waist, _, sd = hit_heights(sport)
    length, t = sport.court.half_length, stroke.t_hit
    if stroke.before is None:
        return [pin_at(t, y=-stroke.side * USUAL_DEPTH * length, sd_y=0.2 * length)]
    if stroke.kind == "serve":
        return [pin_of_serve(t, stroke.side, sport)]
    step = stroke.steps[0]
    place = fly(sport.ball, stroke.before["state"], t - step["t"] + step["dt"])[0, :3]
    blur = 2 * stroke.before["covariance"][:3, :3] + (0.03 * length) ** 2 * np.eye(3)
    return [Pin(t, place, np.linalg.inv(blur)), pin_at(t, z=waist, sd_z=2 * sd)]


def _pins_at_end(belief: np.void, ending: int, t: float, place: np.ndarray, sport: Sport) -> list[Pin]:
    """What is known of where a flight ended, other than on the ground."""
    length = sport.court.half_length
    if ending in (NET, DEFLECTION):
        return [pin_at(t, sd_y=0.01 * length)]
    # Only the search knows that the ball stayed above the ground and cleared the net: stay near its account.
    pins = [pin_at(t, y=place[1], sd_y=2 * math.sqrt(belief["covariance"][1, 1]) + 0.05 * length)]
    if ending == HIT:
        waist, overhead, sd = hit_heights(sport)
        pins.append(pin_at(t, z=(2 * waist + overhead) / 3, sd_z=1.5 * sd))
    return pins


def _pin_over_net(fit: Fit, since: float, sport: Sport) -> Pin | None:
    """Lifts a fit that goes through the net, of a ball that did not."""
    delay, at_net = cross_net(sport.ball, fit.at(sport, since)[0])
    top = float(sport.court.net_height(at_net[0])) + sport.ball.radius
    if not (since + delay < fit.end_t and at_net[2] < top and abs(at_net[0]) < sport.court.net_post_x):
        return None
    return pin_at(since + float(delay), z=1.05 * top, sd_z=0.05 * top)
