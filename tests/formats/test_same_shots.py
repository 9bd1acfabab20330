"""One track, written as each tool writes it, gives the same shots."""

import numpy as np
import pytest

import ballmark
from ballmark.formats.tracks import write_track
from ballmark.records import Track
from ballmark.sports import TENNIS
from ballmark.synth.cameras import named_camera
from ballmark.synth.observe import observe_track
from ballmark.synth.play import rallies
from tests.formats.foreign import FPS, WRITERS

CAMERA = named_camera("stand")


def shots_in(path):
    shots = ballmark.analyze(path, camera=CAMERA, fps=FPS).shots
    calls = [(shot.stroke, shot.call) for shot in shots]
    return calls, [(shot.t_hit, shot.t_bounce, *shot.landing.xy, *shot.prediction.xy) for shot in shots]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    truth = rallies(TENNIS, 3, seed=47)
    track, path = observe_track(truth, CAMERA, FPS), tmp_path_factory.mktemp("own") / "track.csv"
    write_track(path, track)
    calls, figures = shots_in(path)
    assert [figure[1] for figure in figures] == pytest.approx([shot.t_bounce for shot in truth.shots], abs=0.05)
    return Track(track.frame, track.t, track.uv.round(3)), calls, figures


@pytest.mark.parametrize("write", WRITERS)
def test_same_shots(tmp_path, original, write):
    track, calls, figures = original
    read_calls, read_figures = shots_in(write(tmp_path, track))
    assert read_calls == calls
    np.testing.assert_allclose(read_figures, figures, atol=1e-3)
