"""A calibration in words, for a person to check against where the camera really stood."""

import numpy as np

from ballmark.camera import Camera
from ballmark.court import Court


def describe(camera: Camera, court: Court) -> list[tuple[str, str]]:
    """Labels and their texts."""
    x, y, z = camera.position
    view = np.degrees(2 * np.arctan(camera.image_size[0] / 2 / camera.focal))
    rows = [
        ("Position", f"x {x:.2f} m, y {y:.2f} m, {z:.2f} m up"),
        ("Focal length", f"{camera.focal:.0f} +- {camera.focal_sd:.0f} px, {view:.0f} degrees across"),
        ("Distortion", f"k1 {camera.dist[0]:.3f}, k2 {camera.dist[1]:.3f}"),
    ]
    for label, end in (("Near end", -court.half_length), ("Far end", court.half_length)):
        uv = camera.project([0, end, 0])
        if not ((uv >= 0) & (uv < camera.image_size)).all():
            rows.append((label, "its middle is out of the picture"))
            continue
        pixel = np.linalg.norm(camera.ground_per_pixel([0, end]), axis=1).max()
        sd = np.sqrt(np.trace(camera.ground_covariance([0, end])))
        rows.append((label, f"placed to {100 * sd:.1f} cm; a pixel there spans {100 * pixel:.1f} cm"))
    return rows
