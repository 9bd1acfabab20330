from pathlib import Path

import numpy as np
import pytest

from ballmark.errors import InputError
from ballmark.formats import cvat, tracknet
from ballmark.formats.tracks import is_track, read_track, write_track
from ballmark.sports import TENNIS
from ballmark.synth.cameras import named_camera
from ballmark.synth.observe import observe_track
from ballmark.synth.play import rallies
from tests.formats.foreign import FPS, SIZE, WRITERS

SAMPLES = Path(__file__).parents[1] / "samples"


def simulated(seed):
    return observe_track(rallies(TENNIS, 3, seed), named_camera("corner"), FPS, seed=seed)


def assert_same(read, track, pixels=1e-3):
    assert np.array_equal(read.frame[read.seen], track.frame[track.seen])
    assert np.all(np.diff(read.frame) == 1)
    np.testing.assert_allclose(read.t, track.t[read.frame], atol=1e-6)
    np.testing.assert_allclose(read.uv[read.seen], track.uv[track.seen], atol=pixels)


def read(tmp_path, text, name="a.csv", fps=FPS):
    (tmp_path / name).write_text(text)
    return read_track(tmp_path / name, SIZE, fps)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("write", WRITERS)
def test_every_tool_gives_the_same_track(tmp_path, write, seed):
    track = simulated(seed)
    path = write(tmp_path, track)
    assert is_track(path)
    assert_same(read_track(path, SIZE, FPS), track)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("name", "write", "pixels"),
    [
        ("a.csv", write_track, 1e-3),
        ("a.csv", tracknet.write_predictions, 0.5),
        ("a.csv", tracknet.write_labels, 0.5),
        ("a.xml", lambda path, track: cvat.write_cvat(path, track, SIZE), 1e-3),
    ],
)
def test_written_tracks_read_back(tmp_path, name, write, pixels, seed):
    track = simulated(seed)
    write(tmp_path / name, track.between(0.2, 99))
    assert_same(read_track(tmp_path / name, SIZE, FPS), track, pixels)


def test_frozen_sample():
    track = read_track(SAMPLES / "track.csv", SIZE)
    assert track.seen.tolist() == [False, True, True]
    assert (track.t[2], *track.uv[2]) == (0.04, 655.25, 301.5)


def test_own_times_win_over_fps(tmp_path):
    assert read(tmp_path, "frame,t,u,v\n0,0,5,5\n2,0.08,6,6\n", fps=240).t.tolist() == [0, 0.04, 0.08]


def test_rounded_times_keep_their_frame_numbers(tmp_path):
    frames = [*range(600, 660), *range(700, 760)]
    track = read(tmp_path, "Time,a/0/X,a/0/Y\n" + "".join(f"{round(n * 1000 / 60)},-5,5\n" for n in frames))
    assert track.frame[track.seen].tolist() == frames


def test_kinovea_in_picture_coordinates_with_a_trajectory_for_each_shot(tmp_path):
    track = read(tmp_path, "Time,a/0/X,a/0/Y,b/0/X,b/0/Y\n0,900,500,,\n0.02,,,100,50\n")
    assert track.uv.tolist() == [[900, 500], [100, 50]]


def test_of_two_moving_balls_the_one_on_the_path_is_taken(tmp_path):
    rows = [f"{n + 1},-1,{100 + 20 * n},100,0,0,0.4" for n in range(9)] + ["5,-1,900,600,0,0,0.9"]
    assert read(tmp_path, "\n".join(rows)).uv[:, 0].tolist() == [100 + 20 * n for n in range(9)]


def test_a_few_wild_points_and_zeros_are_no_ball(tmp_path):
    rows = ["0,0,0", "1,-1,-1", "2,5000,9", *(f"{n},9,9" for n in range(3, 99))]
    assert read(tmp_path, "\n".join(["frame,u,v", *rows])).seen.tolist() == [False] * 3 + [True] * 96


@pytest.mark.parametrize(
    ("text", "fps", "cause"),
    [
        ("frame,u,v\n0,5,5\n", None, "no times.*--fps"),
        ("frame,t,u,v\n0,,5,5\n", None, "no times.*--fps"),
        ("frame,u,v\n0,5,5\n", 0, "--fps is 0"),
        ("frame,u,v\n0,5,5\n", float("nan"), "--fps is nan"),
        ("frame,t,u,v\n0,0.1,5,5\n1,0.08,5,5\n", None, "line 3, column t.*backwards"),
        ("Frame,Visibility,X,Y\n4,1,5,5\n3,1,5,5\n", 50, "line 3.*backwards"),
        ("frame,t,u,v\n0,0,5,5\n1,20,5,5\n", None, "in seconds"),
        ("frame,u,v\n0.5,5,5\n", 50, "whole number"),
        ("frame,u,v\n0,1900,5\n", 50, "outside the camera's 1280x720"),
        ("frame,u,v\n0,0.4,0.3\n", 50, "from 0 to 1"),
        ("frame,u,v\n0,5,5\n99999999999,5,5\n", 50, "limit"),
        ("t,u,v\n0,5,5\n0.02,5,5\n0.04,5,5\n0.06,5,5\n0.08,5,5\n1e12,5,5\n", 50, "limit"),
        ("frame,t,u,v\n", 50, "no rows"),
        ("flight,t,u,v\na,0,5,5\nb,0,5,5\n", 50, "ballmark predict"),
        ("a,b,c,d,e,f\n1,2,3,4,5,6\n", 50, "needs the columns frame,t,u,v.*a,b,c"),
        ("Time,a/0/X,a/0/Y\n0,5,5\n2,5,5\n", 50, "unit"),
        ("Time,hip/0/X,hip/0/Y,toe/0/X,toe/0/Y\n0,5,5,6,6\n", 50, "hip, toe.*Rename"),
        ("scorer,a,a\n0,5,5\n", 50, "bodyparts"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, fps, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text, fps=fps)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><annotations>&c;</annotations>', "document type"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "other.txt">]><annotations>&b;</annotations>', "document type"),
        ("<annotations><track>", "well-formed"),
        ("<svg/>", "not CVAT"),
        ("<annotations/>", "no boxes"),
        ('<annotations><image id="0" width="1920" height="1080"/></annotations>', "1920x1080.*1280x720"),
        ('<annotations><track label="a"><box frame="0"/></track></annotations>', "xtl"),
    ],
)
def test_bad_xml(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text, "a.xml")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"clip.mp4": ""}, "no YOLO labels"),
        ({"a_1.txt": "", "b_1.txt": ""}, "several videos"),
        ({"a_1.txt": "0 640 360 8 8"}, "a_1.txt, line 1.*from 0 to 1"),
        ({"a_1.txt": ""}, "empty"),
    ],
)
def test_bad_label_folders(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_track(tmp_path, SIZE, FPS)
