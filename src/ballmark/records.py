"""What the stages hand to each other: Frame -> Candidates -> Track -> Flight -> Landing -> Shot -> Analysis.

Pixels are those of the picture as displayed, at source size. Positions are in the court frame. Unknown is NaN.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Protocol

import cv2
import numpy as np

from ballmark.camera import Camera
from ballmark.court import Zone
from ballmark.errors import InputError


def _check_shape(name: str, array: np.ndarray, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}, not {shape}. See docs/python.md.")


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture as 8-bit YUV 4:2:0 planes, upright. Rows may be padded, so the planes need not be contiguous."""

    index: int
    t: float
    luma: np.ndarray
    cb: np.ndarray
    """Half the luma's height and width, rounded up; so is `cr`."""
    cr: np.ndarray

    @classmethod
    def from_bgr(cls, image: np.ndarray, index: int = 0, t: float = 0.0) -> "Frame":
        """From a (height, width, 3) uint8 picture in OpenCV's channel order."""
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8:
            raise InputError(f"A picture must be uint8 (height, width, 3), not {image.dtype} {image.shape}.")
        height, width = image.shape[:2]
        even = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        planes = cv2.cvtColor(even, cv2.COLOR_BGR2YUV_I420)
        cb, cr = planes[len(even) :].reshape(2, len(even) // 2, -1)
        return cls(index, t, planes[:height, :width], cb, cr)

    @property
    def image_size(self) -> tuple[int, int]:
        """Width, height."""
        return self.luma.shape[1], self.luma.shape[0]

    def to_bgr(self) -> np.ndarray:
        """A new (height, width, 3) uint8 picture."""
        height, width = self.luma.shape
        even = cv2.copyMakeBorder(self.luma, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        picture = cv2.cvtColorTwoPlane(even, cv2.merge([self.cb, self.cr]), cv2.COLOR_YUV2BGR_NV12)
        return np.ascontiguousarray(picture[:height, :width])


@dataclass(frozen=True, eq=False)
class Candidates:
    """What might be the ball in one frame."""

    frame: int
    t: float
    uv: np.ndarray
    """(n, 2) centres."""
    score: np.ndarray
    """(n,) probability of being a ball."""
    size: np.ndarray
    """(n,) diameter across the blur, pixels."""
    repeated: bool = False
    """The picture is a copy of the one before."""

    def __post_init__(self) -> None:
        _check_shape("Candidates.uv", self.uv, (len(self.score), 2))


@dataclass(frozen=True, eq=False)
class Track:
    """The ball in play, a row for each frame; `uv` is NaN where there is none."""

    frame: np.ndarray
    t: np.ndarray
    """On the recording's clock."""
    uv: np.ndarray

    def __post_init__(self) -> None:
        _check_shape("Track.t", self.t, (len(self.frame),))
        _check_shape("Track.uv", self.uv, (len(self.frame), 2))

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def seen(self) -> np.ndarray:
        return np.isfinite(self.uv).all(axis=1)

    def between(self, start: float, stop: float) -> "Track":
        """The rows with start <= t <= stop."""
        rows = slice(np.searchsorted(self.t, start), np.searchsorted(self.t, stop, side="right"))
        return Track(self.frame[rows], self.t[rows], self.uv[rows])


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


@dataclass(frozen=True, eq=False)
class Incoming:
    """The ball on its way to a stroke, fitted only to what was seen before that stroke."""

    t: float
    """On the stroke's flight's clock."""
    state: np.ndarray
    """(13,) as laid out in `physics.flight`, after the ball's last bounce or hit."""
    covariance: np.ndarray


@dataclass(frozen=True, eq=False)
class Flight:
    """One ball on its way to a bounce. The last point may be any time before it."""

    t: np.ndarray
    """(n,) rising capture times in real seconds, on any clock."""
    uv: np.ndarray
    """(n, 2), all seen."""
    from_hit: bool = False
    """The first point is the hit."""
    name: str = ""
    stroke: str | None = None
    """`serve`, `rally` or `feed`, where what came before the hit tells."""
    incoming: Incoming | None = None
    recorded_t: np.ndarray | None = None
    """(n,) the points' times on the recording's clock, which differs in slow motion and with repeated frames."""

    def __post_init__(self) -> None:
        _check_shape("Flight.uv", self.uv, (len(self.t), 2))

    def __len__(self) -> int:
        return len(self.t)

    def first(self, count: int) -> "Flight":
        recorded_t = None if self.recorded_t is None else self.recorded_t[:count]
        return replace(self, t=self.t[:count], uv=self.uv[:count], recorded_t=recorded_t)


@dataclass(frozen=True)
class Landing:
    """Under the ball's centre at first contact, with Gaussian uncertainty. All NaN unless `status` is `ok`."""

    x: float = math.nan
    y: float = math.nan
    sd_x: float = math.nan
    sd_y: float = math.nan
    corr: float = math.nan
    t: float = math.nan
    """On the flight's clock."""
    p_in: float = math.nan
    status: str = "ok"

    @classmethod
    def from_gaussian(cls, xy: np.ndarray, covariance: np.ndarray, t: float, zone: Zone) -> "Landing":
        sd_x, sd_y = np.sqrt(np.diag(covariance)).tolist()
        corr = float(covariance[0, 1]) / max(sd_x * sd_y, 1e-18)
        return cls(float(xy[0]), float(xy[1]), sd_x, sd_y, corr, float(t), zone.probability(xy, covariance))

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def xy(self) -> np.ndarray:
        return np.array([self.x, self.y])

    @property
    def covariance(self) -> np.ndarray:
        shared = self.corr * self.sd_x * self.sd_y
        return np.array([[self.sd_x**2, shared], [shared, self.sd_y**2]])


@dataclass(frozen=True, eq=False)
class Shot:
    """One stroke or feed. `t_hit`, `t_bounce`, `pred_t` and the times in `path` are on the recording's clock."""

    stroke: str
    """`serve`, `rally` or `feed`."""
    t_hit: float
    t_bounce: float
    call: str
    """`in`, `out`, `close`; or, with no landing, `net`, `volleyed` or `unseen`."""
    landing: Landing | None
    margin: float
    speed: float
    net_clearance: float
    flight_time: float
    flight: Flight
    """What was seen from the hit up to the bounce, in the scene's reference view."""
    path: np.ndarray
    """(n, 4) t, x, y, z of the fitted flight, from the hit to its end."""
    number: int = 0
    pred_t: float = math.nan
    prediction: Landing | None = None
    forecasts: tuple[tuple[float, Landing], ...] = ()
    """How the prediction closed in: the time of the newest frame, and the landing predicted then."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything learned from one recording."""

    source: str
    """Path of the video or track table."""
    sport: str
    doubles: bool
    track: Track
    scenes: tuple[Scene, ...]
    shots: tuple[Shot, ...]
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    """What the reader must know, such as damage to the file."""
    settings: dict[str, str | float | bool | None] = field(default_factory=dict)
    """What made this result: `lead`, `model`, `detector`, `fps`, `version`."""
    still: bytes | None = None
    """A JPEG of one frame, at any scale, taken at `still_t`; None for a track table."""
    still_t: float = math.nan
    shot_stills: dict[int, tuple[float, bytes]] = field(default_factory=dict)
    """By shot number: the time and a small JPEG of a whole frame near its bounce."""
    simulated: bool = False

    @property
    def camera(self) -> Camera:
        """The longest scene's."""
        return max(self.scenes, key=lambda scene: scene.stop - scene.start).camera

    def scene_at(self, t: float) -> Scene | None:
        return next((scene for scene in self.scenes if scene.start <= t <= scene.stop), None)


class BallDetector(Protocol):
    def push(self, frame: Frame, camera: Camera | None) -> list[Candidates]:
        """Take the next frame and its camera, if known. Each frame is answered once, in order, perhaps late."""

    def flush(self) -> list[Candidates]:
        """Answer the frames still held, and forget the picture: at the end, or at a cut."""


class LandingPredictor(Protocol):
    def predict(self, flight: Flight, camera: Camera) -> Landing:
        """Where the flight will land, or a status that says why there is no answer."""

    def learn(self, flight: Flight, landing: Landing, camera: Camera) -> None:
        """Take note of a whole flight whose bounce has been measured. A fixed model ignores it."""
