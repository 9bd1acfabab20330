from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from ballmark.errors import InputError
from ballmark.formats import flights as files
from ballmark.formats.points import read_points
from ballmark.records import Flight, Landing

SAMPLES = Path(__file__).parents[1] / "samples"
NAMES = ["007", "7", "=SUM(A1)", "a,b", "-1", "'x", "NA"]


@pytest.mark.parametrize("seed", range(5))
def test_flights_read_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    flights = [
        Flight(1.7e9 + rng.uniform(0.001, 0.1, n).cumsum(), rng.uniform(0, 2000, (n, 2)), rng.random() < 0.5, name)
        for name, n in zip(NAMES, rng.integers(1, 30, len(NAMES)), strict=True)
    ]
    files.write_flights(tmp_path / "a.csv", flights)
    for read, flight in zip(files.read_flights(tmp_path / "a.csv"), flights, strict=True):
        assert (read.name, read.from_hit) == (flight.name, flight.from_hit)
        np.testing.assert_allclose(np.c_[read.t, read.uv], np.c_[flight.t, flight.uv], rtol=0, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_landings_and_predictions_read_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    landings = {name: Landing(*rng.random(7).round(6)) for name in NAMES} | {"short": Landing(status="too_short")}
    files.write_predictions(tmp_path / "p.csv", landings)
    files.write_landings(tmp_path / "l.csv", landings)
    predictions = files.read_predictions(tmp_path / "p.csv")
    np.testing.assert_equal(
        {k: astuple(v) for k, v in predictions.items()}, {k: astuple(v) for k, v in landings.items()}
    )
    places = {name: (read.x, read.y, read.t) for name, read in files.read_landings(tmp_path / "l.csv").items()}
    assert places == {name: (landings[name].x, landings[name].y, landings[name].t) for name in NAMES}


def test_interleaved_rows_and_unseen_points(tmp_path):
    (tmp_path / "a.csv").write_text("flight,t,u,v,event\nb,0,,,hit\na,5,1,1,Hit\nb,1,2,2,\nc,0,,,\na,6,3,3,\n")
    read = [(flight.name, flight.t.tolist(), flight.from_hit) for flight in files.read_flights(tmp_path / "a.csv")]
    assert read == [("b", [1], False), ("a", [5, 6], True), ("c", [], False)]


def test_frozen_samples():
    (flight,) = files.read_flights(SAMPLES / "flights.csv")
    assert (flight.name, flight.from_hit, flight.uv[1].tolist()) == ("1", True, [655.25, 301.5])
    assert files.read_landings(SAMPLES / "landings.csv")["1"].y == 9.5
    predictions = files.read_predictions(SAMPLES / "predictions.csv")
    assert predictions["1"] == Landing(-1.2, 9.4, 0.05, 0.3, 0.1, 0.91, 1.0)
    assert predictions["2"].status == "too_short"
    xy, uv = read_points(SAMPLES / "points.csv")
    assert (xy[3].tolist(), uv[3].tolist()) == ([-5.46, 11.86], [449, 186])


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (files.read_flights, "flight,t,u,v\na,1,5,5\nb,0,5,5\na,0.5,5,5\n", "line 4.*must rise"),
        (files.read_flights, "flight,t,u,v\n,1,5,5\n", "needs a name"),
        (files.read_landings, "flight,x,y\na,1,1\na,2,2\n", "line 3.*twice"),
        (files.read_predictions, "flight,status,x,y\na,ok,,\n", "status is ok"),
        (files.read_predictions, "flight,x,y,p_in\na,1,1,95\n", "p_in.*from 0 to 1"),
        (read_points, "x,y,u,v\n0,0,1,1\n1,0,2,1\n1,1,2,2\n0,1,,\n", "3 court points"),
    ],
)
def test_refusals(tmp_path, read, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.csv")
