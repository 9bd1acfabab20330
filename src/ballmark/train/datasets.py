"""Analysed recordings as training data: the measured bounces are the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ballmark.camera import Camera
from ballmark.errors import InputError
from ballmark.formats.camera_file import write_camera
from ballmark.formats.flights import write_flights, write_landings
from ballmark.formats.tables import write_table
from ballmark.predict.paper import same_view
from ballmark.predict.paper_window import FEWEST_POINTS, WINDOW
from ballmark.records import Analysis, Flight, Landing, Shot
from ballmark.sports import Sport, get_sport
from ballmark.train.pidtc.examples import frame_interval, make_examples, up_to_bounce

VAGUEST_LABEL = 0.04
"""The largest standard deviation of a landing, as a share of half the court's length: about 0.5 m in tennis."""


@dataclass(frozen=True, eq=False)
class FlightSet:
    """Whole flights seen by one camera."""

    flights: list[Flight]
    landings: list[Landing]
    camera: Camera
    sport: Sport
    other_views: int
    """How many good flights were left out because another camera saw them."""


def gather_flights(analyses: Sequence[Analysis]) -> FlightSet:
    """The shots with a well measured bounce, from the view that has most. A flight's name is `recording-shot`."""
    if len({analysis.sport for analysis in analyses}) != 1:
        raise InputError("A data set needs results of one sport. Make one data set for each.")
    sport = get_sport(analyses[0].sport, analyses[0].doubles)
    views: dict[Camera, list[tuple[Flight, Landing]]] = {}
    for number, analysis in enumerate(analyses, 1):
        for scene in analysis.scenes:
            view = next((view for view in views if same_view(view, scene.camera, sport.court)), scene.camera)
            views.setdefault(view, []).extend(
                (replace(shot.flight, name=f"{number}-{shot.number}"), shot.landing)
                for shot in analysis.shots
                if shot.landing and analysis.scene_at(shot.t_bounce) is scene and _is_a_label(shot, sport)
            )
    if not any(views.values()):
        raise InputError("These results hold no shot with a measured bounce. Analyse a recording that shows some.")
    camera = max(views, key=lambda view: len(views[view]))
    flights, landings = map(list, zip(*views.pop(camera), strict=True))
    return FlightSet(flights, landings, camera, sport, sum(map(len, views.values())))


def write_flight_set(flight_set: FlightSet, folder: Path) -> None:
    """The three files that `ballmark train` takes, and windows.csv, the PIDTC paper's form."""
    flights, landings = flight_set.flights, flight_set.landings
    write_flights(folder / "flights.csv", flights)
    write_landings(folder / "landings.csv", {f.name: landing for f, landing in zip(flights, landings, strict=True)})
    write_camera(folder / "camera.json", flight_set.camera)
    write_table(folder / "windows.csv", _paper_form(flight_set), decimals=2)


def _is_a_label(shot: Shot, sport: Sport) -> bool:
    landing, vaguest = shot.landing, VAGUEST_LABEL * sport.court.half_length
    sharp = landing is not None and landing.ok and max(landing.sd_x, landing.sd_y) <= vaguest
    return sharp and len(shot.flight) >= FEWEST_POINTS


def _paper_form(flight_set: FlightSet) -> dict[str, Sequence]:
    """A row for each flight seen up to its bounce: the 25 pixels before it, the landing's pixel, and in or out."""
    camera, interval = flight_set.camera, frame_interval(flight_set.flights)
    parts = [
        (index, *pair)
        for index, (flight, landing) in enumerate(zip(flight_set.flights, flight_set.landings, strict=True))
        if (pair := up_to_bounce(flight, landing, camera, interval, paper_protocol=True))
    ]
    header = ["flight", *(f"{axis}{n + 1}" for n in range(WINDOW) for axis in "uv"), "landing_u", "landing_v", "in"]
    if not parts:
        return dict.fromkeys(header, ())
    examples = make_examples(parts, camera, flight_set.sport, interval)
    pixels = np.column_stack([examples.windows.reshape(len(parts), -1), examples.pixel])
    names = [flight_set.flights[index].name for index in examples.flight]
    return dict(zip(header, [names, *pixels.T, examples.inside.astype(int).tolist()], strict=True))
