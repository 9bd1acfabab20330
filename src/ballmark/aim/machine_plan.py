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

    # A landing with its flight time tells the launch's speed, elevation and azimuth, and something of its spin.
    noise = TYPICAL_SCATTER * (np.abs(mean[0]), 1, 1, 4)
    design = basis[:, None] * (law.quantities == np.arange(4)[:, None]) / noise[:, None]
    chosen = []
    for _ in range(count):
        shared = design @ covariance
        spread = np.eye(4) + shared @ design.mT
        best = int(np.argmax(chance**2 * np.linalg.slogdet(spread)[1]))
        covariance = covariance - shared[best].T @ np.linalg.solve(spread[best], shared[best])
        chance[best] *= 0.5  # a new setting also tests the form of the law
        chosen.append(best)
    # Sorted, so that the dials move little from one feed to the next.
    return candidates[chosen][np.lexsort(candidates[chosen].T[::-1])]
