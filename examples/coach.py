"""From a clip of a drill to its figures and a report with target zones.

python examples/coach.py [CLIP]
"""

import sys
from dataclasses import replace
from pathlib import Path

import ballmark
from ballmark.court import Zone
from ballmark.formats.zones import TargetZone
from ballmark.report.redraw import redraw
from ballmark.report.summary import describe, summarise
from ballmark.synth.demo import render_demo

folder = Path("out/coach")
zones = [
    TargetZone("Deep", Zone(x_min=-4.1, x_max=4.1, y_min=8.5, y_max=11.9), points=2),
    TargetZone("Past the service line", Zone(x_min=-4.1, x_max=4.1, y_min=6.4, y_max=8.5), points=1),
]

if len(sys.argv) > 1:
    result = ballmark.analyze(sys.argv[1])
else:
    print("No clip was given, so this is a simulated rally.")
    render_demo(folder / "rally.mp4")
    result = replace(ballmark.analyze(folder / "rally.mp4"), simulated=True)

for label, figure in describe(summarise(result, zones)):
    print(f"{label}: {figure}")

result.save(folder)
print("Open", *redraw(folder, zones))
