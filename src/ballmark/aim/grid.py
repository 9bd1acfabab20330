"""The compression paper's baseline, for landings: a stored grid of trajectories, searched by halving."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from ballmark.ball import Ball
from ballmark.errors import InputError
from ballmark.physics import flight

DENSITY_LIMITS = (16, 16_000)
"""Elevations in a grid. At the limit a landing grid takes 53 MB, and the paper's, of whole trajectories, 650 MB."""
_SPEEDS, _SPINS = 33, 25


def check_density(density: int) -> None:
    low, high = DENSITY_LIMITS
    if not low <= density <= high:
        raise InputError(f"A grid density of {density} is outside the limits. Choose one from {low} to {high}.")


def carry(ball: Ball, height: float, speed: np.ndarray, topspin: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    """How far along the ground each launch lands. The arrays broadcast."""
    return flight.land(ball, flight.launch((0.0, 0.0, height), speed, elevation, 0.0, topspin), 60.0)[1][..., 0]


@dataclass(frozen=True, eq=False)
class LandingGrid:
    """Only where each trajectory lands is kept, since only landings are asked for."""

    limits: np.ndarray
    """(3, 2) the first and last speed, topspin and elevation; each axis is evenly spaced."""
    distance: np.ndarray
    """(speeds, topspins, elevations) float32, held at its maximum past the elevation of the longest shot."""

    def __post_init__(self) -> None:
        if self.limits.shape != (3, 2) or self.distance.ndim != 3 or min(self.distance.shape) < 2:
            raise ValueError("the grid is malformed")

    @classmethod
    def simulate(cls, ball: Ball, height: float, limits: np.ndarray, density: int) -> "LandingGrid":
        check_density(density)
        speeds, spins, elevations = (
            np.linspace(low, high, count if high > low else 2)
            for (low, high), count in zip(limits, (_SPEEDS, _SPINS, density), strict=True)
        )
        distance = np.array([carry(ball, height, speed, spins[:, None], elevations) for speed in speeds], np.float32)
        return cls(limits, np.maximum.accumulate(distance, axis=2))

    def elevation(self, distance: np.ndarray, speed: np.ndarray, topspin: np.ndarray) -> np.ndarray:
        sides = []
        for values, (low, high), count in zip((speed, topspin), self.limits, self.distance.shape, strict=False):
            place = np.clip((values - low) / max(high - low, 1e-12), 0, 1) * (count - 1)
            index = np.minimum(place.astype(int), count - 2)
            sides.append(((index, index + 1 - place), (index + 1, place - index)))
        corners = [(i, j, a * b) for (i, a), (j, b) in product(*sides)]

        def landing(k: np.ndarray) -> np.ndarray:
            return np.sum([share * self.distance[i, j, k] for i, j, share in corners], axis=0)

        last = self.distance.shape[2] - 1
        below, above = np.zeros(len(distance), int), np.full(len(distance), last)
        distance = np.minimum(distance, landing(above))
        for _ in range(math.ceil(math.log2(last))):
            middle = (below + above) // 2
            is_long = (landing(middle) >= distance) & (middle > below)
            below, above = np.where(is_long, below, middle), np.where(is_long, middle, above)
        short, long = landing(below), landing(above)
        place = below + np.clip((distance - short) / np.maximum(long - short, 1e-9), 0, 1)
        return self.limits[2, 0] + place / last * (self.limits[2, 1] - self.limits[2, 0])
