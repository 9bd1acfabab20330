"""The paper's prior information: the two corners at the ends of a sideline, in pixels."""

from dataclasses import replace

import cv2
import numpy as np

from ballmark.calibrate.edges import crossing, straight_edges
from ballmark.camera import Camera
from ballmark.court import Court
from ballmark.errors import InputError

NEAR = 0.008
"""How close to where the camera expects a line its edge must lie, as a share of the picture's width."""


def prior_corners(camera: Camera, court: Court, landings_xy: np.ndarray, picture: np.ndarray | None) -> np.ndarray:
    """(2, 2) the near and far corner of the sideline that most landings (n, 2) are closer to.

    In a picture they are crossings of Hough lines, and the camera only tells which line is which. A corner that
    no picture shows is projected.
    """
    inset = court.line_width / 2
    x, y = np.copysign(court.half_width - inset, np.median(landings_xy[:, 0])), court.half_length - inset
    sideline = np.linspace([x, -y, 0], [x, y, 0])
    # A corner behind the camera has no pixel, so the line ends where it is far out of the picture.
    ends = sideline[(np.abs(camera.project(sideline) / camera.image_size - 0.5) < 1.5).all(axis=1)]
    if not len(ends):
        raise InputError("The camera does not see the sideline that the balls land by. Check that it fits the flights.")
    corners = camera.project(ends[[0, -1]])
    if picture is None:
        return corners
    if picture.shape[1::-1] != tuple(camera.image_size):
        raise InputError(
            f"The picture is {picture.shape[1]}x{picture.shape[0]}, but the camera's is "
            f"{camera.image_size[0]}x{camera.image_size[1]}. Give a picture from this camera."
        )
    pinhole = replace(camera, dist=np.zeros(5))
    edges = straight_edges(cv2.undistort(picture, camera.K, camera.dist))
    side = _edge_along(edges, pinhole, sideline)
    if side is None:
        raise InputError("The picture shows no sideline where the camera expects it. Give a picture from this camera.")
    for index, end in enumerate((-y, y)):
        baseline = _edge_along(edges, pinhole, np.linspace([-x, end, 0], [x, end, 0]))
        if baseline is not None and end in ends[:, 1]:
            corners[index] = camera.project([*pinhole.to_ground(crossing(side, baseline)), 0])
    return corners


def _edge_along(edges: np.ndarray, pinhole: Camera, line: np.ndarray) -> np.ndarray | None:
    """Of the segments (n, 2, 2), the longest and closest one on the court line through the points (m, 3)."""
    uv = pinhole.project(line)
    uv = uv[np.isfinite(uv[:, 0])]
    if len(uv) < 2:
        return None
    along = (uv[-1] - uv[0]) / np.linalg.norm(uv[-1] - uv[0])
    offset = np.abs((edges - uv[0]) @ [-along[1], along[0]]).max(axis=1) / (NEAR * max(pinhole.image_size))
    merit = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) * (1 - offset)
    return edges[merit.argmax()] if (merit > 0).any() else None
