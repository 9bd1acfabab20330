from dataclasses import replace

import numpy as np
import pytest

from ballmark.aim.direct import Launcher
from ballmark.aim.scatter import Scatter, with_scatter
from ballmark.ball import GRAVITY
from ballmark.errors import InputError
from ballmark.physics import flight
from ballmark.physics.net import net_clearance
from ballmark.sports import TABLE_TENNIS, TENNIS


def random_launches(sport, side, seed, count=300):
    """Launches that clear the net, as a position, their settings and their states."""
    rng, size = np.random.default_rng(seed), sport.court.half_length / TENNIS.court.half_length
    position = (rng.uniform(-3, 3) * size, side * rng.uniform(6, 13) * size, rng.uniform(0.4, 2.5) * size)
    settings = {
        "speed": rng.uniform(14, 32, count) * size**0.5,
        "elevation": rng.uniform(0.05, 1.2, count),
        "azimuth": -side * np.pi / 2 + rng.uniform(-0.3, 0.3, count),
        "topspin": rng.uniform(-200, 300, count),
        "sidespin": rng.uniform(-100, 100, count),
        "wind": rng.normal(0, sport.play.wind, (count, 2)),
    }
    states = flight.launch(position, **settings)
    over = (net_clearance(sport, states) > 0.01) & (flight.land(sport.ball, states)[1][:, 1] * side < 0)
    return position, {name: values[over] for name, values in settings.items()}, states[over]


@pytest.mark.parametrize("sport", [TENNIS, TABLE_TENNIS], ids=lambda sport: sport.name)
@pytest.mark.parametrize("side", [-1, 1])
def test_any_launch_is_found_again_from_its_landing(sport, side):
    position, given, states = random_launches(sport, side, seed=side + 1)
    targets = flight.land(sport.ball, states)[1][:, :2]
    known = {name: given[name] for name in ("topspin", "sidespin", "wind")}
    low, high = (Launcher(sport, position, arc, 0.0).aim(targets, given["speed"], **known) for arc in ("low", "high"))
    found = [aims.ok & (np.abs(aims.elevation - given["elevation"]) < 1e-3) for aims in (low, high)]
    assert len(targets) > 100 and (found[0] | found[1]).all()
    assert (low.elevation < high.elevation)[low.ok & high.ok].all()
    by_speed = Launcher(sport, position, net_margin=0.0).aim(targets, elevation=given["elevation"], **known)
    assert by_speed.speed == pytest.approx(given["speed"], abs=1e-3)
    assert by_speed.azimuth == pytest.approx(given["azimuth"], abs=1e-4)


@pytest.mark.parametrize("arc", ["low", "high"])
@pytest.mark.parametrize("speed", [None, 24.0])
def test_answers_fly_as_they_say(arc, speed):
    rng = np.random.default_rng(3)
    targets = rng.uniform((-5.5, 0), (5.5, 12), (150, 2))
    aims = Launcher(arc=arc, net_margin=0.3).aim(targets, speed, 120.0, sidespin=-60.0, wind=(2.0, -1.0))
    time, landed = flight.land(TENNIS.ball, aims.states)
    assert aims.ok.mean() > 0.4 and (aims.reached[aims.ok] == targets[aims.ok]).all()
    assert landed[:, :2] == pytest.approx(aims.reached, abs=1e-5)
    assert time == pytest.approx(aims.flight_time)
    assert net_clearance(TENNIS, aims.states) == pytest.approx(aims.net_clearance)
    assert aims.net_clearance.min() >= 0.3


@pytest.mark.parametrize("arc", ["low", "high"])
@pytest.mark.parametrize("speed", [None, 22.0])
def test_passes_through_points(arc, speed):
    points = np.random.default_rng(4).uniform((-4, -8, 0.5), (4, 10, 3), (40, 3))
    aims = Launcher(position=(0, -12, 1), arc=arc).aim(points, speed, -100.0, wind=(1.0, 1.0))
    passed = [flight.fly(TENNIS.ball, *pair)[0, :3] for pair in zip(aims.states, aims.flight_time, strict=True)]
    assert aims.ok.mean() > 0.8
    assert np.array(passed) == pytest.approx(aims.reached, abs=1e-4)
    assert np.isnan(aims.net_clearance[points[:, 1] < 0]).all()


