"""What a ball tracker would report of a simulated recording."""

from dataclasses import dataclass

import numpy as np

from ballmark.camera import Camera
from ballmark.records import Flight, Landing, Track
from ballmark.synth.truth import Truth


@dataclass(frozen=True)
class Faults:
    """A tracker's errors. The shares are of the frames in which the ball is in the picture."""

    noise: float = 1.0
    """Standard deviation on each axis, pixels."""
    missing: float = 0.03
    wrong: float = 0.01
    gaps: float = 0.15
    """How many times a second the ball is hidden, for 0.05 to 0.25 s."""


TYPICAL, EXACT = Faults(), Faults(0.0, 0.0, 0.0, 0.0)


def observe_track(truth: Truth, camera: Camera, fps: float, faults: Faults = TYPICAL, seed: int = 0) -> Track:
    rng = np.random.default_rng(seed)
    t = truth.frame_times(fps)
    uv = camera.project(truth.position(t)) + rng.normal(0, faults.noise, (len(t), 2))
    wrong = rng.random(len(t)) < faults.wrong
    uv[wrong] += rng.normal(0, 0.03 * camera.image_size[0], (wrong.sum(), 2))
    lost = (rng.random(len(t)) < faults.missing) | ~((uv >= 0) & (uv <= np.subtract(camera.image_size, 1))).all(axis=1)
    for start in rng.uniform(0, truth.duration, rng.poisson(faults.gaps * truth.duration)):
        lost[slice(*np.searchsorted(t, [start, start + rng.uniform(0.05, 0.25)]))] = True
    uv[lost] = np.nan
    return Track(np.arange(len(t)), t, uv)


def observe_flights(truth: Truth, track: Track) -> tuple[list[Flight], dict[str, Landing]]:
    """The track cut into the whole flights that land, named by shot number, and their true landings."""
    flights, landings = [], {}
    for number, shot in enumerate(truth.shots, 1):
        part = track.between(shot.t_hit, shot.leg.stop)
        if shot.landed and part.seen.any():
            flights.append(Flight(part.t[part.seen], part.uv[part.seen], bool(part.seen[0]), str(number)))
            landings[str(number)] = shot.landing
    return flights, landings
