"""From flights and their landings to the windows, labels and scales that the paper's networks learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballmark.camera import Camera
from ballmark.errors import InputError
from ballmark.predict.paper_window import FEWEST_POINTS, WINDOW, Scaling, last_window
from ballmark.records import Flight, Landing
from ballmark.sports import Sport
from ballmark.train.pidtc.corners import prior_corners

LONGEST_LEAD = 0.6
FEWEST_FLIGHTS = 14
VALIDATION_SHARE = 1 / 7
TRAINING_CUTS = 24
VALIDATION_CUTS = 4
LAST_FRAMES = 3.5
"""A flight seen to within this many frames of its bounce counts as whole."""


@dataclass(frozen=True, eq=False)
class Examples:
    windows: np.ndarray
    """(n, 25, 2) pixels."""
    flight: np.ndarray
    """(n,) index of the flight that each was cut from, never falling."""
    lead: np.ndarray
    """(n,) seconds from the window's end to the bounce."""
    xy: np.ndarray
    pixel: np.ndarray
    """(n, 2) the landing in the picture."""
    inside: np.ndarray


@dataclass(frozen=True, eq=False)
class Lesson:
    """All that a model is given."""

    training: Examples
    validation: Examples
    interval: float
    """Seconds between frames."""
    scaling: Scaling
    corners: np.ndarray
    """(2, 2) the prior points, in pixels."""


def prepare_lesson(
    flights: Sequence[Flight],
    landings: Sequence[Landing],
    camera: Camera,
    sport: Sport,
    *,
    seed: int,
    paper_protocol: bool,
    picture: np.ndarray | None = None,
    share: float = 1.0,
) -> Lesson:
    """Split by flight, then cut. `share` thins the training flights and leaves the validation flights alone."""
    interval = frame_interval(flights)
    pairs = [
        pair
        for flight, landing in zip(flights, landings, strict=True)
        if (pair := up_to_bounce(flight, landing, camera, interval, paper_protocol))
    ]
    if len(pairs) < FEWEST_FLIGHTS:
        reach = "up to" if paper_protocol else f"to within {LONGEST_LEAD} s of"
        raise InputError(
            f"Training needs {FEWEST_FLIGHTS} flights seen in {FEWEST_POINTS} frames or more, {reach} their bounce, "
            f"and there are {len(pairs)}. Add flights, and check that the landings are on their flights' clocks."
        )
    random = np.random.default_rng(seed)
    pairs = [pairs[index] for index in random.permutation(len(pairs))]
    held = round(len(pairs) * VALIDATION_SHARE)

    def cut(chosen: list[tuple[Flight, Landing]], cuts: int) -> Examples:
        parts = [
            (index, part, landing)
            for index, (flight, landing) in enumerate(chosen)
            for part in ([flight] if paper_protocol else _at_mixed_leads(flight, landing, cuts, random))
        ]
        return make_examples(parts, camera, sport, interval)

    validation = cut(pairs[:held], VALIDATION_CUTS)
    training = cut(pairs[held : held + max(2, round(share * (len(pairs) - held)))], TRAINING_CUTS)
    corners = prior_corners(camera, sport.court, training.xy, picture)
    return Lesson(training, validation, interval, Scaling.of(training.windows, training.pixel), corners)


def frame_interval(flights: Sequence[Flight]) -> float:
    steps = [np.diff(flight.t) for flight in flights if len(flight) > 1]
    return float(np.median(np.concatenate(steps))) if steps else np.nan


def make_examples(
    parts: Sequence[tuple[int, Flight, Landing]], camera: Camera, sport: Sport, interval: float
) -> Examples:
    """The last window of each numbered flight that has one."""
    rows = [
        (window, index, landing.t - flight.t[-1], landing.xy)
        for index, flight, landing in parts
        if (window := last_window(flight, interval)) is not None
    ]
    if not rows:
        raise InputError(f"No flight is seen in {FEWEST_POINTS} of its last {WINDOW} frames. Give longer flights.")
    windows, index, lead, xy = map(np.array, zip(*rows, strict=True))
    inside = np.array([sport.court.zone(y).margin(x, y) >= 0 for x, y in xy])
    return Examples(windows, index, lead, xy, camera.project(np.pad(xy, ((0, 0), (0, 1)))), inside)


def up_to_bounce(
    flight: Flight, landing: Landing, camera: Camera, interval: float, paper_protocol: bool
) -> tuple[Flight, Landing] | None:
    """None if the flight is too short or ends too early. A bounce with no time comes half a frame after its end."""
    if len(flight) < FEWEST_POINTS or not np.isfinite(camera.project([landing.x, landing.y, 0.0])).all():
        return None
    t = landing.t if np.isfinite(landing.t) else flight.t[-1] + interval / 2
    flight = flight.first(int(np.searchsorted(flight.t, t + interval / 100)))
    reach = LAST_FRAMES * interval if paper_protocol else LONGEST_LEAD
    if last_window(flight, interval) is None or t - flight.t[-1] > reach:
        return None
    return flight, Landing(landing.x, landing.y, t=t)


def _at_mixed_leads(flight: Flight, landing: Landing, cuts: int, random: np.random.Generator) -> list[Flight]:
    first = max(FEWEST_POINTS, int(np.searchsorted(flight.t, landing.t - LONGEST_LEAD)))
    # One cut from each equal stretch, so that a few of them cover all leads.
    counts = first + (np.arange(cuts) + random.random(cuts)) / cuts * (len(flight) + 1 - first)
    return [flight.first(count) for count in np.unique(counts.astype(int))]
