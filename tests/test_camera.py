from dataclasses import replace

import cv2
import numpy as np
import pytest

from ballmark.camera import Camera
from ballmark.synth.cameras import random_camera


@pytest.mark.parametrize("seed", range(20))
def test_projection_agrees_with_opencv_and_comes_back(seed):
    rng = np.random.default_rng(seed)
    camera = random_camera(seed)
    camera = replace(camera, dist=camera.dist + rng.normal(0, [0.01, 0.005, 0.001, 0.001, 0.001]))
    xyz = rng.uniform([-5, -11, 1], [5, 11, 1], (30, 3))
    uv = camera.project(xyz)
    assert uv == pytest.approx(
        cv2.projectPoints(xyz, camera.rvec, camera.tvec, camera.K, camera.dist)[0].reshape(-1, 2)
    )
    assert camera.to_ground(uv, height=1) == pytest.approx(xyz[:, :2], abs=1e-3)


@pytest.mark.parametrize("k2", [0, -0.01])
def test_what_cannot_be_seen_is_not_put_in_the_picture(k2):
    camera = replace(Camera.looking_at([0, -20, 3], [0, 0, 3], 1000, (1280, 720)), dist=np.array([-0.2, k2, 0, 0, 0]))
    assert np.isnan(camera.project([0, -25, 0])).all()
    assert np.isnan(camera.to_ground([640, 100])).all()
    assert camera.project([44, 0, 3])[0] > 1280
