"""Training the ball detector in two rounds: on labelled frames, then on all footage as the first round labels it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch

from ballmark.detect.judge import KIND, Networks
from ballmark.detect.motion import MotionDetector
from ballmark.detect.patches import CLOSE_LOOK, GLANCE
from ballmark.errors import InputError
from ballmark.formats.tables import read_table
from ballmark.records import Frame
from ballmark.sports import TENNIS
from ballmark.synth.cameras import random_camera
from ballmark.synth.play import rallies
from ballmark.synth.render import Filming, render_frames
from ballmark.synth.scenery import SURFACES, Venue
from ballmark.track.link import Linker
from ballmark.train.ball_examples import Collector
from ballmark.train.ball_networks import export, fit, new_gate, new_judge
from ballmark.train.ball_paste import Mark
from ballmark.train.ball_scenes import Marked, restage
from ballmark.video.file import read_frames
from ballmark.weights import Weights

_VIDEOS = {".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm"}
_STRETCH = 32
_LONGEST_SIDE = 1920
_NOWHERE = -1e4
"""The position of a ball that is known not to be in the picture."""


@dataclass(frozen=True)
class Round:
    scenes: int
    """Made-up recordings from each clip; the stills and the simulated play each count as two clips."""
    gate_steps: int
    judge_steps: int


ROUNDS = (Round(6, 800, 700), Round(18, 8000, 7000))


def train_detector(
    data: Path,
    leave_out: Sequence[str] = (),
    seed: int = 0,
    rounds: Sequence[Round] = ROUNDS,
    report: Callable[[str], None] = lambda message: None,
) -> Weights:
    """Learn from the videos under `data`/clips whose names hold none of `leave_out`, and from `data`/ball_stills."""
    clips = _find_clips(data, leave_out)
    stills = sorted((data / "ball_stills" / "images").glob("*.jpg"))
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    gate, judge = new_gate(), new_judge()
    weights = None
    for number, plan in enumerate(rounds, 1):
        collector = Collector(rng, Networks(weights) if weights else None)
        for clip in clips:
            if weights or _labels_of(clip).exists():
                report(f"Round {number}: {clip.name}")
                balls = _ball_positions(clip, weights)
                collector.watch(_with_scenes(read_frames(clip), balls, plan.scenes, collector, rng))
        for _ in range(plan.scenes // 2):
            collector.watch(_with_scenes(*_simulated(rng), 4, collector, rng))
        for index in rng.permutation(len(stills))[: 2 * plan.scenes]:
            collector.watch(_still_scene(stills[index], rng))
        if not sum(len(batch) for batch in collector.judge.targets):
            raise InputError(f"The clips in {data} gave no examples. Give clips over a second long, with a ball.")
        report(f"Round {number}: fitting to {sum(len(batch) for batch in collector.judge.targets)} patches")
        fit(gate, collector.gate, plan.gate_steps, rng)
        fit(judge, collector.judge, plan.judge_steps, rng)
        settings = {"clips": [clip.name for clip in clips], "stills": len(stills), "seed": seed}
        weights = Weights(KIND, settings, {"gate": export(gate, GLANCE), "judge": export(judge, CLOSE_LOOK)})
    assert weights is not None
    return weights


def _labels_of(clip: Path) -> Path:
    return clip.with_suffix(".track.csv")


def _find_clips(data: Path, leave_out: Sequence[str]) -> list[Path]:
    videos = sorted(path for path in (data / "clips").rglob("*") if path.suffix.lower() in _VIDEOS)
    for text in leave_out:
        if not any(text in video.name for video in videos):
            raise InputError(f"No video under {data / 'clips'} has {text!r} in its name. Check --leave-out.")
    clips = [video for video in videos if not any(text in video.name for text in leave_out)]
    if not any(_labels_of(clip).exists() for clip in clips):
        raise InputError(f"No labelled video is left under {data / 'clips'}. Put NAME.track.csv beside a NAME.mp4.")
    return clips


def _ball_positions(clip: Path, weights: Weights | None) -> np.ndarray:
    """(frames, 2): the labels, and elsewhere the track that `weights` give; NaN where neither has the ball."""
    if weights is None:
        balls = np.full((sum(1 for _ in read_frames(clip)), 2), np.nan)
    else:
        detector, linker = MotionDetector(TENNIS, weights), Linker(next(read_frames(clip)).image_size)
        for frame in read_frames(clip):
            linker.push(*detector.push(frame, None))
        balls = linker.finish().uv
    if _labels_of(clip).exists():
        table = read_table(_labels_of(clip), ("frame", "u", "v"))
        frames = table.filled("frame")
        table.refuse((frames < 0) | (frames >= len(balls)), "frame", f"is not a frame of {clip.name}. Correct it")
        balls[frames.astype(int)] = table.pairs("u", "v")
    return balls


def _with_scenes(
    frames: Iterable[Frame], balls: np.ndarray, scenes: int, collector: Collector, rng: np.random.Generator
) -> Iterator[Marked]:
    """The clip as it is. On the way, so that it is decoded once, stretches of it are restaged for `collector`."""
    known = np.isfinite(balls).all(axis=1)
    # Background can be told only where the real ball is accounted for.
    worth = known[: len(known) // _STRETCH * _STRETCH].reshape(-1, _STRETCH).mean(axis=1)
    wanted = np.append(rng.multinomial(scenes, worth / worth.sum()) if worth.any() else worth.astype(int), 0)
    stretch: list[Frame] = []
    for frame in frames:
        yield frame, [Mark(*balls[frame.index])] if known[frame.index] else [], True
        stretch.append(frame)
        if len(stretch) == _STRETCH:
            if count := wanted[frame.index // _STRETCH]:
                scale = min(1, _LONGEST_SIDE / max(frame.image_size))
                pictures = [_stacked(each, scale) for each in stretch]
                inside = (balls[stretch[0].index : frame.index + 1] + 0.5) * scale - 0.5
                fps = (_STRETCH - 1) / (frame.t - stretch[0].t)
                for _ in range(count):
                    collector.watch(restage(rng, pictures, inside, fps))
            stretch = []


def _simulated(rng: np.random.Generator) -> tuple[Iterator[Frame], np.ndarray]:
    """The start of a rendered point, for views from the side, a corner and low down, which the clips lack."""
    seed, count = int(rng.integers(1 << 31)), 2 * _STRETCH
    truth, camera = rallies(TENNIS, 4, seed), random_camera(seed)
    filming = Filming(fps=30, venue=Venue(str(rng.choice(list(SURFACES)))), stray_balls=0, seed=seed)
    balls = camera.project(truth.position(truth.frame_times(filming.fps)[:count]))
    return islice(render_frames(truth, camera, filming), count), np.nan_to_num(balls, nan=_NOWHERE)


def _stacked(frame: Frame, scale: float = 1.0) -> np.ndarray:
    size = [round(side * scale) for side in frame.image_size]
    return cv2.merge([cv2.resize(plane, size) for plane in (frame.luma, frame.cb, frame.cr)])


def _still_scene(image: Path, rng: np.random.Generator) -> Iterator[Marked]:
    """A still's own ball does not move, so it is background, like a ball left on the court."""
    picture = _stacked(next(read_frames(image)))
    return restage(rng, [picture] * _STRETCH, np.full((_STRETCH, 2), _NOWHERE), rng.choice([25, 30, 60]))
