"""Evaluate a `compact` aiming table with no library, as a controller would. Port this to your firmware.

python controller.py TABLE X Y SPEED TOPSPIN    (m, m/s, rad/s)
"""

import json
import math
import struct
import sys
from pathlib import Path


def read_table(content):
    line, _, data = content.partition(b"\n")
    header, arrays = json.loads(line), {}
    for name, entry in header["arrays"].items():
        code = {"uint8": "B", "float32": "f", "float64": "d"}[entry["type"]]
        arrays[name] = struct.unpack_from(f"<{math.prod(entry['shape'])}{code}", data, entry["offset"])
    return header, arrays


def chebyshev(degree, x):
    value, following = 1.0, x
    for _ in range(degree):
        value, following = following, 2 * x * following - value
    return value


def series(arrays, name, *inputs):
    box, degrees, count = arrays[f"{name}.box"], arrays[f"{name}.degrees"], len(inputs)
    scaled = [(value - box[i]) * box[count + i] for i, value in enumerate(inputs)]
    return sum(
        coefficient * math.prod(chebyshev(degrees[term * count + i], scaled[i]) for i in range(count))
        for term, coefficient in enumerate(arrays[f"{name}.coefficients"])
    )


def aim(header, arrays, x, y, speed, topspin):
    """The status; and if it is ok, the elevation and azimuth in radians and the flight time."""
    coverage, radius = header["coverage"], header["ball_radius"]
    asked = {"x": x, "y": y, "speed": speed, "topspin": topspin}
    if not all(coverage[name][0] <= value <= coverage[name][1] for name, value in asked.items()):
        return "out_of_range", None
    x0, y0, z0 = coverage["position"]
    distance = math.hypot(x - x0, y - y0)
    pace, lift = 1 / speed, topspin / (abs(topspin) + header["spin_scale"] * speed)
    left = 1 - distance * series(arrays, "reach", pace, lift)
    if left < 0:
        return "too_far", None
    spare, share = math.sqrt(left), y0 / (y0 - y)
    centre, post, post_x = header["net"]
    net = centre + (post - centre) * min(abs(x0 + share * (x - x0)) / post_x, 1)
    if series(arrays, "height", pace, lift, spare, share) - radius - net < coverage["net_margin"] + header["net_guard"]:
        return "net", None
    elevation = math.atan((radius - z0) / distance) + series(arrays, "elevation", pace, lift, spare)
    return "ok", (elevation, math.atan2(y - y0, x - x0), distance * pace * series(arrays, "time", pace, lift, spare))


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    print(*aim(*read_table(Path(sys.argv[1]).read_bytes()), *map(float, sys.argv[2:])))
