"""A stroke's numbers: where it landed, how fast it left, how it passed the net."""

import math
from dataclasses import replace

import numpy as np

from ballmark.camera import Camera
from ballmark.court import call_for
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
# How far in time from the bounce a point counts half, in the sport's shortest flights.
NEARBY = 1.0
# What more points do not average away: the tracker's lasting offset as a share of the usual noise, and the ball's
# squash and skid during contact, in radii.
TRACKER_BIAS, CONTACT = 0.35, 0.3


def measure(stroke: Stroke, kind: str, launch: Launch, first: Part, last: Part, points: Points) -> Shot:
    """The shot, unnumbered, from the first and last parts of its flight."""
    camera, sport, start = last.problem.camera, last.problem.sport, launch.state
    landing, margin, end_t = None, math.nan, last.fit.end_t
    call = {NET: "net", HIT: "volleyed"}.get(stroke.ending, "unseen")
    if touchdown := _bounce(stroke, last) or _past_the_table(stroke, last):
        xy, covariance, end_t = touchdown
        zone = sport.court.zone(stroke.side, start[0] if kind == "serve" else None)
        landing = Landing.from_gaussian(xy, covariance + _lasting_error(xy, camera, sport), end_t, zone)
        call, margin = call_for(landing.p_in), zone.margin(*xy)

    times = np.linspace(launch.t, end_t, PATH_POINTS)
    path = np.where(times[:, None] <= first.fit.end_t, first.fit.at(sport, times), last.fit.at(sport, times))
    flight = stroke.flight(points, end_t, sport)
    if not launch.seen or stroke.t_hit - launch.t > PROMPTLY:
        flight = replace(flight, from_hit=False)
    recorded = points.recorded(times)
    return Shot(
        stroke=kind,
        t_hit=float(recorded[0]) if launch.seen else math.nan,
        t_bounce=float(recorded[-1]) if landing else math.nan,
        call=call,
        landing=landing,
        margin=margin,
        speed=float(np.linalg.norm(start[3:6])) if launch.seen else math.nan,
        net_clearance=float(net_clearance(sport, start)) if _reached_net(path, stroke) else math.nan,
        flight_time=end_t - launch.t if landing and launch.seen else math.nan,
        flight=flight,
        path=np.column_stack([recorded, path[:, :3]]),
    )


def _reached_net(path: np.ndarray, stroke: Stroke) -> bool:
    return bool(path[0, 1] * stroke.side < 0 and (path[-1, 1] * stroke.side > 0 or stroke.ending == NET))


def _bounce(stroke: Stroke, part: Part) -> tuple[np.ndarray, np.ndarray, float] | None:
    """The landing, its covariance and its time, mostly from the points close to it on both sides."""
    problem = part.problem
    away = (problem.points.t - part.fit.end_t) / (NEARBY * problem.sport.play.flight_time[0])
    # One point alone may be anything, unless it comes straight after the bounce.
    if not problem.bounces or not (stroke.seen[1] > 1 or ((away > 0) & (away < 0.4)).any()):
        return None
    near = replace(problem, slack=problem.slack * np.sqrt(1 + away**4)).solve(part.fit.unknowns)
    return near.state[:2], near.covariance[:2, :2], near.end_t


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