def test_both_arcs_in_a_vacuum_are_the_textbook_ones():
    vacuum = replace(TENNIS, ball=replace(TENNIS.ball, drag_coefficient=0.0))
    low = np.arcsin(GRAVITY * 20 / 18**2) / 2
    for arc, expected in (("low", low), ("high", np.pi / 2 - low)):
        aims = Launcher(vacuum, (0, -10, vacuum.ball.radius), arc).aim((0, 10), 18.0)
        assert aims.elevation[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("target", "speed", "status"), [((2, 11), 15.0, "too_far"), ((1, 2), 28.0, "net")])
def test_nothing_reachable_is_much_nearer_than_the_nearest(target, speed, status):
    aims = Launcher().aim(target, speed)
    assert aims.status[0] == status
    assert Launcher().aim(aims.reached, speed).ok[0]
    turns = np.linspace(0, 2 * np.pi, 90)
    ring = target + 0.98 * np.linalg.norm(aims.reached - target) * np.column_stack([np.cos(turns), np.sin(turns)])
    assert not Launcher(position=aims.position).aim(ring[ring[:, 1] > 0], speed, nearest=False).ok.any()


def test_a_free_spin_is_used_only_when_needed():
    targets = [(0, 11), (0, 6), (0, 8)]
    assert list(Launcher().aim(targets, 27.0).status) == ["ok", "net", "ok"]
    aims = Launcher().aim(targets, 27.0, None)
    assert aims.ok.all() and list(np.sign(aims.topspin)) == [0, 1, 0]
    assert Launcher().aim((0, 8), 16.0, None).topspin[0] < 0


def test_a_free_speed_takes_the_lowest_whole_degree():
    aims = Launcher().aim([(3, 4), (0, 1)])
    assert list(Launcher().aim(aims.targets, elevation=aims.elevation - np.radians(1)).status) == ["net", "net"]


def test_the_default_launcher_faces_the_targets():
    near, far = Launcher().aim((-2, -9)), Launcher().aim((2, 9))
    assert near.position[1] == -far.position[1] > 0
    assert (near.speed, near.elevation) == (pytest.approx(far.speed), pytest.approx(far.elevation))


def test_no_targets_and_a_target_on_the_ground():
    assert len(Launcher().aim(np.empty((0, 2)))) == 0
    assert Launcher().aim((2, 9, 0)).speed == pytest.approx(Launcher().aim((2, 9)).speed)


def test_scatter_matches_many_flights():
    scatter, rng = Scatter(0.01, 0.004, 8.0, 0.4), np.random.default_rng(5)
    aims = with_scatter(Launcher().aim((3, 9), 23.0, 100.0), TENNIS, scatter)
    means = np.concatenate([aims.speed, aims.elevation, aims.azimuth, aims.topspin])
    launches = rng.normal(means, (0.23, 0.004, 0.004, 8.0), (8000, 4)).T
    landed = flight.land(TENNIS.ball, flight.launch(aims.position, *launches, wind=rng.normal(0, 0.4, (8000, 2))))[1]
    assert aims.covariance[0] == pytest.approx(np.cov(landed[:, :2].T), rel=0.06, abs=2e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Launcher().aim((np.nan, 1)), "not a number"),
        (lambda: Launcher().aim((1e9, 1)), "within 1000 m"),
        (lambda: Launcher().aim((1, 2, 3, 4)), "shape"),
        (lambda: Launcher().aim((1, 2, -1)), "below the ground"),
        (lambda: Launcher().aim((1, 2), np.nan), "speed is out of range"),
        (lambda: Launcher().aim((1, 2), [20, 21]), "Give one value"),
        (lambda: Launcher().aim((1, 2), 20, elevation=0.3), "Leave one free"),
        (lambda: Launcher(arc="flat"), "low or high"),
        (lambda: Launcher(position=(0, -12, 0)), "in the ground"),
        (lambda: Launcher(net_margin=-1), "zero or more"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
