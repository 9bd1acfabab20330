import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest


@pytest.fixture
def results(tmp_path):
    (tmp_path / "track.csv").write_text("frame,t,u,v\n1,0.02,640.4,319.6\n2,0.04,,\n3,0.06,,\n")
    shutil.copy(Path(__file__).parents[1] / "samples" / "camera.json", tmp_path)
    return tmp_path


@pytest.fixture
def export(run_ballmark):
    def written(source, output, *options):
        assert run_ballmark("export", source, "-o", output, *options).status == 0
        return output.read_text()

    return written


def test_tracknet_counts_from_the_first_frame(results, export):
    assert export(results, results / "a.csv") == "Frame,Visibility,X,Y\n0,0,0,0\n1,1,640,320\n2,0,0,0\n3,0,0,0\n"
    labels = export(results / "track.csv", results / "Label.csv", "--to", "tracknet-labels").splitlines()
    assert labels[:3] == ["file name,visibility,x-coordinate,y-coordinate", "0000.jpg,0,,", "0001.jpg,1,640,320"]


def test_cvat_is_told_when_the_ball_leaves(results, export):
    root = ElementTree.fromstring(export(results, results / "a.xml"))
    assert root.findtext("meta/task/original_size/width") == "1280"
    assert [(shape.get("frame"), shape.get("outside")) for shape in root.iter("points")] == [("1", "0"), ("2", "1")]


def test_the_input_is_never_overwritten(results, run_ballmark):
    ran = run_ballmark("export", results, "-o", results / "track.csv")
    assert ran.status == 2 and "also an input" in ran.err
