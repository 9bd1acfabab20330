"""The figures for every setting of the page's filters, so that the browser computes no statistics of its own."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ballmark.formats.zones import TargetZone
from ballmark.report import text
from ballmark.report.marks import scatter_ovals
from ballmark.report.markup import rounded
from ballmark.report.outcomes import Outcomes
from ballmark.report.summary import Summary, measures, trend
from ballmark.units import KMH_PER_MS

# For each measure: the factor to the unit on its chart, and how one value reads.
_DISPLAY: dict[str, tuple[float, Callable[[float], str]]] = {
    "in": (100, text.percent),
    "depth": (1, text.length),
    "speed": (KMH_PER_MS, text.speed),
    "clearance": (1, text.length),
}
_ORDER = ("near", "far", "serve", "rally", "feed", "in", "close", "out", "net", "volleyed", "unseen")


def filter_choices(outcomes: Outcomes) -> dict[str, list[str]]:
    """For each filter, the values that occur."""
    rank = {name: place for place, name in enumerate(_ORDER)}
    return {
        name: sorted(set(getattr(outcomes, name).tolist()), key=lambda value: (rank.get(value, len(rank)), value))
        for name in ("end", "stroke", "call")
    }


def select_all(outcomes: Outcomes, zones: Sequence[TargetZone]) -> tuple[list[Summary], dict[str, Any]]:
    """A summary of each distinct set of shots, the whole recording first, and what the page's script needs.

    A setting is named by the place of each filter's choice, with 0 for any: `0,2,1`.
    """
    masks = [
        [np.ones(len(outcomes), bool), *(getattr(outcomes, name) == value for value in values)]
        for name, values in filter_choices(outcomes).items()
    ]
    settings: dict[str, int] = {}
    places: dict[bytes, int] = {}
    summaries: list[Summary] = []
    selections = []
    for setting in itertools.product(*(range(len(choices)) for choices in masks)):
        rows = np.flatnonzero(np.all([choices[i] for choices, i in zip(masks, setting, strict=True)], axis=0))
        place = settings[",".join(map(str, setting))] = places.setdefault(rows.tobytes(), len(places))
        if place == len(summaries):
            chosen = outcomes[rows]
            summaries.append(Summary.of(chosen, zones))
            selections.append({"rows": rows.tolist(), "scatter": scatter_ovals(chosen), "trends": _trends(chosen)})
    return summaries, {"settings": settings, "selections": selections}


def _trends(outcomes: Outcomes) -> dict[str, dict[str, Any]]:
    trends = {}
    for name, values in measures(outcomes).items():
        factor, words = _DISPLAY[name]
        halves = trend(outcomes.t, values, name == "in", max_blocks=2)
        trends[name] = {
            "values": rounded(values * factor, 3),
            "line": rounded(trend(outcomes.t, values, name == "in") * (1, factor), 3),
            "halves": text.joined(words(halves[0, 1]), "→", words(halves[1, 1])) if len(halves) else "",
        }
    return trends
