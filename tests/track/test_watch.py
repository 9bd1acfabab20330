from dataclasses import replace

import numpy as np
import pytest

from ballmark.sports import TENNIS
from ballmark.synth.cameras import named_camera
from ballmark.synth.observe import observe_track
from ballmark.synth.play import rallies
from ballmark.track.shots import find_shots
from ballmark.track.watch import ShotWatcher

CAMERA = named_camera("stand")


def watch(track, revise=lambda recent: recent):
    """The flights and the shots, each with the time at which it was told, and the watcher."""
    watcher, flights, shots = ShotWatcher(CAMERA, TENNIS), [], []
    for t in track.t:
        flight, ended = watcher.update(revise(track.between(t - 4, t)))
        flights += [(t, *flight)] if flight else []
        shots += [(t, shot) for shot in ended]
    return flights, shots, watcher


@pytest.mark.parametrize(("fps", "count"), [(25, 30), (164, 5)])
def test_live_tells_the_shots_of_hindsight_soon_after_each_bounce(fps, count):
    truth = rallies(TENNIS, count, seed=1)
    track = observe_track(truth, CAMERA, fps, seed=1)
    flights, shots, watcher = watch(track)
    assert watcher.finish() == []
    numbers = [shot.number for _, shot in shots]
    assert numbers == sorted(set(numbers))
    for (told, shot), later, true in zip(shots, find_shots(track, CAMERA, TENNIS), truth.shots, strict=True):
        assert shot.stroke == later.stroke
        times = [t for t, number, _ in flights if number == shot.number]
        assert true.t_hit < min(times) < true.t_hit + 0.55
        if true.landed:
            assert np.linalg.norm(shot.landing.xy - later.landing.xy) < 0.1
            assert 0.15 < told - true.t_bounce < 0.7
            assert max(times) < true.t_bounce + 0.3
        else:
            assert shot.call == true.call
    assert all(flight.t[-1] <= t for t, _, flight in flights)


def test_a_past_that_is_put_right_is_followed():
    track = observe_track(rallies(TENNIS, 3, seed=1), CAMERA, 50, seed=1)

    def newest_wrong(recent):
        return replace(recent, uv=np.where((recent.t > recent.t[-1] - 0.05)[:, None], recent.uv + 200, recent.uv))

    for (_, shot), (_, plain) in zip(watch(track, newest_wrong)[1], watch(track)[1], strict=True):
        assert np.linalg.norm(shot.landing.xy - plain.landing.xy) < 0.05


def test_a_bounce_in_the_last_frames_is_told_at_the_end_and_only_once():
    truth = rallies(TENNIS, 1, seed=1)
    _, shots, watcher = watch(observe_track(truth, CAMERA, 60).between(0, truth.shots[0].t_bounce + 0.15))
    assert shots == []
    (shot,) = watcher.finish()
    assert shot.t_bounce == pytest.approx(truth.shots[0].t_bounce, abs=0.02)
    assert watcher.finish() == []


def test_a_track_that_is_withdrawn_leaves_nothing_in_the_air():
    truth = rallies(TENNIS, 1, seed=1)
    track = observe_track(truth, CAMERA, 60).between(0, truth.shots[0].t_bounce - 0.1)
    flights, _, watcher = watch(track)
    assert flights[-1][0] == track.t[-1]
    assert watcher.update(replace(track, uv=track.uv * np.nan)) == (None, [])
    assert watcher.update(track.between(9, 9)) == (None, [])
    assert watcher.update(track)[0][0] == flights[-1][1]
