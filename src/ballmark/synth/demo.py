"""The short rally that `ballmark demo` analyses."""

from pathlib import Path

from ballmark.camera import Camera
from ballmark.formats.atomic import replacing
from ballmark.sports import TENNIS
from ballmark.synth.cameras import named_camera
from ballmark.synth.play import rallies
from ballmark.synth.render import Filming, render_frames
from ballmark.synth.truth import Truth
from ballmark.video.writer import encode_video

# This seed gives one unbroken point, which ends with a ball that is out.
_SEED, _SHOTS = 47, 6


def demo_rally() -> Truth:
    return rallies(TENNIS, _SHOTS, _SEED)


def demo_camera() -> Camera:
    return named_camera("stand")


def render_demo(path: Path) -> Truth:
    """Write the clip to `path` as H.264, and return what happens in it."""
    truth, filming = demo_rally(), Filming(noise=1.0)
    with replacing(path) as scratch:
        encode_video(scratch, render_frames(truth, demo_camera(), filming))
    return truth
