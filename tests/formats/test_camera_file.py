import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from ballmark.errors import InputError
from ballmark.formats.camera_file import camera_fields, read_camera, read_lens, write_camera
from ballmark.synth.cameras import named_camera, random_camera

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize("seed", range(20))
def test_cameras_read_back_exactly(tmp_path, seed):
    root = np.random.default_rng(seed).normal(size=(8, 8))
    camera = replace(random_camera(seed), covariance=root @ root.T if seed % 2 else None)
    write_camera(tmp_path / "a.json", camera)
    read = read_camera(tmp_path / "a.json")
    for name in ("image_size", "K", "dist", "rvec", "tvec", "covariance"):
        np.testing.assert_equal(getattr(read, name), getattr(camera, name))


def test_five_fields_in_opencv_shapes_are_enough(tmp_path):
    camera = named_camera("fence")
    fields = {"image_size": [1280, 720], "K": camera.K.tolist(), "dist": [camera.dist[:4].tolist()]}
    fields |= {"rvec": camera.rvec[:, None].tolist(), "tvec": camera.tvec[:, None].tolist()}
    (tmp_path / "a.json").write_text(json.dumps(fields))
    np.testing.assert_equal(read_camera(tmp_path / "a.json").packed, camera.packed)


def test_frozen_samples():
    np.testing.assert_allclose(read_camera(SAMPLES / "camera.json").position, [0, -24, 7.5], atol=1e-9)
    lens = read_lens(SAMPLES / "lens.yaml")
    assert (lens.image_size, lens.K[1, 2], lens.dist.tolist()) == ((1280, 720), 359.5, [-0.1, 0.02, 0, 0, 0])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2.*Update"),
        ({"K": None}, "K must hold 9"),
        ({"K": [[0, 0, 1], [0, 0, 1], [0, 0, 1]]}, "positive focal"),
        ({"K": [[900, 0, 0], [0, 900, 0], [640, 360, 1]]}, "K must be"),
        ({"rvec": [float("nan"), 0, 0]}, "rvec must hold 3 finite"),
        ({"rvec": "up"}, "rvec is not"),
        ({"image_size": [1280.5, 0]}, "image_size"),
        ({"dist": [0.1] * 8}, "beyond"),
        ({"rvec": [0, 0, 0], "tvec": [0, 0, 10]}, "not above the court"),
        ({"rvec": [0, 0, 0], "tvec": [0, 0, -10]}, "looks away"),
        ({"tvec": [0, 0, 25000]}, "metres"),
        ({"covariance": (-np.eye(8)).tolist()}, "covariance"),
    ],
)
def test_broken_cameras(tmp_path, change, cause):
    (tmp_path / "a.json").write_text(json.dumps(camera_fields(named_camera("stand")) | change))
    with pytest.raises(InputError, match=cause):
        read_camera(tmp_path / "a.json")


@pytest.mark.parametrize("text", ["[]", "{}", "{", "[" * 100_000, "%YAML:1.0\n"], ids=range(5))
def test_what_is_no_camera(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match="ballmark calibrate"):
        read_camera(tmp_path / "a.json")


def test_a_lens_as_opencv_writes_it(tmp_path):
    camera = named_camera("fence")
    storage = cv2.FileStorage(str(tmp_path / "a.yml"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 1280)
    storage.write("image_height", 720)
    storage.write("camera_matrix", camera.K)
    storage.write("distortion_coefficients", camera.dist[:, None])
    storage.release()
    lens = read_lens(tmp_path / "a.yml")
    np.testing.assert_allclose([*lens.K.ravel(), *lens.dist], [*camera.K.ravel(), *camera.dist])


@pytest.mark.parametrize("text", ["a: 1", "a: [", "a: " + "[" * 200_000, "a: " + "-" * 200_000, "- 1"], ids=range(5))
def test_what_is_no_lens(tmp_path, text):
    (tmp_path / "a.yml").write_text(f"%YAML:1.0\n---\n{text}\n")
    with pytest.raises(InputError, match="not a usable lens"):
        read_lens(tmp_path / "a.yml")
