"""From a rough camera to the one that best fits the painted lines."""

from dataclasses import replace

import numpy as np

from ballmark.calibrate.fit import FINE, POSE, USUAL, Fit, Sightings, adjust
from ballmark.calibrate.homography import camera_for, centred_lenses, placed_lens
from ballmark.calibrate.net import find_tape, ground_probes
from ballmark.camera import Camera, Lens
from ballmark.court import Court

FEWEST_SIGHTINGS = 12
_WORTH_A_CROP, _WORTH_A_TERM = 12.0, 1.0
"""The fall in chi-square that justifies moving the principal point, and each further distortion term."""


def snap(gray: np.ndarray, camera: Camera, court: Court, free: tuple[int, ...], reaches: tuple[float, ...]) -> Camera:
    """Pull the camera onto the lines, looking for them within each of `reaches` pixels in turn."""
    for reach in reaches:
        probes = ground_probes(camera, court, 200, reach)
        seen = probes.sightings(probes.measure(gray), slack=probes.reach / 10)
        if len(seen.sd) < FEWEST_SIGHTINGS:
            break
        camera = adjust(camera, seen, free, cropped=True, steps=4).camera
    return camera


def sight_lines(gray: np.ndarray, camera: Camera, court: Court) -> Sightings:
    """Dense measurements of the lines, for a camera that is within a pixel or two."""
    probes = ground_probes(camera, court, 900, 3)
    found = probes.measure(gray)
    found[~probes.painted(found, 2.0), 0] = np.nan
    return probes.sightings(found)


def _with_lens(camera: Camera, seen: Sightings, lens: Lens | None) -> Camera:
    """A camera with this lens, or else an uncropped one, that sees the ground much as `camera` does."""
    xy = seen.xyz[seen.xyz[:, 2] == 0, :2][::8]
    plane = camera.K @ np.column_stack([camera.rotation[:, :2], camera.tvec])
    if lens is None:
        centred = camera_for(plane, xy, camera.image_size, centred_lenses(camera.image_size))
        return replace(centred, dist=camera.dist * [(centred.focal / camera.focal) ** 2, 0, 0, 0, 0])
    return placed_lens(plane, xy, lens)


def polish(gray: np.ndarray, camera: Camera, court: Court, lens: Lens | None) -> tuple[Fit, Sightings]:
    """The best fit to the lines and the net, with no more unknowns than the picture calls for."""
    seen = sight_lines(gray, camera, court)
    if len(seen.sd) < FEWEST_SIGHTINGS:
        return adjust(camera, seen, POSE, steps=0), seen
    if lens is not None:
        camera = adjust(_with_lens(camera, seen, lens), seen, POSE, steps=25).camera
        seen = sight_lines(gray, camera, court)
        return adjust(camera, seen, POSE), seen
    loose = adjust(camera, seen, USUAL, cropped=True)
    seen = sight_lines(gray, loose.camera, court) if len(seen.sd) else seen
    if tape := find_tape(gray, loose.camera, court):
        seen += tape
    fits = [
        adjust(_with_lens(loose.camera, seen, None), seen, USUAL, steps=25),
        adjust(loose.camera, seen, USUAL, True),
    ]
    fits += [adjust(fit.camera, seen, USUAL + FINE, fit.cropped) for fit in fits]
    return min(fits, key=lambda fit: fit.cost + _WORTH_A_CROP * fit.cropped + _WORTH_A_TERM * len(fit.free)), seen
