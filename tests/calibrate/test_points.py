from dataclasses import replace

import numpy as np
import pytest

from ballmark.calibrate.points import camera_from_points
from ballmark.camera import Camera, Lens
from ballmark.errors import InputError
from ballmark.synth.cameras import named_camera, random_camera
from tests.calibrate.views import pixels_off

TRUTH = named_camera("corner")
SIZE = TRUTH.image_size
CORNERS = np.array([[-5.46, -11.86], [5.46, -11.86], [5.46, 11.86], [-5.46, 11.86]])
MANY = np.concatenate([CORNERS, [[x, y] for x in (-4.09, 0, 4.09) for y in (-6.375, 6.375)]])


def pixels(xy, camera=TRUTH):
    return camera.project(np.pad(xy, ((0, 0), (0, 1))))


@pytest.mark.parametrize("seed", range(12))
def test_four_corners_are_enough(seed):
    truth = replace(random_camera(seed), dist=np.zeros(5))
    camera = camera_from_points(CORNERS, pixels(CORNERS, truth), SIZE)
    assert pixels_off(camera, truth) < 1
    assert camera.focal == pytest.approx(truth.focal, rel=0.01)


def test_the_stated_uncertainty_holds_for_ordinary_clicks():
    rng, place, distances = np.random.default_rng(1), np.array([[2.0, 9.0]]), []
    for seed in range(60):
        truth = random_camera(seed)
        camera = camera_from_points(MANY, pixels(MANY, truth) + rng.normal(0, 0.85, MANY.shape), SIZE)
        miss = (camera.to_ground(pixels(place, truth)) - place)[0]
        distances.append(miss @ np.linalg.solve(camera.ground_covariance(place[0]), miss))
    assert np.mean(np.array(distances) < 5.99) > 0.88
    assert np.mean(distances) > 1


def test_a_crop_and_a_known_lens():
    truth = replace(TRUTH, K=TRUTH.K + np.array([[0, 0, 260], [0, 0, -120], [0, 0, 0]]))
    assert pixels_off(camera_from_points(MANY, pixels(MANY, truth), SIZE), truth) < 1
    camera = camera_from_points(CORNERS, pixels(CORNERS, truth), SIZE, Lens(SIZE, truth.K, truth.dist))
    assert camera.position == pytest.approx(truth.position, abs=1e-3)


def test_the_wrong_point_is_named():
    uv = pixels(MANY)
    uv[6] += 40
    with pytest.raises(InputError, match=r"x=0, y=-6\.375"):
        camera_from_points(MANY, uv, SIZE)


IN_LINE = np.array([[-4.0, 0], [0, 0], [4, 0], [1, 5]])
OVERHEAD = Camera.looking_at([0, -0.01, 40], [0, 0, 0], 1000, SIZE)


@pytest.mark.parametrize(
    ("xy", "uv", "message"),
    [
        (CORNERS[:3], pixels(CORNERS[:3]), "at least 4"),
        (CORNERS, pixels(MANY), "shape"),
        (IN_LINE, pixels(IN_LINE), "one line"),
        (CORNERS[[0, 1, 2, 2]], pixels(CORNERS), "one line"),
        (CORNERS * [-1, 1], pixels(CORNERS), "mirrored"),
        (-CORNERS, pixels(CORNERS), "y > 0"),
        (CORNERS[[0, 1, 3, 2]], pixels(CORNERS), "do not fit"),
        (CORNERS * 100, pixels(CORNERS), "metres"),
        (CORNERS * [1, np.nan], pixels(CORNERS), "missing"),
        (CORNERS, pixels(CORNERS) * 3, "outside"),
        (CORNERS, pixels(CORNERS, OVERHEAD), "focal length open"),
    ],
)
def test_bad_points_are_refused(xy, uv, message):
    with pytest.raises(InputError, match=message):
        camera_from_points(xy, uv, SIZE)


def test_random_points_never_crash():
    rng, refused = np.random.default_rng(2), 0
    for count in rng.integers(4, 8, 60):
        try:
            camera = camera_from_points(rng.uniform(-10, 10, (count, 2)), rng.uniform(0, 700, (count, 2)), SIZE)
            assert np.isfinite(camera.covariance).all()
        except InputError:
            refused += 1
    assert refused >= 57
