"""What each camera position, frame rate and picture size gives, on simulated play, through `ballmark.analyze`.

python -m benchmarks.filming            simulated tracks and a known camera
python -m benchmarks.filming --video    rendered clips: the court and the ball must be found too
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import ballmark
from ballmark.camera import Camera
from ballmark.formats.tracks import write_track
from ballmark.records import Analysis
from ballmark.sports import TENNIS
from ballmark.synth.cameras import framing
from ballmark.synth.observe import observe_track
from ballmark.synth.play import rallies
from ballmark.synth.render import Filming, render_frames
from ballmark.synth.truth import Truth
from ballmark.video.writer import encode_video
from benchmarks.clips import landed, pair_up

SEED = 11
BASELINE = TENNIS.court.half_length


@dataclass(frozen=True)
class Setup:
    name: str
    height: float = 3.0
    behind: float = 6.4
    """Metres behind the near baseline."""
    aside: float = 0.0
    """Metres from the centre line."""
    fps: float = 60.0
    image_size: tuple[int, int] = (1920, 1080)

    @property
    def camera(self) -> Camera:
        return framing((-self.aside, -BASELINE - self.behind, self.height), TENNIS, self.image_size, barrel=0.03)

    @property
    def label(self) -> str:
        """The name, and the angle from the picture's left edge to its right."""
        width, height = self.image_size
        left, right = self.camera.ray([[0, height / 2], [width - 1, height / 2]])
        return f"{self.name} ({np.degrees(np.arccos(left @ right)):.0f}°)"


FENCE = Setup("Back fence, 3 m up")
CORNER = Setup("Corner, 5 m up", height=5, aside=8)
PLACES = [
    Setup("Tripod at the back fence, 1.5 m up", height=1.5),
    FENCE,
    Setup("Back fence, 5 m up", height=5),
    Setup("3.5 m behind the baseline, 3 m up", behind=3.5),
    Setup("Corner, 3 m up", aside=8),
    CORNER,
    Setup("Side, 17 m from the centre, 5 m up", height=5, behind=2 - BASELINE, aside=17),
    Setup("Broadcast, 24 m behind, 10 m up", height=10, behind=24),
]
SETTINGS = [
    Setup("Back fence, 30 fps", fps=30),
    Setup("Back fence, 120 fps", fps=120),
    Setup("Back fence, 720p", image_size=(1280, 720)),
    Setup("Back fence, 4K", image_size=(3840, 2160)),
]


def analyse(setup: Setup, truth: Truth, video: bool) -> Analysis:
    with tempfile.TemporaryDirectory() as folder:
        if video:
            path = Path(folder, "clip.mp4")
            encode_video(path, render_frames(truth, setup.camera, Filming(setup.fps, noise=1.0)))
            return ballmark.analyze(path)
        path = Path(folder, "track.csv")
        write_track(path, observe_track(truth, setup.camera, setup.fps))
        return ballmark.analyze(path, camera=setup.camera)


def measure(setup: Setup, shots: int, video: bool = False) -> dict[str, float]:
    """Shares from 0 to 1, and median errors in metres and as a share of the speed."""
    truth = rallies(TENNIS, shots, SEED)
    true, ours = [shot for shot in truth.shots if shot.landed], landed(analyse(setup, truth, video))
    times = (np.array([shot.t_bounce for shot in listed]) for listed in (ours, true))
    pairs = [(ours[i], true[j]) for i, j in pair_up(*times)]
    errors = np.array([np.linalg.norm(shot.landing.xy - real.landing.xy) for shot, real in pairs])
    far = np.array([real.y > 0 for _, real in pairs], bool)
    ahead = [
        np.linalg.norm(shot.prediction.xy - real.landing.xy) if shot.prediction else np.nan for shot, real in pairs
    ]
    return {
        "found": len(pairs) / len(true),
        "real": len(pairs) / max(len(ours), 1),
        "near": np.median(errors[~far]),
        "far": np.median(errors[far]),
        "p90": np.percentile(errors, 90) if pairs else np.nan,
        "close": np.mean([shot.call == "close" for shot, _ in pairs]),
        "wrong": np.mean([shot.call not in ("close", real.call) for shot, real in pairs]),
        "predicted": np.median(np.nan_to_num(ahead, nan=np.inf)),
        "speed": np.nanmedian([abs(shot.speed / real.speed - 1) for shot, real in pairs]),
    }


def scores(data: Path) -> dict[str, float]:
    """For the gate. Needs no data."""
    measured = {"fence": measure(FENCE, 60), "corner": measure(CORNER, 60)}
    return {
        f"{view}.{name}": float(figures[name])
        for view, figures in measured.items()
        for name in ("found", "real", "near", "far")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--video", action="store_true")
    parser.add_argument("--shots", type=int, help="150 for tracks, 10 for video")
    parser.add_argument("--only", default="", help="part of a row's name")
    options = parser.parse_args()
    shots = options.shots or (10 if options.video else 150)
    print(f"SIMULATED: {shots} shots a row, from {'rendered video' if options.video else 'tracks'}.\n")
    print("| Camera | Found | Real | Near half | Far half | 90th pct. | Close | Wrong | 0.3 s ahead | Speed |")
    print("|---" * 10 + "|")
    for setup in PLACES + ([] if options.video else SETTINGS):
        if options.only not in setup.name:
            continue
        try:
            figures = measure(setup, shots, options.video)
        except ballmark.CourtNotFoundError:
            print(f"| {setup.label} | no court found |", flush=True)
            continue
        lengths = ("near", "far", "p90", "predicted")
        cells = (f"{100 * value:.1f} cm" if name in lengths else f"{value:.1%}" for name, value in figures.items())
        print(f"| {setup.label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
