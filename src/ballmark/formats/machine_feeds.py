"""A machine's filmed feeds: from one table, or from a plan and the shots.csv of its video."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ballmark.errors import InputError
from ballmark.formats.machine import Machine
from ballmark.formats.tables import Table, read_table

MOST_FEEDS = 5000
_MEASURES = ("flight_time", "net_clearance", "sd_x", "sd_y")


@dataclass(frozen=True, eq=False)
class Feeds:
    settings: np.ndarray
    """(n, dials)."""
    outcomes: np.ndarray
    """(n, 4) x, y, flight time and net clearance; NaN where unknown. A feed without a landing is not used."""
    landing_sd: np.ndarray | None = None
    """(n, 2) how well x and y were measured, where that is known."""
    notes: tuple[str, ...] = ()

    @classmethod
    def join(cls, parts: Sequence["Feeds"]) -> "Feeds":
        """Several filmings of one machine, which has not moved."""
        sds = [np.full((len(p.settings), 2), np.nan) if p.landing_sd is None else p.landing_sd for p in parts]
        settings, outcomes = np.vstack([part.settings for part in parts]), np.vstack([part.outcomes for part in parts])
        return cls(settings, outcomes, np.vstack(sds), tuple(dict.fromkeys(n for part in parts for n in part.notes)))


def _settings(table: Table, machine: Machine) -> np.ndarray:
    if len(table) > MOST_FEEDS:
        raise InputError(f"{table.path} is past the limit of {MOST_FEEDS} feeds. A few hundred are plenty.")
    columns = [table.filled(name) for name in machine.dials]
    for values, (name, dial) in zip(columns, machine.dials.items(), strict=True):
        complaint = f"is outside that dial's range, {dial.min:g} to {dial.max:g}. Correct it, or the machine's file"
        table.refuse((values < dial.min) | (values > dial.max), name, complaint)
    return np.column_stack(columns)


def _measures(table: Table) -> tuple[np.ndarray, np.ndarray]:
    time, clearance, sd_x, sd_y = (table.numbers(name) for name in _MEASURES)
    return np.column_stack([table.pairs("x", "y"), time, clearance]), np.column_stack([sd_x, sd_y])


def read_feeds(path: Path, machine: Machine) -> Feeds:
    table = read_table(path, list(machine.dials), _MEASURES)
    if "x" not in table or "y" not in table:
        raise InputError(f"{path} has no landings. Add the columns x,y; or, for a plan, give its video's --shots.")
    return Feeds(_settings(table, machine), *_measures(table))


def read_filmed_plan(plan: Path, shots: Path, machine: Machine) -> Feeds:
    """Pair the plan's rows with the video's feeds, in order, and turn the landings into the machine's frame."""
    settings = _settings(read_table(plan, list(machine.dials)), machine)
    table = read_table(shots, ["call", "x", "y"], ["stroke", "t_hit", *_MEASURES])
    outcomes, sd = _measures(table)
    outcomes[np.isin(np.char.lower(np.array(table.text("call"), str)), ("net", "volleyed", "unseen"))] = np.nan
    notes = []

    # A player's returns are left out by their label or by where they land, whichever makes the counts agree.
    is_feed = np.array([stroke.lower() == "feed" for stroke in table.text("stroke")], bool)
    sides = np.nan_to_num(np.sign(outcomes[:, 1]))
    side = np.sign(sides[is_feed].sum() or sides.sum())
    onward = is_feed | (sides * side >= 0)
    rows = next((rows for rows in (onward, is_feed) if rows.sum() == len(settings)), None)
    if rows is None:
        raise InputError(_disagreement(plan, shots, len(settings), table.numbers("t_hit")[onward], len(table)))
    if not rows.all():
        notes.append(f"{(~rows).sum()} shots in {shots.name} are not the machine's, and were left out.")
    feeds = Feeds(settings, outcomes[rows], sd[rows], tuple(notes))

    # A camera's frame puts the camera at y < 0, whichever end the machine's file calls that.
    if side * machine.position[1] > 0:
        note = "The camera's frame is the machine file's turned half round. Give targets in the machine file's frame."
        return replace(feeds, outcomes=feeds.outcomes * (-1, -1, 1, 1), notes=(*notes, note))
    return feeds


def _disagreement(plan: Path, shots: Path, planned: int, times: np.ndarray, total: int) -> str:
    seen, times = len(times), times[np.isfinite(times)]
    message = f"{plan} has {planned} feeds, but {shots} has {seen}"
    message += f" ({total} with the shots that go the other way)" if total != seen else ""
    message += ", so they cannot be paired. "
    if seen < planned:
        message += "Delete the plan's rows for the balls that the video missed; a ball in the net still counts."
    else:
        message += "Delete the shots that are not in the plan, or repeat the plan's row for a setting fed twice."
    if len(times) > 2 and seen != planned:
        gaps = np.diff(times)
        suspects = np.sort(np.argsort(-gaps if seen < planned else gaps)[: min(abs(planned - seen), 5)])
        places = ", ".join(f"feed {i + 1} ({times[i]:.1f} s)" for i in suspects)
        message += f" Look first at the {'longest' if seen < planned else 'shortest'} pauses, after {places}."
    return message
