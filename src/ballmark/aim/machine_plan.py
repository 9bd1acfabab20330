"""Choosing the dial settings worth filming."""

from collections.abc import Collection

import numpy as np

from ballmark.aim.aims import check_position
from ballmark.aim.dials import TYPICAL_SCATTER, DialLaw, some_settings
from ballmark.aim.machine import FittedMachine
from ballmark.errors import InputError
from ballmark.formats.machine import Machine
from ballmark.sports import TENNIS, Sport

LONGEST_PLAN = 1000
_CANDIDATES, _MACHINES = 2000, 32
_CAUTION = 4
"""A power on the chance of landing: the settings that promise most are those that the law knows least."""


def plan_feeds(
    machine: Machine | FittedMachine,
    count: int = 60,
    sport: Sport = TENNIS,
    backwards: Collection[str] = (),
    seed: int = 0,
) -> np.ndarray:
    """Settings (count, dials), each the one that would teach most after those before it, and likely lands in view.

    An unfitted machine is taken to be typical, so some feeds will hit the net; `backwards` names the dials that give
    less speed, elevation or topspin as they are turned up. A fitted machine knows that, and its sport, already.
    """
    if not 1 <= count <= LONGEST_PLAN:
        raise InputError(f"A plan of {count} feeds is outside the limits. Ask for 1 to {LONGEST_PLAN}.")
    if isinstance(machine, FittedMachine):
        law, mean, covariance = machine.law, machine.coefficients, machine.covariance
    else:
        check_position(machine.position, sport)
        law = DialLaw(machine, sport)
        if not set(backwards) <= set(machine.dials):
            raise InputError(f"A dial named as running backwards is unknown. Choose from: {', '.join(machine.dials)}.")
        mean = np.array([-term.mean if set(term.degrees) & set(backwards) else term.mean for term in law.terms])
        covariance = np.diag([term.sd**2 for term in law.terms])
    rng = np.random.default_rng(seed)
    candidates = some_settings([dial.positions for dial in law.machine.dials.values()], _CANDIDATES, rng)
    basis, court = law.basis(candidates), law.sport.court

    # Half the uncertainty: the full prior holds machines that could hardly land a ball, which nobody sells.
    drawn = rng.multivariate_normal(mean, covariance / 4, _MACHINES, check_valid="ignore")
    x, y, _, clearance = law.outcomes(np.array([law.launches(basis, coefficients) for coefficients in drawn])).T
    in_view = (clearance > 0) & (np.abs(x) < 1.2 * court.doubles_half_width) & (np.abs(y) < 1.2 * court.half_length)
    chance = in_view.mean(axis=1) + 1e-3

    # What is to be made small is the fit's doubt about the landings of settings that a drill could use.
    _, design, by_scatter = law.linearise(basis, mean)
    wanted = np.einsum("n,nki,nkj->ij", chance, design[:, :2], design[:, :2], optimize=True)
    noise = (by_scatter * TYPICAL_SCATTER**2) @ by_scatter.mT + np.diag(law.measuring**2)
    chosen = []
    for _ in range(count):
        shared = design @ covariance
        gains = np.linalg.solve(noise + shared @ design.mT, shared)
        best = int(np.argmax(chance**_CAUTION * (gains * (shared @ wanted)).sum(axis=(1, 2))))
        covariance = covariance - shared[best].T @ gains[best]
        chance[best] *= 0.7  # a new setting also tests the form of the law
        chosen.append(best)
    # Sorted, so that the dials move little from one feed to the next.
    return candidates[chosen][np.lexsort(candidates[chosen].T[::-1])]
