"""From a prior and a flight to the shapes that could explain it.

Parts of the prior that are alike share one guess, around which the pixels' cost is a quadratic. Every part is then
updated exactly, the guess moves to their mean, and so on until it rests. Hopeless guesses are dropped on the way.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from ballmark.predict.likelihood import linearise
from ballmark.predict.mixture import STROKES, Mixture, condition
from ballmark.predict.shape import HIT_Y, LAND_Y, LOG_DRAG, LOG_TIME, SIDESPIN, SIZE, TOPSPIN, UNSEEN
from ballmark.predict.sighting import Sighting

BLURS = (8, 2.5, 0.7, 0, 0, 0, 0, 0)
MOVE = 2.0
HOPE = (25, 14, 12)
# In log-weight behind the best.
_HOPELESS_GUESS, _HOPELESS_PART = 14.0, 12.0
_LOWEST, _HIGHEST = np.full(SIZE, -np.inf), np.full(SIZE, np.inf)
_LOWEST[[TOPSPIN, SIDESPIN, LOG_DRAG, UNSEEN]] = -0.7, -0.7, -1.0, -0.1
_HIGHEST[[TOPSPIN, SIDESPIN, LOG_DRAG, UNSEEN]] = 0.7, 0.7, 0.7, 0.9


@dataclass(frozen=True, eq=False)
class Setting:
    """What the fit needs to know of a sport."""

    constants: np.ndarray
    """From `shape.sport_constants`."""
    doubts: np.ndarray
    """(3, 2) as for `mixture.condition`, in the order of `likelihood`'s limits."""
    longest: float
    """Seconds of flight."""


@dataclass(eq=False)
class Guess:
    """Some parts of a prior, the shape they share, and what the pixels make of each."""

    prior: Mixture
    shape: np.ndarray
    log_weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    quadratic: np.ndarray = field(init=False)
    limits: np.ndarray = field(init=False)
    misses: np.ndarray = field(init=False)
    around: np.ndarray = field(init=False)
    """The shape at which `quadratic` and `limits` were taken."""
    scatter: float = 0.0
    """The cost within bins."""
    best: float = 0.0
    move: float = math.inf
    """The last step's squared length, in standard deviations of the pixels."""

    @classmethod
    def of(cls, prior: Mixture, shape: np.ndarray) -> "Guess":
        return cls(prior, shape, np.zeros(len(prior)), np.zeros_like(prior.means), np.zeros_like(prior.covariances))

    def look(self, sighting: Sighting, setting: Setting, blur: float, cues: np.ndarray | None) -> None:
        """Take the quadratic at `shape`. `cues` (13, 13) is one more, around the zero shape."""
        shape = np.minimum(np.maximum(self.shape, _LOWEST), _HIGHEST)
        shortest = sighting.duration / (1 - shape[UNSEEN]) * (1.0 if self.move == math.inf else 0.7)
        shape[LOG_TIME] = max(min(shape[LOG_TIME], math.log(setting.longest)), math.log(shortest))
        self.around, self.quadratic = shape, np.zeros((SIZE + 1, SIZE + 1))
        self.limits, self.misses = np.zeros((3, SIZE + 1)), np.empty((len(sighting.points), 3))
        seen = sighting.view, sighting.points, sighting.bins, sighting.bin_times
        self.scatter = linearise(setting.constants, *seen, blur, shape, self.quadratic, self.limits, self.misses)
        if cues is not None:
            shift = np.eye(SIZE + 1)
            shift[:SIZE, SIZE] = shape
            self.quadratic += shift.T @ cues @ shift

    def update(self, setting: Setting) -> None:
        prior, results = self.prior, (self.log_weights, self.means, self.covariances)
        seen = self.around, self.quadratic, self.limits, setting.doubts
        condition(prior.log_heights, prior.means, prior.precisions, *seen, *results)
        self.best = float(self.log_weights.max())
        if not math.isfinite(self.best + self.scatter):
            self.best, self.move = -math.inf, 0.0
            return
        weights = np.exp(self.log_weights - self.best)
        self.shape = weights @ self.means / weights.sum()
        step = self.shape - self.around
        self.move = float(step @ self.quadratic[:SIZE, :SIZE] @ step)


def families(prior: Mixture) -> list[Mixture]:
    """The parts that can share a guess: by the end they are played from, and serves apart from the rest."""
    towards = prior.means[:, LAND_Y] > prior.means[:, HIT_Y]
    labels = 2 * towards + (prior.strokes == STROKES.index("serve"))
    return [prior[labels == label] for label in np.unique(labels)]


def fit(priors: list[Mixture], sighting: Sighting, setting: Setting, cues: np.ndarray | None = None) -> list[Guess]:
    """The guesses that survive, best first; none if nothing could be computed."""
    guesses = [Guess.of(prior, prior.weights @ prior.means / prior.weights.sum()) for prior in priors]
    reach = math.sqrt(sighting.view[9:12] @ sighting.view[9:12])
    for turn, blur in enumerate(BLURS):
        moving = [guess for guess in guesses if blur or guess.move > MOVE]
        if not moving:
            break
        for guess in moving:
            guess.look(sighting, setting, math.hypot(blur * setting.constants[0] / reach, sighting.drift), cues)
            guess.update(setting)
            if blur:
                guess.move = 1e9
            if turn:
                guess.log_weights[guess.log_weights < guess.best - _HOPELESS_PART] = -np.inf
        leader = max(guess.best for guess in guesses)
        guesses = [guess for guess in guesses if guess.best > leader - HOPE[min(turn, len(HOPE) - 1)]]
        if not guesses:
            break
    return sorted(guesses, key=lambda guess: guess.scatter - guess.best)


def pool(guesses: list[Guess]) -> Mixture:
    """The posterior: every part that still matters, with weights that sum to one."""
    top = max(guess.best - guess.scatter for guess in guesses)
    weights = np.exp(np.concatenate([guess.log_weights - (guess.scatter + top) for guess in guesses]))
    kept = weights > 1e-5
    means = np.concatenate([guess.means for guess in guesses])[kept]
    covariances = np.concatenate([guess.covariances for guess in guesses])[kept]
    strokes = np.concatenate([guess.prior.strokes for guess in guesses])[kept]
    return Mixture(weights[kept] / weights.sum(), means, covariances, strokes)
