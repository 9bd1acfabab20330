"""Replaying a recording's shots to the predictor, which is only ever shown the past."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ballmark.camera import Camera
from ballmark.records import Flight, Landing, LandingPredictor, Shot

# A bounce is measured from the frames just after it, so it can teach nothing sooner than this.
_SETTLE = 0.2


def add_predictions(
    shots: Iterable[tuple[Shot, Camera]], predictor: LandingPredictor, lead: float, forecasts: int = 0
) -> Iterator[Shot]:
    """Each shot, in time order, with its prediction at `lead` and `forecasts` more spread over its flight."""
    untaught: deque[tuple[float, Flight, Landing, Camera]] = deque()
    for shot, camera in shots:
        flight = shot.flight
        seen_at = flight.t if flight.recorded_t is None else flight.recorded_t
        at_lead = 0
        if shot.landing is not None:
            # Both clocks, since they differ in slow motion.
            at_lead = int(np.sum((seen_at <= shot.t_bounce - lead) & (flight.t <= shot.landing.t - lead)))
        spread = np.linspace(0, len(flight), forecasts + 2)[2:].round().astype(int).tolist()
        made: dict[int, tuple[float, Landing]] = {}
        for count in sorted({at_lead, *spread} - {0}):
            now = float(seen_at[count - 1])
            while untaught and untaught[0][0] <= now:
                predictor.learn(*untaught.popleft()[1:])
            landing = predictor.predict(flight.first(count), camera)
            if landing.ok:
                made[count] = now, landing
        if shot.landing is not None:
            untaught.append((shot.t_bounce + _SETTLE, flight, shot.landing, camera))
        pred_t, prediction = made.get(at_lead, (math.nan, None))
        yield replace(shot, pred_t=pred_t, prediction=prediction, forecasts=tuple(made.values()))
