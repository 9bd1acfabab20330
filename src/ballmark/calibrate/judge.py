"""Whether a camera explains a picture, and if not, why."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ballmark.calibrate.net import below_tape, ground_probes
from ballmark.calibrate.probe import plan_probes
from ballmark.camera import Camera
from ballmark.court import Court

_TOLERANCE = 1.3


@dataclass(frozen=True, eq=False)
class Evidence:
    """Lengths in pixels, one for each of the court's lines."""

    expected: np.ndarray
    """In the picture, wide enough to see, and not behind the net."""
    painted: np.ndarray
    """Of `expected`, with paint on it."""
    faint: np.ndarray
    """With paint on it though that was not to be counted on."""
    overrun: float
    """The share of the places just past the lines' ends that are painted too."""
    misfit: float
    """Median distance of the paint from the lines, pixels."""
    shortest: float
    """The length from which a line counts."""

    @property
    def score(self) -> float:
        return float((self.painted + self.faint - 0.8 * (self.expected - self.painted)).sum() * (1 - self.overrun / 2))

    @property
    def share(self) -> float:
        return float((self.painted + self.faint).sum() / max((self.expected + self.faint).sum(), 1))

    @property
    def found(self) -> np.ndarray:
        return self.painted + self.faint > np.maximum(0.4 * (self.expected + self.faint), self.shortest)

    @property
    def missing(self) -> np.ndarray:
        return (self.expected > 2 * self.shortest) & (self.painted < 0.25 * self.expected)


def _overruns(court: Court) -> np.ndarray:
    """Short stretches past each end of each line, where a court of this kind has no paint."""
    step = court.singles_half_width / 4
    stretches = []
    for line, way in product(court.lines, (1, -1)):
        start, stop = line[::way]
        outward = (stop - start) / np.linalg.norm(stop - start)
        stretches.append([stop + 0.2 * step * outward, stop + 1.1 * step * outward])
    return np.array(stretches)


def weigh(gray: np.ndarray, camera: Camera, court: Court) -> Evidence:
    probes = ground_probes(camera, court, 400, 4)
    found = probes.measure(gray)
    painted = probes.painted(found, _TOLERANCE)
    misfit = float(np.median(np.abs(found[painted, 0]))) / probes.scale if painted.any() else np.inf
    sure = (probes.width > 0.3 * probes.scale) & (below_tape(camera, court, probes.xyz) < 0)
    lengths = (
        np.bincount(probes.line, chosen, len(court.lines)) * probes.spacing
        for chosen in (sure, sure & painted, ~sure & painted)
    )
    beyond = plan_probes(camera, _overruns(court), court.line_width, 120, 4)
    overrun = beyond.painted(beyond.measure(gray), _TOLERANCE).sum() / max(len(beyond), 10)
    return Evidence(next(lengths), next(lengths), next(lengths), overrun, misfit, max(camera.image_size) / 60)


def objection(evidence: Evidence, camera: Camera, court: Court) -> str | None:
    """Why the camera is not to be believed, or None."""
    across = court.lines[:, 0, 1] == court.lines[:, 1, 1]
    found, size = evidence.found, max(camera.image_size)
    if evidence.share < 0.6 or evidence.missing.sum() > (1 if found.sum() >= 7 else 0):
        return f"the best fit leaves {1 - evidence.share:.0%} of the court's lines on bare ground"
    if evidence.overrun > 0.3:
        return "the lines in the picture run on where this court's lines end"
    if min(found[across].sum(), found[~across].sum()) < 2 or found.sum() < min(6, len(found) - 1):
        return f"too little of the court is in view: {found.sum()} of its {len(found)} lines were found"
    off_centre = np.abs(camera.K[:2, 2] - np.divide(camera.image_size, 2)).max() / size
    low = camera.position[2] < court.net_centre_height / 3
    if low or not 0.2 < camera.focal / size < 30 or off_centre > 1.2:
        return "no real camera would see the court as the lines in the picture lie"
    return None
