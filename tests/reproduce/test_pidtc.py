from dataclasses import replace

import numpy as np
import pytest

from ballmark.formats.camera_file import write_camera
from ballmark.formats.flights import write_flights, write_landings
from ballmark.formats.tables import read_table
from ballmark.reproduce.pidtc.data import read_study, simulate_study
from ballmark.reproduce.pidtc.metrics import classification_metrics, mean_of, prediction_metrics, ten_point_homography
from ballmark.sports import TENNIS


@pytest.fixture(scope="module")
def study():
    return simulate_study(0)


@pytest.fixture
def folder(study, tmp_path):
    pairs = study.training[:25]
    write_flights(tmp_path / "flights.csv", [flight for flight, _ in pairs])
    write_landings(tmp_path / "landings.csv", {flight.name: landing for flight, landing in pairs})
    write_camera(tmp_path / "camera.json", study.camera)
    return tmp_path


def test_classification_metrics_follow_the_papers_formulas():
    logit, inside = np.log([4, 4, 4, 1 / 4, 1 / 4]), np.array([True, True, False, True, True])
    values = [estimate.value for estimate in classification_metrics(logit, inside, np.arange(5)).values()]
    assert values == pytest.approx([-(2 * np.log(0.8) + 3 * np.log(0.2)) / 5, 40, 200 / 3, 50])


def test_prediction_metrics_follow_the_papers_formulas(study):
    metrics = prediction_metrics(
        np.array([[3.0, -4], [0, 0]]), np.zeros((2, 2)), np.diag([0.01, 0.01, 1]), np.arange(2)
    )
    assert [estimate.value for estimate in metrics.values()] == pytest.approx([6.25, 2.5, 1.75, 0.25, 2.5])

    homography = ten_point_homography(study.camera, TENNIS.court, np.array([[-4.0, -11.0]]))
    first, second = study.camera.project([[[-4.0, -11.0, 0]], [[-3.7, -11.4, 0]]])
    assert prediction_metrics(first, second, homography, np.zeros(1))["PhyBias"].value == pytest.approx(50, abs=0.01)


def test_repeating_a_flight_does_not_narrow_an_interval():
    values = np.random.default_rng(0).normal(size=100)
    once, often = mean_of(values, np.arange(100)), mean_of(np.tile(values, 4), np.tile(np.arange(100), 4))
    assert once.high - once.low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_test_flights_are_kept_from_training_and_cut_at_their_leads(folder):
    study = read_study(folder, TENNIS, 0)
    training, tests = ({flight.name for flight, _ in pairs} for pairs in (study.training, study.tests))
    assert (len(training), len(tests), training & tests) == (20, 5, set())
    slack = np.array([landing.t - flight.t[-1] for flight, landing in study.tests]) - study.leads
    assert 0 <= slack.min() <= slack.max() < 0.02


def test_the_cascade_is_tested_with_the_classifiers_labels_and_never_the_true_ones(folder):
    pytest.importorskip("torch")
    from ballmark.reproduce.pidtc.runs import Run, run_variant
    from ballmark.train.pidtc.examples import prepare_lesson

    study = read_study(folder, TENNIS, 0)
    lesson = prepare_lesson(*zip(*study.training, strict=True), study.camera, TENNIS, seed=0, paper_protocol=True)

    def answers(test, logit, epochs=1):
        classifier = Run(np.ones(len(lesson.validation.lead)), np.full(len(test.lead), logit), np.empty(0))
        for kept in folder.glob("pmc-*-*.npz"):
            kept.unlink()
        return run_variant("pmc", lesson, test, epochs, 0, folder, classifier).test

    test = lesson.training
    assert np.array_equal(answers(test, 1), answers(replace(test, inside=~test.inside), 1))
    assert not np.allclose(answers(test, 1), answers(test, -1))


def test_the_command_writes_every_table_and_curve(folder, run_ballmark):
    pytest.importorskip("torch")
    output = folder / "out"
    ran = run_ballmark("reproduce", "pidtc", "--quick", "--epochs", 1, "--data", folder, "-o", output)
    assert ran.status == 0, ran.err
    table = read_table(output / "tables.csv", ("protocol", "table", "model", "metric", "value", "paper"))
    keys = zip(table.text("protocol"), table.text("model"), table.text("metric"), strict=True)
    figures = dict(zip(keys, zip(table.numbers("value"), table.numbers("paper"), strict=True), strict=True))
    for protocol in ("paper", "mixed"):
        for model in ("PMN", "PMP", "PMC", "RNN", "GRU", "LSTM", "Transformer", "20%", "80%", "Default, trained"):
            assert figures[protocol, model, "PhyBias"][0] > 0
        assert (output / f"curves-{protocol}.png").read_bytes().startswith(b"\x89PNG")
    assert figures["paper", "PIDTC", "PhyBias"][1] == 17.07
    last_pixel = [figures[protocol, "Last pixel on the ground", "PhyBias"][0] for protocol in ("paper", "mixed")]
    assert last_pixel[0] < 15 and last_pixel[1] > 200
    assert "not the paper's data" in (output / "tables.md").read_text()
    assert not list(output.rglob("*.checkpoint.npz"))
