"""Learning what a machine's dials do, and how its balls scatter, from filmed feeds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ballmark.aim.aims import check_position
from ballmark.aim.dials import TYPICAL_SCATTER, DialLaw
from ballmark.aim.evidence import Posterior, Regression
from ballmark.aim.machine import FittedMachine
from ballmark.errors import InputError
from ballmark.formats.machine import Machine, MachineFit
from ballmark.formats.machine_feeds import Feeds
from ballmark.sports import TENNIS, Sport

_SOURCES = 8
"""Of noise: the machine's four scatters, and the errors in measuring the four outcomes."""
_WRONG = 30.0
"""The surprise at which a row is left out. One sound feed in 200,000 gets there."""
_REVERSED = 2.0
"""Minus the logarithm of the odds that a dial gives less as it is turned up."""
_WILDEST_SCATTER = np.array([0.08, math.radians(4), math.radians(4)])
_MORE = "`ballmark machine plan` lists settings to film."


@dataclass(frozen=True, eq=False)
class _Guess:
    prior: np.ndarray
    coefficients: np.ndarray
    scales: np.ndarray
    weights: np.ndarray


class _Problem:
    def __init__(self, law: DialLaw, settings: np.ndarray, outcomes: np.ndarray, landing_sd: np.ndarray) -> None:
        self.law, self.basis, self.observed = law, law.basis(settings), outcomes.copy()
        across = outcomes[:, 1] * law.machine.position[1] < 0
        self.observed[~across, 3] = np.nan
        self.known_variance = np.pad(np.nan_to_num(landing_sd) ** 2, ((0, 0), (0, 2))) + (law.measuring / 10) ** 2
        self.sd = np.array([term.sd for term in law.terms])
        names = sorted({term.group for term in law.terms} - {""})
        self.groups = np.array([[term.group == name for term in law.terms] for name in names], float)
        self.spread = np.concatenate([np.full(_SOURCES, 0.8), np.full(len(names), 1.2)])
        self.went_over = np.isnan(outcomes[:, 3]) & across

    def residuals(self, predicted: np.ndarray) -> np.ndarray:
        """(n, 4), NaN where there is nothing to compare."""
        residuals = self.observed - predicted
        # Even with no clearance measured, a ball that landed across the net cannot have gone through it.
        through = self.went_over & (predicted[:, 3] < 0)
        residuals[through, 3] = -predicted[through, 3]
        return residuals

    def regression(self, guess: _Guess) -> Regression:
        predicted, design, by_scatter = self.law.linearise(self.basis, guess.coefficients)
        residuals = self.residuals(predicted)
        seen = np.isfinite(residuals)[..., None]
        design = design * seen
        values = np.nan_to_num(residuals) + design @ (guess.coefficients - guess.prior)
        measuring = np.broadcast_to(np.diag(self.law.measuring), by_scatter.shape)
        sources = np.concatenate([by_scatter * TYPICAL_SCATTER, measuring], axis=2) * seen
        return Regression(design, values, sources, self.known_variance, self.sd, self.groups, guess.weights)

    def step(self, guess: _Guess, regression: Regression) -> tuple[_Guess, Posterior]:
        """One Gauss-Newton step, halved until it helps."""
        posterior = regression.solve(guess.scales)
        sd = self.sd * np.exp(guess.scales[_SOURCES:] @ self.groups)

        def misfit(coefficients: np.ndarray) -> float:
            residuals = self.residuals(self.law.outcomes(self.law.launches(self.basis, coefficients)))
            whitened = (posterior.whiten @ np.nan_to_num(residuals)[..., None])[..., 0]
            return guess.weights @ (whitened**2).sum(axis=1) + (((coefficients - guess.prior) / sd) ** 2).sum()

        before, move = misfit(guess.coefficients), guess.prior + posterior.mean - guess.coefficients
        for share in 0.5 ** np.arange(6):
            if misfit(guess.coefficients + share * move) < before:
                return replace(guess, coefficients=guess.coefficients + share * move), posterior
        return guess, posterior

    def starts(self) -> Iterator[tuple[_Guess, float]]:
        """A typical machine with its dials running each way, and the cost of believing that."""
        # The direction dial needs no help: landings are nearly linear in it.
        slopes = [i for i, term in enumerate(self.law.terms) if term.mean and term.degrees]
        either = [i for i in slopes if self.law.terms[i].quantity != "azimuth"]
        for signs in product((1, -1), repeat=len(either)):
            prior = np.array([0.0 if term.quantity == "azimuth" else term.mean for term in self.law.terms])
            prior[either] *= signs
            scales = np.zeros(len(self.spread))
            yield _Guess(prior, prior, scales, np.ones(len(self.basis))), _REVERSED * signs.count(-1)

    def settle(self, guess: _Guess, rounds: int, learn: bool) -> tuple[_Guess, Posterior, float]:
        """Iterate with Student's t weights, which let wrong rows fade. Also gives the cost, for comparing guesses."""
        for turn in range(rounds):
            regression = self.regression(guess)
            if learn:
                guess = replace(guess, scales=regression.best_scales(guess.scales, self.spread))
            guess, posterior = self.step(guess, regression)
            # While far from the answer every row is surprising, and none more to blame than the rest.
            surprise = posterior.surprise / (1 if learn else max(np.median(posterior.surprise) / 3, 1))
            if turn < rounds - 1:
                guess = replace(guess, weights=np.minimum(10 / (6 + surprise), 1))
        doubted = 5 * (guess.weights - 1 - np.log(guess.weights)).sum()
        return guess, posterior, posterior.cost + doubted + ((guess.scales / self.spread) ** 2).sum() / 2


