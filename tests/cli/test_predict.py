"""`train`, `predict` and `evaluate`, as they are used together."""

import json
from dataclasses import replace

import pytest

from ballmark.formats.camera_file import write_camera
from ballmark.formats.flights import read_predictions, write_flights, write_landings
from ballmark.sports import TENNIS
from ballmark.synth.cameras import named_camera
from ballmark.synth.observe import observe_flights, observe_track
from ballmark.synth.play import feeds

PREDICT = ("predict", "cut.csv", "--camera", "camera.json", "-o", "predictions.csv")
TRAIN = ("train", "whole.csv", "--landings", "train.csv", "--camera", "camera.json", "-o", "model")
EVALUATE = ("evaluate", "predictions.csv", "--landings", "test.csv")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth, camera = feeds(TENNIS, 40, 2), named_camera("corner")
    flights, landings = observe_flights(truth, observe_track(truth, camera, 60))
    cut = [flight.first(len(flight) - 6 - index) for index, flight in enumerate(flights[20:])]
    write_camera(tmp_path / "camera.json", camera)
    write_camera(tmp_path / "small.json", replace(camera, image_size=(320, 180)))
    write_flights(tmp_path / "whole.csv", flights[:20])
    write_flights(tmp_path / "cut.csv", [cut[0].first(3), *cut[1:]])
    for name, part in (("train", flights[:20]), ("test", cut)):
        write_landings(tmp_path / f"{name}.csv", {flight.name: landings[flight.name] for flight in part})


def test_a_trained_model_is_used_and_beats_the_baselines(run_ballmark, tmp_path):
    assert run_ballmark(*TRAIN, "--epochs", 1).status == 0
    results = []
    for model in ((), ("--model", "model")):
        assert run_ballmark(*PREDICT, *model).status == 0
        ran = run_ballmark(*EVALUATE, "--flights", "cut.csv", "--camera", "camera.json", "--json", "--plot", "p.png")
        results.append(json.loads(ran.out))
    shipped, trained = results
    assert trained["predictions"] != shipped["predictions"]
    assert trained["predictions"]["mean"] < min(trained[name]["mean"] for name in ("mean landing", "last pixel")) / 2
    assert len(trained["predictions"]["by_lead"]) == 8
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    first, *rest = read_predictions(tmp_path / "predictions.csv").values()
    assert first.status == "too_short" and all(each.ok for each in rest)
    assert f"{len(rest)}/{len(rest) + 1}" in run_ballmark(*EVALUATE).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*PREDICT, "--camera", "small.json"), "outside the camera's 320x180 picture"),
        ((*PREDICT, "-o", "cut.csv"), "also an input"),
        ((*PREDICT, "--model", "cut.csv"), "not a ballmark model"),
        ((*TRAIN, "--landings", "test.csv"), "flight columns must match"),
        ((*TRAIN, "--sport", "table-tennis"), "--sport"),
        ((*TRAIN, "--paper-protocol"), "for the networks"),
        (("evaluate", "train.csv", "--landings", "test.csv"), "no flight in common"),
        (("evaluate", "test.csv", "--landings", "test.csv", "--plot", "p.png"), "needs leads"),
        (("evaluate", "test.csv", "--landings", "test.csv", "--plot", "p.doc"), ".png"),
    ],
)
def test_bad_calls_name_their_cause(run_ballmark, arguments, message):
    ran = run_ballmark(*arguments)
    assert ran.status == 2
    assert message in ran.err
