"""Stretches of a recording, with and without a court."""

from dataclasses import dataclass, replace

import numpy as np

from ballmark.camera import Camera
from ballmark.records.pictures import Track


@dataclass(frozen=True, eq=False)
class Scene:
    """A stretch of a recording without a cut, in which the court is known."""

    start: float
    stop: float
    camera: Camera
    """The reference view, in whose pixels the scene's flights are given."""
    moves: tuple[tuple[float, Camera], ...] = ()
    """Time and camera, in order, where the camera drifts, pans or zooms; empty for a still one."""

    def project(self, t: float, xyz: np.ndarray) -> np.ndarray:
        """Court points (..., 3) to pixels (..., 2) in the frame at `t`."""
        if not self.moves:
            return self.camera.project(xyz)
        (before, after), share = self._around(np.array([t]))
        start, end = self.moves[before[0]][1].project(xyz), self.moves[after[0]][1].project(xyz)
        return start + share[0] * (end - start)

    def steady(self, track: Track) -> Track:
        """The track as the reference view would have seen it."""
        if not self.moves:
            return track
        neighbours, share = self._around(track.t)
        uv = np.zeros_like(track.uv)
        for keys, weight in zip(neighbours, (1 - share, share), strict=True):
            for key in np.unique(keys):
                rows = slice(*np.searchsorted(keys, [key, key + 1]))
                uv[rows] += weight[rows, None] * self.camera.project(self._sighted(self.moves[key][1], track.uv[rows]))
        return replace(track, uv=uv)

    def _around(self, t: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        place = np.interp(t, [time for time, _ in self.moves], np.arange(len(self.moves)))
        before = place.astype(int)
        return (before, np.minimum(before + 1, len(self.moves) - 1)), place - before

    def _sighted(self, camera: Camera, uv: np.ndarray) -> np.ndarray:
        # Depth is unknown, and matters only if the camera shifted: take the ground, or else the far end of the court.
        rays = camera.ray(uv)
        to_ground = camera.position[2] / np.maximum(-rays[:, 2:], 1e-9)
        return camera.position + np.minimum(to_ground, 2 * np.linalg.norm(camera.position)) * rays


@dataclass(frozen=True)
class Skipped:
    """A stretch of a recording that was not analysed."""

    start: float
    stop: float
    reason: str
