import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from ballmark.cli.app import app
from ballmark.errors import InputError


@pytest.fixture
def results(tmp_path):
    (tmp_path / "track.csv").write_text("frame,t,u,v\n1,0.02,640.4,319.6\n2,0.04,,\n3,0.06,,\n")
    shutil.copy(Path(__file__).parents[1] / "samples" / "camera.json", tmp_path)
    return tmp_path


def export(source, output, *options):
    CliRunner().invoke(app, ["export", str(source), "-o", str(output), *options], catch_exceptions=False)
    return output.read_text()


def test_tracknet_counts_from_the_first_frame(results):
    assert export(results, results / "a.csv") == "Frame,Visibility,X,Y\n0,0,0,0\n1,1,640,320\n2,0,0,0\n3,0,0,0\n"
    labels = export(results / "track.csv", results / "Label.csv", "--to", "tracknet-labels").splitlines()
    assert labels[:3] == ["file name,visibility,x-coordinate,y-coordinate", "0000.jpg,0,,", "0001.jpg,1,640,320"]


def test_cvat_is_told_when_the_ball_leaves(results):
    root = ElementTree.fromstring(export(results, results / "a.xml"))
    assert root.findtext("meta/task/original_size/width") == "1280"
    assert [(shape.get("frame"), shape.get("outside")) for shape in root.iter("points")] == [("1", "0"), ("2", "1")]


def test_the_input_is_never_overwritten(results):
    with pytest.raises(InputError, match="also an input"):
        export(results, results / "track.csv")
