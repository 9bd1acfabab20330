import csv
import json
import subprocess
import sys

import pytest

from ballmark.formats.camera_file import write_camera
from ballmark.synth.cameras import named_camera
from ballmark.weights import Weights
from tests.video.clips import write_clip

SHOT_COLUMNS = (
    "shot stroke t_hit t_bounce call x y sd_x sd_y corr p_in margin speed net_clearance flight_time "
    "pred_t pred_x pred_y pred_sd_x pred_sd_y pred_corr pred_p_in"
)


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_calibrate_track_and_analyze_by_steps_agree_with_one_go(rally, rally_result, run_ballmark, tmp_path):
    camera, track = tmp_path / "out/camera.json", tmp_path / "ball.csv"
    assert run_ballmark("calibrate", rally.path, "-o", camera).status == 0
    assert run_ballmark("track", rally.path, "-o", track).status == 0
    given = camera.read_bytes()
    ran = run_ballmark("analyze", track, "--camera", camera, "-o", tmp_path / "out")
    assert ran.status == 0
    assert "serve" in ran.out
    rows = read_rows(tmp_path / "out/shots.csv")
    assert rows[0].keys() >= set(SHOT_COLUMNS.split())
    assert [float(row["y"]) for row in rows] == pytest.approx([shot.landing.y for shot in rally_result.shots], abs=0.08)
    assert camera.read_bytes() == given


@pytest.fixture
def bad_inputs(rally, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_camera(tmp_path / "camera.json", rally.camera)
    write_camera(tmp_path / "hd.json", named_camera("stand", image_size=(1920, 1080)))
    write_clip(tmp_path / "no-court.mp4")
    (tmp_path / "rally.mp4").write_bytes(rally.path.read_bytes())
    (tmp_path / "ping.model").write_bytes(Weights("default", {"sport": "table-tennis"}, {}).to_bytes())
    texts = {
        "empty.mp4": "",
        "words.mp4": "not a video " * 500,
        "broken.json": json.dumps({"image_size": [960, 540]}),
        "track.csv": "frame,t,u,v\n0,0,5,5\n1,0.1,6,6\n",
        "untimed.csv": "frame,u,v\n0,5,5\n1,6,6\n",
        "backwards.csv": "frame,t,u,v\n0,0.2,5,5\n1,0.1,6,6\n2,0.3,7,7\n",
        "outside.csv": "frame,t,u,v\n0,0,1800,900\n1,0.1,1810,905\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("missing.mp4", "No such file"),
        ("empty.mp4", "is empty"),
        ("words.mp4", "not a video"),
        ("no-court.mp4", "calibrate --points"),
        ("track.csv", "--camera"),
        ("untimed.csv --camera camera.json", "--fps"),
        ("backwards.csv --camera camera.json", "backwards"),
        ("outside.csv --camera camera.json", "outside"),
        ("rally.mp4 --camera broken.json", "broken.json"),
        ("rally.mp4 --camera hd.json", "1920x1080"),
        ("rally.mp4 --model ping.model", "table-tennis"),
        ("rally.mp4 --lead -0.1", "lead"),
        ("rally.mp4 --sport squash", "squash"),
    ],
)
@pytest.mark.usefixtures("bad_inputs")
def test_bad_input_ends_with_status_2_and_its_cause(run_ballmark, tmp_path, arguments, named):
    ran = run_ballmark("analyze", *arguments.split(), "-o", "out")
    assert ran.status == 2
    assert named in ran.err
    assert not (tmp_path / "out/shots.csv").exists()


def test_someone_elses_report_is_left_alone(rally, run_ballmark, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert run_ballmark("analyze", rally.path, "-o", tmp_path).status == 2
    assert (tmp_path / "report.html").read_text() == "mine"


def test_the_demo_is_labelled_and_finds_its_shots(run_ballmark, tmp_path):
    ran = run_ballmark("demo", "-o", tmp_path)
    assert ran.status == 0
    assert "SIMULATED" in ran.out
    assert "missed" not in ran.out
    assert len(read_rows(tmp_path / "shots.csv")) == len(read_rows(tmp_path / "truth.csv"))


def test_help_imports_nothing_heavy():
    code = "import sys, ballmark.cli.app; print(*{'numpy', 'cv2', 'av', 'numba', 'torch'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
