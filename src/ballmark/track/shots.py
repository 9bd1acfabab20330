"""From a pixel track to its shots."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ballmark.camera import Camera
from ballmark.records import Shot, Track
from ballmark.sports import Sport
from ballmark.track.clock import FASTEST_CONVERTED, Points, captured
from ballmark.track.noise import noise_of, usual_noise
from ballmark.track.search import explain
from ballmark.track.sightings import sightings, thinned
from ballmark.track.slow import rough_slowdown, slowdown, sped_up
from ballmark.track.strokes import strokes_in
from ballmark.track.trajectory import Part
from ballmark.track.umpire import Umpire

# Slow motion is looked for when the flights that land hold less than this share of the track.
WELL_EXPLAINED = 0.2
# Seconds for which a ball counts as in play before its hit (a toss) and after its flight; and for which it may vanish.
LEAD_IN, LEAD_OUT, LONGEST_GAP = 1.3, 1.5, 0.5


def find_shots(track: Track, camera: Camera, sport: Sport) -> list[Shot]:
    """The shots in one scene's track, in order, unnumbered and without predictions."""
    points = captured(track, usual_noise(camera))
    if len(points) < 2:
        return []
    fps = 1 / float(np.median(np.diff(track.t)))

    @cache
    def shots_at(factor: float) -> tuple[list[Shot], list[Part]]:
        return _shots_in(sped_up(points, factor), track.t[0], camera, sport)

    shots = shots_at(1.0)[0]
    if fps > FASTEST_CONVERTED:
        return shots
    rough = 1.0 if _explained(shots) > WELL_EXPLAINED * len(points) else rough_slowdown(points, camera, sport)
    factor = slowdown(shots_at(rough)[1], rough, fps)
    slow = shots_at(factor)[0]
    if factor == 1 or not _explained(slow):
        return shots
    # Phones play the first and last moments of a slow-motion clip at their real speed.
    first, last = slow[0].path[0, 0], slow[-1].path[-1, 0]
    ends = [shot for shot in shots if shot.landing and (shot.path[-1, 0] < first or shot.path[0, 0] > last)]
    return sorted(slow + ends, key=lambda shot: shot.path[0, 0])


def _shots_in(points: Points, opening: float, camera: Camera, sport: Sport) -> tuple[list[Shot], list[Part]]:
    """The shots, and the fits of the best seen bounces."""
    noise = noise_of(points, camera)
    steps = sightings(thinned(points, sport), noise, camera, sport, opening)
    umpire, strokes = Umpire(camera, sport), strokes_in(steps, explain(steps, camera, sport), sport)
    shots = [shot for stroke in strokes if (shot := umpire.judge(stroke, points, noise))]
    return shots, umpire.best_bounces


def _explained(shots: list[Shot]) -> int:
    return sum(len(shot.flight) for shot in shots if shot.landing)


def in_play(track: Track, shots: Sequence[Shot]) -> Track:
    """The track, blank but for these shots' flights and the tosses and rebounds that run on into and out of them.

    Only the shots' times are used, so the track may be in any view.
    """
    rows = np.flatnonzero(track.seen)
    t, kept = track.t[rows], np.zeros(len(track), bool)
    runs = _unbroken_runs(t, track.uv[rows]) if shots else rows
    for shot in shots:
        seen = shot.flight.recorded_t
        if seen is None or not len(seen):
            continue
        slowed = np.ptp(seen) / np.ptp(shot.flight.t) if len(seen) > 1 else 1.0
        start, end = shot.path[[0, -1], 0]
        near = slice(*np.searchsorted(t, [start - LEAD_IN * slowed, end + LEAD_OUT * slowed]))
        # The runs that hold the flight, and those on the far side of its hit and of its end.
        first, last = np.searchsorted(t, [start - LONGEST_GAP / 2, end + LONGEST_GAP / 2])
        kept[rows[near][(runs[near] >= runs[first]) & (runs[near] <= runs[last - 1])]] = True
    return replace(track, uv=np.where(kept[:, None], track.uv, np.nan))


def _unbroken_runs(t: np.ndarray, uv: np.ndarray) -> np.ndarray:
    """(n,) a number for each point, which rises where the track pauses for long or leaps to something else."""
    gap = np.diff(t)
    pace = np.hypot(*np.diff(uv, axis=0).T) / gap
    padded = np.pad(pace, 3)
    beside = np.max([padded[shift : shift + len(pace)] for shift in (0, 1, 2, 4, 5, 6)], axis=0)
    leaps = pace > 3 * beside + np.median(pace)
    return np.concatenate([[0], np.cumsum((gap > LONGEST_GAP) | leaps)])
