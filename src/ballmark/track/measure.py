"""A stroke's numbers: where it landed, how fast it left, how it passed the net."""

import math
from dataclasses import replace

import numpy as np

from ballmark.camera import Camera
from ballmark.court import call_for
from ballmark.physics.flight import fly
from ballmark.physics.net import net_clearance
from ballmark.records import Landing, Shot
from ballmark.sports import Sport
from ballmark.track.belief import BOUNCE, HIT, NET
from ballmark.track.clock import Points
from ballmark.track.noise import Noise
from ballmark.track.refine import END_T, UNKNOWNS, Fit, Pin, Problem
from ballmark.track.rules import hit_heights
from ballmark.track.strokes import Stroke

PATH_POINTS = 40
# The median of a squared two-dimensional standard normal miss.
_MEDIAN_MISS = 2 * math.log(2)
# In the sport's shortest flights: how much of a rebound is fitted, and how far from the bounce a point counts half.
REBOUND, NEARBY = 1.6, 1.0


def measure(stroke: Stroke, points: Points, noise: Noise, camera: Camera, sport: Sport) -> Shot:
    """The shot, unnumbered. Its `stroke` is empty unless the ball before it, or its own start, tells."""
    cuts = [0, *stroke.deflections.tolist(), stroke.landed]
    problem, last = _fit(stroke, cuts[-2], cuts[-1], points, noise, camera, sport)
    first = last if len(cuts) == 2 else _fit(stroke, 0, cuts[1], points, noise, camera, sport)[1]
    t_hit = stroke.t_hit
    start = first.at(sport, t_hit)[0]
    serve = stroke.kind == "serve" or (stroke.kind is None and not stroke.joined and _is_overhead(start, sport))

    landing, margin, end_t = None, math.nan, last.end_t
    call = {NET: "net", HIT: "volleyed"}.get(stroke.ending, "unseen")
    if problem.bounces and stroke.seen[1] > 0:
        xy, covariance, end_t = _touchdown(problem, last)
        zone = sport.court.zone(stroke.side, start[0] if serve else None)
        landing = Landing.from_gaussian(xy, covariance + camera.ground_covariance(xy), end_t, zone)
        call, margin = call_for(landing.p_in), zone.margin(*xy)

    times = np.linspace(t_hit, end_t, PATH_POINTS)
    path = np.where(times[:, None] <= first.end_t, first.at(sport, times), last.at(sport, times))
    recorded = points.recorded(times)
    return Shot(
        stroke="serve" if serve else stroke.kind or "",
        t_hit=math.nan if stroke.joined else float(recorded[0]),
        t_bounce=float(recorded[-1]) if landing else math.nan,
        call=call,
        landing=landing,
        margin=margin,
        speed=math.nan if stroke.joined else float(np.linalg.norm(start[3:6])),
        net_clearance=float(net_clearance(sport, start)) if start[1] * stroke.side < 0 else math.nan,
        flight_time=end_t - t_hit if landing and not stroke.joined else math.nan,
        flight=stroke.flight(points, t_hit, end_t),
        path=np.column_stack([recorded, path[:, :3]]),
    )


def _is_overhead(state: np.ndarray, sport: Sport) -> bool:
    """Whether a ball was struck from where serves are."""
    waist, overhead, _ = hit_heights(sport)
    return bool(state[2] > (waist + 2 * overhead) / 3 and abs(abs(state[1]) / sport.court.half_length - 1) < 0.2)


def _fit(
    stroke: Stroke, first: int, stop: int, points: Points, noise: Noise, camera: Camera, sport: Sport
) -> tuple[Problem, Fit]:
    """Fit the part of the flight that lies in the steps from `first` up to `stop`."""
    steps, beliefs, whole = stroke.steps, stroke.beliefs, stop == stroke.landed
    ending = stroke.ending if whole else NET
    used = steps["t"][beliefs["used"] > 0]
    end_t = stroke.end_t if whole else beliefs[stop]["event_t"]
    if ending not in (BOUNCE, NET, HIT):
        end_t = used[-1]
    last_t = min(used[-1], end_t + REBOUND * sport.play.flight_time[0]) if ending == BOUNCE else end_t
    rows = np.searchsorted(points.t, [beliefs[first]["event_t"] - 1e-9, last_t + 1e-9])

    pins = _pins_at_hit(stroke, sport) if first == 0 else []
    if ending == NET and abs(beliefs[stop - 1]["state"][1]) < 0.3 * sport.court.half_length:
        pins.append(Pin(end_t, np.zeros(3), np.diag([0.0, (0.02 * sport.court.half_length) ** -2, 0.0])))
    elif ending == HIT:
        waist, overhead, sd = hit_heights(sport)
        pins.append(Pin(end_t, np.array([0, 0, (waist + overhead) / 2]), np.diag([0, 0, (2 * sd) ** -2])))
    start = np.zeros(UNKNOWNS)
    start[:END_T], start[END_T] = fly(sport.ball, beliefs[stop - 1]["state"], end_t - steps[stop - 1]["t"])[0], end_t
    problem = Problem(points[slice(*rows)], noise, camera, sport, ending == BOUNCE, pins)
    if problem.bounces:
        # The search has not yet put this ball on the ground: start from where it did.
        start[:3] = fly(sport.ball, beliefs[stop]["state"], end_t - steps[stop]["t"])[0, :3]
        start[2] = sport.ball.radius
    # A lenient first pass, so that the good points are not mistaken for wrong ones.
    fit = replace(problem, slack=6.0).solve(start)
    slack = max(1.0, 6.0 * math.sqrt(np.median(fit.misses) / _MEDIAN_MISS)) if len(fit.misses) else 1.0
    problem = replace(problem, slack=slack)
    return problem, problem.solve(fit.unknowns)


def _pins_at_hit(stroke: Stroke, sport: Sport) -> list[Pin]:
    """What is known of where the ball was struck, apart from its flight."""
    if stroke.joined:
        return []
    waist, overhead, sd = hit_heights(sport)
    length, t = sport.court.half_length, stroke.t_hit
    if stroke.before is None:
        place = np.array([0, -stroke.side * length, (waist + overhead) / 2])
        return [Pin(t, place, np.diag([0, (0.3 * length) ** -2, (2 * sd) ** -2]))]
    if stroke.kind == "serve":
        place = np.array([0, -stroke.side * 0.97 * length, overhead])
        return [Pin(t, place, np.diag([0, (0.04 * length) ** -2, (0.7 * sd) ** -2]))]
    step = stroke.steps[0]
    place = fly(sport.ball, stroke.before["state"], t - step["t"] + step["dt"])[0, :3]
    blur = 2 * stroke.before["covariance"][:3, :3] + (0.03 * length) ** 2 * np.eye(3)
    return [Pin(t, place, np.linalg.inv(blur))]


def _touchdown(problem: Problem, whole: Fit) -> tuple[np.ndarray, np.ndarray, float]:
    """The landing, its covariance and its time, mostly from the points close to it."""
    away = (problem.points.t - whole.end_t) / (NEARBY * problem.sport.play.flight_time[0])
    near = replace(problem, slack=problem.slack * np.sqrt(1 + away**4)).solve(whole.unknowns)
    return near.state[:2], near.covariance[:2, :2], near.end_t
