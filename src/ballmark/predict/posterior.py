"""From a prior and a flight to the shapes that could explain it.

Parts of the prior that are alike share one guess, around which the pixels' cost is a quadratic. Every part is then
updated exactly, the guess moves to their mean, and so on until it rests. Hopeless guesses are dropped on the way.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ballmark.predict.likelihood import linearise
from ballmark.predict.mixture import SERVE, Mixture, condition, join
from ballmark.predict.shape import LOG_DRAG, LOG_TIME, SIDESPIN, SIZE, TOPSPIN, UNSEEN, heads_away, sport_constants
from ballmark.predict.sighting import Sighting
from ballmark.sports import Sport

# Sharp pixels make a narrow, curved valley along the line of sight, and long steps fall out of it. So the first
# rounds see the path blurred by this many ball radii. With each goes the log-weight behind the best that is hopeless.
_ROUNDS = ((8.0, 17.0), (2.5, 11.0), (0.7, 9.0), *[(0.0, 8.0)] * 6)
_AT_REST = 4.0
# However many frames there are, a tracker's idea of the ball's centre is off by a part of its radius.
_LEAST_BLUR = 0.2
_LOWEST, _HIGHEST = np.full(SIZE, -100.0), np.full(SIZE, 100.0)
_LOWEST[[TOPSPIN, SIDESPIN, LOG_DRAG, UNSEEN]] = -0.7, -0.7, -1.0, -0.1
_HIGHEST[[TOPSPIN, SIDESPIN, LOG_DRAG, UNSEEN]] = 0.7, 0.7, 0.7, 0.97
# When the hit was not seen, the share of the flight that went by first: probability, mean, standard deviation.
LATE_STARTS = ((0.63, 0.06, 0.05), (0.27, 0.3, 0.17), (0.1, 0.7, 0.14))
_INTO_NET = 0.04
# Errors that neighbours share show as misfit. It is believed past the first level, and refused past the second.
_MISFIT, _FIT_WORTH = (1.3, 25.0), 8.0
_SEEN_PARAMETERS = 7
# No real shot is this unlikely under the prior, in squared standard deviations.
_ABSURD = 120.0

Cue = Callable[[np.ndarray], np.ndarray]
"""Other measurements, given a shape: rows (m, 13) of slopes, then the miss, all in standard deviations."""


class Rules:
    """What the fit needs to know of a sport."""

    def __init__(self, sport: Sport) -> None:
        self.constants = sport_constants(sport)
        self.longest = 1.5 * sport.play.flight_time[1]
        # For each of `likelihood`'s limits, its blur and the chance that it does not apply.
        self.doubts = np.array([[0.004, 1e-9], [sport.ball.radius, _INTO_NET], [0.03, 1e-9]])


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that one flight says about its shape, whatever the prior. See `likelihood.Linearised`."""

    around: np.ndarray
    quadratic: np.ndarray
    limits: np.ndarray
    doubts: np.ndarray

    def weigh(self, prior: Mixture, log_weights: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> None:
        """Fill in each part's posterior, skipping those whose log-weight is -inf already."""
        seen = self.around, self.quadratic, self.limits, self.doubts
        condition(prior.log_heights, prior.means, prior.precisions, *seen, log_weights, means, covariances)

    def under(self, signs: np.ndarray) -> "Evidence":
        """For the shot's image under `shape.TURNED` or `shape.MIRRORED`."""
        longer = np.append(signs, 1.0)
        return Evidence(
            self.around * signs, self.quadratic * np.outer(longer, longer), self.limits * longer, self.doubts
        )


class Guess:
    """Some parts of a prior, the shape they share, and what the pixels make of each."""

    evidence: Evidence
    squares: np.ndarray

    def __init__(self, prior: Mixture, sighting: Sighting) -> None:
        self.prior, self.shape = prior, prior.centre.copy()
        self.shape[LOG_TIME] = max(self.shape[LOG_TIME], math.log(sighting.duration / (1 - self.shape[UNSEEN])))
        self.log_weights = np.zeros(len(prior))
        self.means, self.covariances = np.zeros(prior.means.shape), np.zeros(prior.covariances.shape)
        self.best, self.scatter, self.resting = 0.0, 0.0, False

    def improve(self, sighting: Sighting, rules: Rules, blur: float, cue: Cue | None) -> None:
        around = np.minimum(np.maximum(self.shape, _LOWEST), _HIGHEST)
        around[LOG_TIME] = min(max(around[LOG_TIME], math.log(0.7 * sighting.duration)), math.log(rules.longest))
        angle = max(blur, _LEAST_BLUR) * rules.constants[0] / sighting.range
        quadratic, self.scatter, limits, self.squares = linearise(rules.constants, sighting, around, angle)
        if cue is not None:
            rows = cue(around)
            quadratic += rows.T @ rows / (1 + blur * blur)
        self._weigh(Evidence(around, quadratic, limits, rules.doubts))
        if not blur:
            step = self.shape - around
            self.resting = bool(step @ quadratic[:SIZE, :SIZE] @ step < _AT_REST)

    def cost(self) -> float:
        return self.scatter - self.best if self.best > -math.inf else math.inf

    def is_sound(self, misfit: float) -> bool:
        """Whether this is a shot that could be played, along the points that were seen."""
        part = self.log_weights.argmax()
        offset = self.means[part] - self.prior.means[part]
        off_path = np.sort(self.squares)[len(self.squares) // 2]
        return max(misfit, off_path) < _MISFIT[1] and offset @ self.prior.precisions[part] @ offset < _ABSURD

    def misfit(self, sighting: Sighting) -> float:
        """The bins' mean squared miss, over what the noise accounts for."""
        step = np.append(self.shape - self.evidence.around, 1.0)
        freedom = max(2 * len(sighting.bin_times) - _SEEN_PARAMETERS, 0)
        return float(step @ self.evidence.quadratic @ step + _FIT_WORTH) / (freedom + _FIT_WORTH)

    def soften(self, factor: float) -> None:
        """Trust the pixels less: their variance is `factor` times what was thought."""
        self.scatter /= factor
        self._weigh(replace(self.evidence, quadratic=self.evidence.quadratic / factor))

    def _weigh(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.evidence.weigh(self.prior, self.log_weights, self.means, self.covariances)
        self.best = float(self.log_weights.max())
        if not math.isfinite(self.best + self.scatter):
            self.best = -math.inf
            return
        weights = np.exp(self.log_weights - self.best)
        self.shape = weights @ self.means / weights.sum()


def started_late(prior: Mixture) -> Mixture:
    """The prior for flights whose hit was not seen."""
    versions = []
    for share, mean, deviation in LATE_STARTS:
        means, covariances = prior.means.copy(), prior.covariances.copy()
        means[:, UNSEEN] += mean
        covariances[:, UNSEEN, UNSEEN] += deviation**2
        versions.append(replace(prior, weights=prior.weights * share, means=means, covariances=covariances))
    return join(versions)


def families(prior: Mixture) -> list[Mixture]:
    """The parts that can share a guess: by the end played from; serves apart, and flights seen only at their end."""
    labels = 3 * heads_away(prior.means) + np.where(prior.means[:, UNSEEN] > 0.5, 2, prior.strokes == SERVE)
    return [prior[labels == label] for label in np.unique(labels)]


def fit(priors: list[Mixture], sighting: Sighting, rules: Rules, cue: Cue | None = None) -> list[Guess]:
    """The guesses that survive, best first; none if no flight of a ball explains the points."""
    guesses = [] if sighting.scattered else [Guess(prior, sighting) for prior in priors]
    for blur, hopeless in _ROUNDS:
        moving = [guess for guess in guesses if not guess.resting]
        if not moving:
            break
        for guess in moving:
            guess.improve(sighting, rules, blur, cue)
            guess.log_weights[guess.log_weights < guess.best - hopeless] = -np.inf
        leader = max(guess.best for guess in guesses)
        guesses = [guess for guess in guesses if guess.best > leader - hopeless]
    if not guesses:
        return []
    misfit = min(guesses, key=Guess.cost).misfit(sighting)
    if misfit > _MISFIT[0]:
        for guess in guesses:
            guess.soften(misfit)
    guesses.sort(key=Guess.cost)
    return [guess for guess in guesses if guess.best > -math.inf] if guesses[0].is_sound(misfit) else []


def pool(guesses: list[Guess]) -> Mixture:
    """The posterior: every part that still matters, with weights that sum to one."""
    top = guesses[0].best - guesses[0].scatter
    parts = []
    for guess in guesses:
        weights, prior = np.exp(guess.log_weights - (guess.scatter + top)), guess.prior
        parts.append(Mixture(weights, guess.means, guess.covariances, prior.strokes, prior.slack)[weights > 1e-5])
    return join(parts).weighing(1.0)
