import cv2
import numpy as np
import pytest

from ballmark.formats.camera_file import read_camera
from ballmark.formats.tables import write_table
from ballmark.synth.cameras import named_camera
from tests.calibrate.views import SIZE, picture, pixels_off, points_in_view

TRUTH = named_camera("fence", image_size=SIZE)


@pytest.fixture
def blank(tmp_path):
    cv2.imwrite(tmp_path / "blank.png", np.zeros((*SIZE[::-1], 3), np.uint8))
    return tmp_path / "blank.png"


def test_a_picture_gives_a_camera_file(run_ballmark, tmp_path):
    cv2.imwrite(tmp_path / "court.jpg", picture(TRUTH))
    ran = run_ballmark("calibrate", tmp_path / "court.jpg", "-o", tmp_path / "camera.json")
    camera = read_camera(tmp_path / "camera.json")
    assert ran.status == 0 and "Far end" in ran.out
    assert pixels_off(camera, TRUTH) < 0.5 and camera.covariance is not None


def test_no_court_leads_to_the_manual_way(run_ballmark, blank, tmp_path):
    ran = run_ballmark("calibrate", blank, "-o", tmp_path / "camera.json")
    assert ran.status == 2 and "calibrate --points" in ran.err and "camera.points.html" in ran.err
    assert (tmp_path / "camera.points.html").exists() and not (tmp_path / "camera.json").exists()

    xyz, uv = points_in_view(TRUTH)
    write_table(tmp_path / "points.csv", {"x": xyz[:, 0], "y": xyz[:, 1], "u": uv[:, 0], "v": uv[:, 1]})
    ran = run_ballmark("calibrate", blank, "--points", tmp_path / "points.csv", "-o", tmp_path / "camera.json")
    assert ran.status == 0 and pixels_off(read_camera(tmp_path / "camera.json"), TRUTH) < 0.2


def test_other_files_are_left_alone(run_ballmark, blank, tmp_path):
    (tmp_path / "camera.points.html").write_text("mine")
    assert run_ballmark("calibrate", blank, "-o", tmp_path / "camera.json").status == 2
    assert (tmp_path / "camera.points.html").read_text() == "mine"
    assert "input" in run_ballmark("calibrate", blank, "-o", blank).err