def _check(machine: Machine, settings: np.ndarray, outcomes: np.ndarray) -> None:
    needed = 4 + 3 * len(machine.dials)
    if len(settings) < needed:
        raise InputError(
            f"Too few feeds: {len(settings)} with a landing. Film at least {needed}, and 60 for a good fit. {_MORE}"
        )
    for values, (name, dial) in zip(settings.T, machine.dials.items(), strict=True):
        if np.ptp(values) == 0:
            raise InputError(
                f"The {name} dial never varied: it is {values[0]:g} in every feed that landed. Film feeds across its "
                f"range, {dial.min:g} to {dial.max:g}, or remove it from the machine's file and leave it there. {_MORE}"
            )
    if (outcomes[:, 1] * machine.position[1] > 0).mean() > 0.75:
        raise InputError(
            f"Nearly all feeds land on the machine's own half, as it stands at y = {machine.position[1]:g}. "
            "If they crossed the net, change the signs of x and y in its position."
        )


def _gaps(machine: Machine, settings: np.ndarray) -> Iterator[str]:
    for values, (name, dial) in zip(settings.T, machine.dials.items(), strict=True):
        if np.ptp(values) < 0.6 * (dial.max - dial.min):
            yield f"Feeds landed only with {name} from {values.min():g} to {values.max():g}. Film more to use the rest."
    if settings.shape[1] > 1:
        names, together = list(machine.dials), np.triu(np.abs(np.corrcoef(settings.T)), 1)
        for i, j in np.argwhere(together > 0.97):
            yield f"The {names[i]} and {names[j]} dials always moved together. Film feeds that change one at a time."


def fit_machine(machine: Machine, feeds: Feeds, sport: Sport = TENNIS) -> FittedMachine:
    """Rows that the others contradict are left out, and named in the result's notes."""
    check_position(machine.position, sport)
    rows = np.flatnonzero(np.isfinite(feeds.outcomes[:, :2]).all(axis=1))
    settings, outcomes = feeds.settings[rows], np.clip(feeds.outcomes[rows], -1e4, 1e4)
    _check(machine, settings, outcomes)
    landing_sd = np.zeros((len(rows), 2)) if feeds.landing_sd is None else feeds.landing_sd[rows]
    law = DialLaw(machine, sport)
    problem = _Problem(law, settings, outcomes, landing_sd)

    tried = [(*problem.settle(start, 10, learn=False), odds) for start, odds in problem.starts()]
    finalists = sorted(tried, key=lambda entry: entry[2] + entry[3])[:2]
    tried = [(*problem.settle(guess, 4, learn=True), odds) for guess, _, _, odds in finalists]
    guess, posterior, _, _ = min(tried, key=lambda entry: entry[2] + entry[3])
    for turn in range(30):
        guess = replace(guess, weights=(posterior.surprise < _WRONG).astype(float))
        regression = problem.regression(guess)
        if turn < 3:
            guess = replace(guess, scales=regression.best_scales(guess.scales, problem.spread))
        guess, posterior = problem.step(guess, regression)
        # The posterior is that of the linearised problem. It vouches for the guess only if the two agree.
        gap = guess.prior + posterior.mean - guess.coefficients
        unsettled = gap @ np.linalg.solve(posterior.covariance, gap)
        if turn >= 3 and unsettled < 0.1:
            break

    kept, noise = guess.weights > 0, np.exp(guess.scales[:_SOURCES])
    scatter = TYPICAL_SCATTER * noise[:4]
    if not unsettled < 25 or kept.mean() < 0.7 or (scatter[:3] > _WILDEST_SCATTER).any() or (noise[4:] > 15).any():
        raise InputError(
            "No machine explains these feeds. Check that each row's dials belong with its landing (one missed ball "
            "shifts all that follow), that lengths are in metres and times in seconds, the sport, and the position."
        )
    _check(machine, settings[kept], outcomes[kept])
    notes = [*feeds.notes, *_gaps(machine, settings[kept])]
    if not kept.all():
        notes.append(f"Left out, as the others contradict them: feeds {', '.join(map(str, rows[~kept] + 1))}.")
    if np.isnan(outcomes[kept, 2:]).all():
        notes.append("With no flight_time or net_clearance the arcs are uncertain, so aims keep well above the net.")
    terms = {term.name: value for term, value in zip(law.terms, guess.coefficients.tolist(), strict=True)}
    return FittedMachine(
        MachineFit(
            sport=sport.name,
            machine=machine,
            terms=terms,
            covariance=posterior.covariance.tolist(),
            scatter=tuple(scatter),
            feeds=int(kept.sum()),
            notes=tuple(notes),
        )
    )
