import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ballmark.errors import InputError
from ballmark.records import Candidates
from ballmark.track.link import Linker

SIZE = (1280, 720)


def rally(t):
    """To and fro every 1.2 s, with a bounce every 0.8 s."""
    phase = t % 0.8 / 0.8
    return np.column_stack([200 + 700 * np.abs(t % 2.4 - 1.2), 600 - 1200 * phase * (1 - phase)])


def pushed(t, *things, repeated=None):
    """Each thing is its positions (n, 2), NaN where unseen, and its score."""
    linker = Linker(SIZE)
    for row, time in enumerate(t):
        copy = repeated is not None and repeated[row]
        seen = [(*uv[row], score) for uv, score in things if np.isfinite(uv[row, 0]) and not copy]
        found = np.array(seen).reshape(-1, 3)
        linker.push(Candidates(row, time, found[:, :2], found[:, 2], np.full(len(found), 5.0), copy))
    return linker


def agrees(track, uv):
    return np.mean(np.linalg.norm(track.uv - uv, axis=1) < 1e-6)


@pytest.mark.parametrize("fps", [24, 60, 240])
def test_follows_the_ball_through_bounces_hits_and_clutter(fps):
    t, rng = np.arange(4 * fps) / fps, np.random.default_rng(0)
    ball = rally(t) + rng.normal(0, 0.4, (len(t), 2))
    clutter = [(rng.uniform(0, SIZE, (len(t), 2)), 0.95) for _ in range(3)]
    assert agrees(pushed(t, (ball, 0.8), *clutter).finish(), ball) > 0.97


def test_prefers_the_ball_in_flight_to_a_clearer_one_that_rolls():
    t = np.arange(120) / 30
    rolling = np.column_stack([100 + 60 * t, 700 - 30 * t])
    assert agrees(pushed(t, (rally(t), 0.8), (rolling, 0.99)).finish(), rally(t)) > 0.97


@pytest.mark.parametrize(
    "path",
    [
        lambda t: (600 + 0 * t, 400 + 0 * t),
        lambda t: (100 + 100 * t, 700 - 50 * t),
        lambda t: (600 + 0 * t, 500 - 70 * np.abs(np.sin(5 * t))),
        lambda t: (600 + 200 * np.sin(2 * t), 400 + 3 * np.sin(9 * t)),
    ],
    ids=["lying", "rolling", "bounced before a serve", "a running player's head"],
)
def test_reports_nothing_that_is_not_in_play(path):
    t = np.arange(120) / 30
    assert not pushed(t, (np.column_stack(path(t)), 0.99)).finish().seen.any()


def test_turns_to_a_new_feed_while_the_last_ball_still_bounces():
    t = np.arange(90) / 30
    old, new = rally(t / 4), rally(t + 0.4) + np.array([150, 60])
    new[t < 1.5], old[t > 2.7] = np.nan, np.nan
    track = pushed(t, (old, 0.99), (new, 0.99)).finish()
    assert agrees(track.between(1.7, 3), new[t >= 1.7]) > 0.9


def test_a_shoe_does_not_take_the_start_of_a_flight():
    t = np.arange(150) / 60
    shoe = np.column_stack([500 + 80 * t, 690 + 0 * t])
    ball = np.where(t[:, None] > 0.9, rally(t), np.nan)
    np.testing.assert_allclose(pushed(t, (shoe, 0.9), (ball, 0.99)).finish().uv, ball)


@pytest.mark.parametrize("phase", np.linspace(0, 1, 5, endpoint=False))
def test_keeps_the_frames_on_both_sides_of_a_bounce(phase):
    t = (np.arange(50) + phase) / 25
    assert agrees(pushed(t, (rally(t), 0.95)).finish(), rally(t)) == 1


def test_a_long_flat_rally_is_play():
    t = np.arange(150) / 30
    ball = rally(t) * [1, 0.2]
    assert agrees(pushed(t, (ball, 0.95)).finish(), ball) > 0.97


def test_slow_motion_is_still_play():
    t = np.arange(400) / 30
    assert agrees(pushed(t, (rally(t / 8), 0.9)).finish(), rally(t / 8)) > 0.97


@pytest.mark.parametrize("gap", [0.2, 2.2])
def test_a_hidden_ball_is_found_again_and_never_invented(gap):
    t = np.arange(180) / 30
    ball = rally(t)
    ball[(t > 1.95) & (t < 1.95 + gap)] = np.nan
    np.testing.assert_allclose(pushed(t, (ball, 0.9)).finish().uv, ball)


def test_repeated_frames_carry_the_position_that_they_copy():
    rows = np.arange(120)
    repeated = rows % 6 == 5
    ball = rally((rows - np.cumsum(repeated)) / 25)
    assert agrees(pushed(rows / 30, (ball, 0.9), repeated=repeated).finish(), ball) == 1


def test_unevenly_captured_frames_with_even_stamps():
    ball = rally(np.cumsum(np.tile([2, 2, 1], 40)) / 50)
    assert agrees(pushed(np.arange(120) / 30, (ball, 0.7)).finish(), ball) > 0.97


def test_a_long_recording_is_whole_while_old_rivals_are_forgotten():
    t = np.arange(6000) / 25
    ball = rally(t)
    ball[t % 50 > 17] = np.nan
    linker = pushed(t, (ball, 0.9))
    np.testing.assert_allclose(linker.finish().uv, ball)
    assert len(linker._nodes) <= 2048


def test_recent_is_the_end_of_the_track():
    t = np.arange(700) / 30
    linker = pushed(t, (rally(t), 0.9))
    recent = linker.recent()
    assert recent.t[-1] - recent.t[0] == pytest.approx(4, abs=0.04)
    np.testing.assert_array_equal(recent.uv, linker.finish().uv[recent.frame])


def test_no_frames_give_an_empty_track():
    assert len(Linker(SIZE).finish()) == len(Linker(SIZE).recent()) == 0


def test_frames_out_of_order_are_refused():
    with pytest.raises(InputError, match="out of order"):
        pushed([0.1, 0.0])


anything = st.floats(-1e4, 1e4) | st.sampled_from([np.nan, np.inf])
spot = st.tuples(anything, anything, st.floats(0, 1), anything)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([0, 0.004, 0.04, 30]), st.booleans(), st.lists(spot, max_size=3))))
def test_any_candidates_give_a_row_each_and_only_their_own_positions(frames):
    linker, t, offered = Linker(SIZE), 0.0, [(np.inf, np.inf)]
    for row, (step, repeated, spots) in enumerate(frames):
        t, found = t + step, np.array(spots).reshape(-1, 4)
        offered += [each[:2] for each in spots]
        linker.push(Candidates(row, t, found[:, :2], found[:, 2], found[:, 3], repeated))
        assert linker.recent().frame[-1] == row
    track = linker.finish()
    assert track.frame.tolist() == list(range(len(frames)))
    assert all(np.isclose(offered, uv).all(axis=1).any() for uv in track.uv[track.seen])
