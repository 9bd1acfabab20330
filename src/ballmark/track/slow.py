"""Slow motion, which gravity reveals: drag and lift look the same on any clock, but a ball falls right on only one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ballmark.camera import Camera
from ballmark.sports import Sport
from ballmark.track.clock import Points
from ballmark.track.noise import Noise, noise_of
from ballmark.track.refine import END_T, KICK
from ballmark.track.search import explain
from ballmark.track.sightings import sightings
from ballmark.track.trajectory import LENIENCE, Part

# Slow motion is made by a whole factor, or by playing one of these capture rates at the file's.
FACTORS, CAPTURE_RATES = (2.0, 3.0, 4.0, 8.0), (60.0, 120.0, 240.0, 480.0)
ROUGH_FACTORS = (1.0, 2.5, 5.0, 10.0)
SAMPLE_POINTS = 250
# The least gain in log-probability, over real time, for slow motion to be believed.
LEAST_GAIN = 10.0


def sped_up(points: Points, factor: float) -> Points:
    return replace(points, t=points.t / factor)


def rough_slowdown(points: Points, camera: Camera, sport: Sport) -> float:
    """A factor near enough for bounces to be found: the one at which the liveliest points are best explained."""
    steps = np.hypot(*np.diff(points.uv, axis=0).T)
    steady = (np.diff(points.t) < 3 * np.median(np.diff(points.t))) & (steps < 0.03 * max(camera.image_size))
    travelled = np.concatenate([[0.0], np.cumsum(np.sqrt(steps) * steady)])
    count = min(SAMPLE_POINTS, len(points))
    start = int(np.argmax(travelled[count - 1 :] - travelled[: len(points) - count + 1]))

    def cost(factor: float) -> float:
        sample = sped_up(points[start : start + count], factor)
        end = explain(sightings(sample, noise_of(sample, camera), camera, sport), camera, sport)[-1]
        return float(end["cost"] + end["doubt"]) - LEAST_GAIN * (factor == 1)

    return min(ROUGH_FACTORS, key=cost)


def slowdown(bounces: Sequence[Part], rough: float, fps: float) -> float:
    """How many times slower than life a recording runs, from bounces that were fitted at `rough` times its speed."""

    @cache
    def cost(factor: float) -> float:
        return sum(_cost_sped_up(part, factor / rough) for part in bounces) - LEAST_GAIN * (factor == 1)

    if rough == 1 and cost(1.0) < cost(2.0):
        return 1.0
    factors = {round(factor, 1) for factor in (*FACTORS, *(rate / fps for rate in CAPTURE_RATES))}
    return min([1.0, *sorted(factor for factor in factors if max(1.5, rough / 3) < factor < 4.1 * rough)], key=cost)


def _cost_sped_up(part: Part, factor: float) -> float:
    problem, start = part.problem, part.fit.unknowns.copy()
    start[3:9] *= factor
    start[KICK] *= factor
    start[END_T] /= factor
    noise = Noise(problem.noise.pixels, problem.noise.jitter / factor)
    problem = replace(problem, points=sped_up(problem.points, factor), noise=noise, pins=[])
    if factor != 1:
        start = replace(problem, slack=LENIENCE * problem.slack).solve(start).unknowns
    return problem.solve(start).cost
