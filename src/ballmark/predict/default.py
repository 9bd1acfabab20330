"""The default predictor: flight physics under a learned prior."""

import math
from dataclasses import replace

import numpy as np

from ballmark.camera import Camera
from ballmark.predict.mixture import STROKES, Mixture, join
from ballmark.predict.posterior import Setting, families, fit, pool
from ballmark.predict.shape import HIT_X, LANDING, LOG_TIME, UNSEEN, sport_constants
from ballmark.predict.sighting import sight
from ballmark.records import Flight, Landing
from ballmark.sports import Sport

FEWEST_POINTS = 8


def make_setting(sport: Sport) -> Setting:
    doubts = np.array([[0.004, 1e-9], [sport.ball.radius, 0.04], [0.03, 1e-9]])
    return Setting(sport_constants(sport), doubts, 2 * sport.play.flight_time[1])


def late(prior):
    out = []
    for w, m, s in ((0.65, 0.06, 0.05), (0.35, 0.3, 0.17)):
        means, cov = prior.means.copy(), prior.covariances.copy()
        means[:, UNSEEN] += m
        cov[:, UNSEEN, UNSEEN] += s * s
        out.append(replace(prior, weights=prior.weights * w, means=means, covariances=cov))
    return join(out)


class DefaultPredictor:
    def __init__(self, prior: Mixture, sport: Sport) -> None:
        self.sport, self.prior, self._setting = sport, prior, make_setting(sport)
        self._families = {True: families(prior), False: families(late(prior))}

    def predict(self, flight: Flight, camera: Camera) -> Landing:
        if len(flight) < FEWEST_POINTS:
            return Landing(status="too_short")
        guesses = fit(self._families[flight.from_hit], sight(flight, camera), self._setting)
        if not guesses:
            return Landing(status="no_fit")
        self.guesses = guesses
        post = pool(guesses)
        xy, spreads = post.means[:, LANDING], post.covariances[:, LANDING, LANDING]
        weights, sizes = post.weights, spreads[:, 0, 0] + spreads[:, 1, 1]
        for _ in range(4):
            centre = weights @ xy
            weights = post.weights / np.sqrt(((xy - centre) ** 2).sum(axis=1) + sizes / 2)
            weights /= weights.sum()
        shape = weights @ post.means
        off = xy - shape[LANDING]
        covariance = (post.weights * off.T) @ off + np.tensordot(post.weights, spreads, 1)
        t = flight.t[0] + math.exp(shape[LOG_TIME]) * (1 - shape[UNSEEN])
        zone = self.sport.court.zone(shape[LANDING][1], shape[HIT_X] if flight.stroke == STROKES[0] else None)
        return Landing.from_gaussian(shape[LANDING], covariance, t, zone)

    def learn(self, flight: Flight, landing: Landing, camera: Camera) -> None:
        pass
