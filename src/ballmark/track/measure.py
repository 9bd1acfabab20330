"""A stroke's numbers: where it landed, how fast it left, how it passed the net."""

import math
from dataclasses import replace

import numpy as np

from ballmark.camera import Camera
from ballmark.court import Zone, call_for
from ballmark.physics.flight import land
from ballmark.physics.net import net_clearance
from ballmark.records import Landing, Shot
from ballmark.sports import Sport
from ballmark.track.belief import HIT, NET
from ballmark.track.clock import Points
from ballmark.track.noise import usual_noise
from ballmark.track.origin import Launch
from ballmark.track.rules import is_table
from ballmark.track.strokes import PROMPTLY, Stroke
from ballmark.track.trajectory import Part

PATH_POINTS = 40
# In ball radii below the tape; less may be a net cord.
THROUGH_NET = 4.0
# How far in time from the bounce a point counts half, in the sport's shortest flights.
NEARBY = 1.0
# A landing less sure than this share of the court's half length is no measurement.
VAGUEST = 0.13
# What more points do not average away: the tracker's lasting offset as a share of the usual noise, and the ball's
# squash and skid during contact, in radii.
TRACKER_BIAS, CONTACT = 0.35, 0.3


def measure(stroke: Stroke, kind: str, launch: Launch, first: Part, last: Part, points: Points) -> Shot:
    """The shot, unnumbered, from the first and last parts of its flight."""
    camera, sport = last.problem.camera, last.problem.sport
    landing, margin, end_t = None, math.nan, last.fit.end_t
    call = {NET: "net", HIT: "volleyed"}.get(stroke.ending, "unseen")
    if touchdown := _bounce(stroke, last) or _past_the_table(stroke, last):
        xy, covariance, end_t = touchdown
        covariance = covariance + _lasting_error(xy, camera, sport)
        zones = _boxes(stroke, launch, first, xy) if kind == "serve" else {sport.court.zone(stroke.side): 1.0}
        zone = max(zones, key=zones.__getitem__)
        p_in = sum(chance * each.probability(xy, covariance) for each, chance in zones.items())
        landing = replace(Landing.from_gaussian(xy, covariance, end_t, zone), p_in=min(p_in, 1.0))
        call, margin = call_for(p_in), zone.margin(*xy)

    times = np.linspace(launch.t, end_t, PATH_POINTS)
    path = np.where(times[:, None] <= first.fit.end_t, first.fit.at(sport, times), last.fit.at(sport, times))
    flight = stroke.flight(points, end_t, sport)
    if not launch.seen or stroke.t_hit - launch.t > PROMPTLY:
        flight = replace(flight, from_hit=False)
    recorded = points.recorded(times)
    clearance = _over_net(stroke, path, sport)
    # A ball that landed beyond the net did not go through it: the early part of that fit is wrong.
    sound = not (landing and landing.y * stroke.side > 0 and clearance < -THROUGH_NET * sport.ball.radius)
    return Shot(
        stroke=kind,
        t_hit=float(recorded[0]) if launch.seen else math.nan,
        t_bounce=float(recorded[-1]) if landing else math.nan,
        call=call,
        landing=landing,
        margin=margin,
        speed=float(np.linalg.norm(launch.state[3:6])) if launch.seen and sound else math.nan,
        net_clearance=clearance if sound else math.nan,
        flight_time=end_t - launch.t if landing and launch.seen else math.nan,
        flight=flight,
        path=np.column_stack([recorded, path[:, :3]]),
    )


def _boxes(stroke: Stroke, launch: Launch, part: Part, xy: np.ndarray) -> dict[Zone, float]:
    """Each service box and its chance of being the serve's. From the side, it is hard to see where a server stands."""
    court = part.problem.sport.court
    slopes = part.problem.motion(part.fit.unknowns, np.array([launch.t]))[1][0, 0]
    # A server may also reach over the centre mark; and seldom misses the box by much.
    sd = math.hypot(math.sqrt(slopes @ part.fit.covariance @ slopes), 0.05 * court.singles_half_width)
    log_odds = 1.7 * launch.state[0] / sd - np.clip(xy[0] / (0.1 * court.singles_half_width), -5, 5)
    from_right = 0.5 + math.tanh(log_odds / 2) / 2
    return {court.zone(stroke.side, 1.0): from_right, court.zone(stroke.side, -1.0): 1 - from_right}


def _over_net(stroke: Stroke, path: np.ndarray, sport: Sport) -> float:
    """The net clearance of a path of states (n, 13); NaN unless it starts short of the net and gets there."""
    short = np.flatnonzero(path[:, 1] * stroke.side < -sport.ball.radius)
    if not len(short) or (short[-1] == len(path) - 1 and stroke.ending != NET):
        return math.nan
    return float(net_clearance(sport, path[short[-1]]))


def _bounce(stroke: Stroke, part: Part) -> tuple[np.ndarray, np.ndarray, float] | None:
    """The landing, its covariance and its time, mostly from the points close to it on both sides."""
    problem, fit, sport = part.problem, part.fit, part.problem.sport
    if not problem.bounces:
        return None
    away = (problem.points.t - fit.end_t) / (NEARBY * sport.play.flight_time[0])
    close = away[np.abs(away) < 0.4]
    # One point alone may be anything, unless it comes straight after the bounce.
    if stroke.seen[1] > 1 or (close > 0).any():
        fit = replace(problem, slack=problem.slack * np.sqrt(1 + away**4)).solve(fit.unknowns)
    elif not (len(close) and stroke.returned):
        # With the whole rebound hidden, the ball must be seen nearly to the ground, and again when it is returned.
        return None
    vague = np.trace(fit.covariance[:2, :2]) > (VAGUEST * sport.court.half_length) ** 2
    return None if vague else (fit.state[:2], fit.covariance[:2, :2], fit.end_t)


def _past_the_table(stroke: Stroke, part: Part) -> tuple[np.ndarray, np.ndarray, float] | None:
    """Where a ball that missed a table was seen to sink to its level."""
    sport, fit = part.problem.sport, part.fit
    if not is_table(sport) or stroke.ending == NET:
        return None
    delay, state = land(sport.ball, fit.at(sport, stroke.t_hit)[0])
    t = stroke.t_hit + float(delay)
    if not (t < fit.end_t + sport.play.flight_time[0] / 2 and sport.court.zone(stroke.side).margin(*state[:2]) < 0):
        return None
    # An error in height moves the crossing along the ball's course.
    slide = np.column_stack([np.eye(2), -state[3:5] / state[5]])
    slopes = slide @ part.problem.motion(fit.unknowns, np.array([t]))[1][0]
    return state[:2], slopes @ fit.covariance @ slopes.T, t


def _lasting_error(xy: np.ndarray, camera: Camera, sport: Sport) -> np.ndarray:
    """(2, 2) covariance of a landing from the camera's calibration, the tracker's bias and the contact itself."""
    pixels = camera.project(np.append(xy, sport.ball.radius) + 1e-3 * np.eye(3, k=-1))
    metres = np.linalg.pinv((pixels[1:] - pixels[0]).T / 1e-3) * TRACKER_BIAS * usual_noise(camera)
    return camera.ground_covariance(xy) + metres @ metres.T + (CONTACT * sport.ball.radius) ** 2 * np.eye(2)
