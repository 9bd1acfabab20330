import numpy as np
import pytest

from ballmark.camera import Camera
from ballmark.errors import InputError
from ballmark.records import Frame, Scene, Track


def test_a_picture_of_odd_size_keeps_its_size_and_colour():
    picture = np.full((35, 41, 3), (20, 100, 200), np.uint8)
    assert Frame.from_bgr(picture).to_bgr() == pytest.approx(picture.astype(float), abs=2)


def test_a_wrong_shape_is_named():
    with pytest.raises(InputError, match=r"\(3, 3\)"):
        Track(np.arange(3), np.zeros(3), np.zeros((3, 3)))


def test_steadying_undoes_a_pan_and_zoom_even_for_a_ball_in_the_air():
    t = np.linspace(0, 1, 21)
    views = [Camera.looking_at([0, -20, 6], [2 * s, 0, 0], 1200 + 100 * s, (1280, 720), -0.05) for s in t]
    ball = np.column_stack([t, 20 * t - 10, 1 + 8 * t * (1 - t)])
    seen = np.array([view.project(xyz) for view, xyz in zip(views, ball, strict=True)])
    seen[7] = np.nan
    scene = Scene(0, 1, views[0], tuple(zip(t[::2], views[::2], strict=True)))
    expected = views[0].project(ball)
    expected[7] = np.nan
    assert scene.steady(Track(np.arange(21), t, seen)).uv == pytest.approx(expected, abs=0.2, nan_ok=True)
    assert scene.project(t[3], ball[3]) == pytest.approx(seen[3], abs=0.2)
