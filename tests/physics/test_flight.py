import numpy as np
import pytest
from scipy.integrate import solve_ivp

from ballmark.ball import AIR_DENSITY, GRAVITY, Surface
from ballmark.physics.bounce import bounce
from ballmark.physics.flight import DRAG, LIFT, POSITION, SPIN, VELOCITY, WIND, advance, fly, land, launch, make_state
from ballmark.physics.net import net_clearance
from ballmark.sports import SPORTS, TENNIS

BALL = TENNIS.ball


def random_states(seed, count=30):
    draw = np.random.default_rng(seed).uniform
    position = draw([-4, -12, 0.5], [4, -5, 3], (count, 3))
    speed, elevation, azimuth, top, side = draw([10, 0, 1.2, -300, -100], [50, 0.6, 1.9, 400, 100], (count, 5)).T
    return launch(position, speed, elevation, azimuth, top, side, draw(-3, 3, (count, 2)))


def textbook(state):
    """The same law from its usual statement, for scipy to integrate."""
    per_metre = AIR_DENSITY * np.pi * BALL.radius**2 / (2 * BALL.mass)

    def slope(_, motion):
        air = motion[3:] - [*state[WIND], 0]
        speed, spin = np.linalg.norm(air), np.linalg.norm(state[SPIN])
        lift = 1 / (2.022 + 0.981 * speed / (BALL.radius * spin))
        force = lift * np.cross(state[SPIN] / spin, air) - BALL.drag_coefficient * air
        return [*motion[3:], *(per_metre * speed * force - [0, 0, GRAVITY])]

    return slope


def test_vacuum_flight_is_a_parabola():
    times = np.array([-0.31, -0.02, 0, 0.013, 0.4, 1.27])
    for state in random_states(0):
        state[[DRAG, LIFT]] = 0
        expected = state[POSITION] + times[:, None] * state[VELOCITY] - times[:, None] ** 2 * [0, 0, GRAVITY / 2]
        assert fly(BALL, state, times)[:, POSITION] == pytest.approx(expected, abs=1e-9)


def test_landing_is_within_a_tenth_of_a_millimetre_of_an_independent_solver():
    states = random_states(1, 8)
    for state, t, end in zip(states, *land(BALL, states), strict=True):
        exact = solve_ivp(textbook(state), (0, t), state[:6], rtol=1e-10, atol=1e-10).y[:3, -1]
        assert end[POSITION] == pytest.approx(exact, abs=1e-4)
        assert end[2] == pytest.approx(BALL.radius)


def test_error_falls_with_the_fourth_power_of_the_step():
    def after_a_second(state, steps):
        motion = tuple(state[:6])
        for _ in range(steps):
            motion = advance(BALL.constants, state, motion, 1 / steps)
        return np.array(motion)

    for state in random_states(2, 5):
        coarse, fine = (np.linalg.norm(after_a_second(state, n) - after_a_second(state, 640)) for n in (20, 40))
        assert np.log2(coarse / fine) == pytest.approx(4, abs=0.3)


def test_times_may_come_in_any_order():
    state, rng = random_states(3)[0], np.random.default_rng(3)
    times, order = np.linspace(-0.3, 1.2, 40), rng.permutation(40)
    assert fly(BALL, state, times[order]) == pytest.approx(fly(BALL, state, times)[order])


def test_topspin_shortens_a_flight_and_sidespin_bends_it_left():
    _, (flat, top, side) = land(BALL, launch([0, -12, 1], 28, 0.2, np.pi / 2, [0, 300, 0], [0, 0, 300]))
    assert top[1] < flat[1] - 2
    assert side[0] < -0.5


def test_a_ball_leaving_the_ground_lands_on_its_return():
    t, _ = land(BALL, make_state([0, 0, BALL.radius], [0, 0, 2], drag=0))
    assert t == pytest.approx(4 / GRAVITY)


def test_net_clearance_is_the_gap_under_the_ball_from_either_end():
    states = make_state([[0, -5, 2], [0, 5, 2], [0, 5, 2]], [[0, 20, 0], [0, -20, 0], [0, 20, 0]], drag=0)
    gap = 2 - GRAVITY / 32 - BALL.radius - 0.914
    assert net_clearance(TENNIS, states) == pytest.approx([gap, gap, np.nan], nan_ok=True)


@pytest.mark.parametrize("sport", SPORTS.values(), ids=SPORTS)
def test_a_bounce_gains_no_energy_and_keeps_angular_momentum_about_the_contact(sport):
    ball, rng = sport.ball, np.random.default_rng(4)

    def energy(state):
        return state[VELOCITY] @ state[VELOCITY] + ball.inertia * ball.radius**2 * state[SPIN] @ state[SPIN]

    def momentum(state):
        return np.cross([0, 0, 1], state[VELOCITY]) + ball.inertia * ball.radius * state[SPIN]

    for _ in range(300):
        before = make_state([0, 0, ball.radius], rng.uniform(-30, [30, 30, 0]), rng.normal(0, 300, 3))
        after = bounce(ball, Surface(*rng.uniform(0, 1, 2)), before)
        assert energy(after) <= energy(before) + 1e-9
        assert momentum(after) == pytest.approx(momentum(before))
        assert after[5] >= 0
