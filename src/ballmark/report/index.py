"""The page that compares several recordings."""

import os
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ballmark.formats.zones import TargetZone
from ballmark.records import Analysis
from ballmark.report.marks import place_marks
from ballmark.report.markup import render
from ballmark.report.page import time_span
from ballmark.report.summary import summarise
from ballmark.sports import get_sport

MAX_MARKS = 500


def render_index(
    results: Iterable[tuple[str, Analysis]], failures: Mapping[str, str] | None = None, zones: Sequence[TargetZone] = ()
) -> str:
    """`results` pairs each analysis with its folder's name, beside the page; `failures` gives why an input has none."""
    entries = [_entry(name, analysis, zones) for name, analysis in results]
    return render("index.html", title="Recordings compared", entries=entries, failures=failures or {}, zones=zones)


def _entry(name: str, analysis: Analysis, zones: Sequence[TargetZone]) -> dict[str, Any]:
    court = get_sport(analysis.sport, analysis.doubles).court
    start, stop = time_span(analysis)
    marks = place_marks(analysis.shots, court)
    return {
        "name": name,
        "link": f"{quote(os.fsencode(name))}/report.html",
        "duration": stop - start,
        "simulated": analysis.simulated,
        "notes": analysis.notes,
        "summary": summarise(analysis, zones),
        "court": court,
        # Not every nth, which in a rally could be one end only.
        "marks": random.Random(0).sample(marks, min(len(marks), MAX_MARKS)),
    }
