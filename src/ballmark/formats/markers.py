"""Tables with a pair of columns for each named point: DeepLabCut's and Kinovea's."""

import numpy as np

from ballmark.errors import InputError
from ballmark.formats.sightings import Sightings, ball_in_play, ball_names, is_ball_name
from ballmark.formats.tables import Table

# DeepLabCut's own default `pcutoff`.
_LEAST_LIKELIHOOD = 0.6
# Kinovea's units of time, in seconds.
_TIME_UNITS = (1.0, 1e-3, 1e-6)


def is_deeplabcut(header: list[str]) -> bool:
    return header[0] == "scorer" and len(header) >= 3


def is_kinovea(header: list[str]) -> bool:
    return header[0] == "time" and len(header) >= 3 and header[1].endswith("/x") and header[2].endswith("/y")


def read_deeplabcut(table: Table, _: tuple[int, int]) -> Sightings:
    levels = [[cell.strip().casefold() for cell in row] for row in table.rows[:3]]
    depth = next((row + 1 for row, cells in enumerate(levels) if cells[0] == "coords"), 0)
    if depth < 2 or len({len(cells) for cells in levels[:depth]}) > 1:
        raise InputError(f"{table.path} lacks DeepLabCut's rows bodyparts and coords under scorer. Export it again.")
    *owners, parts, coords = levels[:depth]
    columns = [column for column in range(len(coords)) if coords[column : column + 2] == ["x", "y"]]
    of_ball = [column for column in columns if owners and is_ball_name(owners[0][column])]
    balls = ball_names(table.path, (parts[column] for column in of_ball or columns))
    columns = [column for column in of_ball or columns if parts[column] in balls]
    body = table.without_first(depth)
    if not columns or not len(body):
        raise InputError(f"{table.path} has no x and y under its header. Export it again.")

    frame = body.whole(0)
    body.require_rising(frame, 0)
    uv = np.concatenate([body.pairs(column, column + 1) for column in columns])
    likelihood = np.concatenate(
        [body.numbers(c + 2) if coords[c + 2 : c + 3] == ["likelihood"] else np.ones(len(body)) for c in columns]
    )
    uv[likelihood < _LEAST_LIKELIHOOD] = np.nan
    return ball_in_play(table.path, np.tile(frame, len(columns)), uv, likelihood)


def read_kinovea(table: Table, image_size: tuple[int, int]) -> Sightings:
    time = table.filled(0)
    table.require_rising(time, 0)
    names = {column: name.rsplit("/", 2)[0] for column, name in enumerate(table.header) if name.endswith("/x")}
    points = {column: table.pairs(column, column + 1) for column in names}
    at_once = np.sum([~np.isnan(xy[:, 0]) for xy in points.values()], axis=0)
    # A trajectory for each shot, one after another, needs no name to tell that all are the ball.
    in_turn = (at_once > 1).mean() < 0.1 and not any(map(is_ball_name, names.values()))
    balls = set(names.values()) if in_turn else ball_names(table.path, names.values())
    xy = np.concatenate([points[column] for column, name in names.items() if name in balls])

    # Kinovea can also export in the picture's own coordinates, which are never negative.
    half = np.array(image_size) / 2
    uv = xy if (xy > half).any() and not (xy < 0).any() else half + xy * [1, -1]
    uv = ball_in_play(table.path, np.arange(len(uv)) % len(table), uv).uv

    step = float(np.percentile(np.diff(time), 25)) if len(time) > 1 else 1.0
    if step == 1:
        return Sightings(np.rint(time - min(time[0], 0)).astype(int), uv)
    for unit in _TIME_UNITS:
        if 1 / 300 < step * unit < 1 / 8 or (unit == 1 and step < 1 / 8):
            return Sightings(None, uv, time * unit)
    raise InputError(
        f"{table.path} has rows {step:g} apart in time, and the unit cannot be told from that. "
        "Set Kinovea's time format to seconds, and export every frame."
    )
