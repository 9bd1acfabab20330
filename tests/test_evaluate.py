import math

import numpy as np
import pytest

from ballmark.evaluate import last_pixel, mean_landing, score, score_by_lead
from ballmark.records import Flight, Landing
from ballmark.sports import TENNIS
from ballmark.synth.cameras import named_camera


def test_scores_worked_out_by_hand():
    truths = [Landing(0, 5), Landing(4.5, 5), Landing(0, -11), Landing(0, 5)]
    predictions = [
        Landing(0.3, 5.4, 1, 1, 0, p_in=1.0),
        Landing(3.5, 5, 0.1, 0.1, 0, p_in=0.99),
        Landing(0, -14, 1, 2, 0, p_in=0.6),
        Landing(status="too_short"),
    ]
    scores = score(predictions, truths, TENNIS.court)
    assert (scores.flights, scores.answered) == (4, 3)
    assert (scores.mean, scores.median) == pytest.approx((1.5, 1.0))
    assert (scores.coverage, scores.right, scores.called, scores.called_right) == pytest.approx((2 / 3,) * 3 + (0.5,))
    assert scores.brier == pytest.approx((0.99**2 + 0.4**2) / 3)


def test_true_ellipses_hold_95_percent():
    stated = Landing(0, 5, 0.2, 1.0, -0.9)
    truths = np.random.default_rng(0).multivariate_normal(stated.xy, stated.covariance, 4000)
    assert score([stated] * 4000, [Landing(*xy) for xy in truths], TENNIS.court).coverage == pytest.approx(
        0.95, abs=0.01
    )


def test_bare_places_are_called_by_where_they_are_and_have_no_coverage():
    scores = score([Landing(0, 5), Landing(0, 13)], [Landing(0, 6), Landing(0, 11)], TENNIS.court)
    assert (scores.right, scores.brier) == (0.5, 0.5)
    assert math.isnan(scores.coverage)
    assert math.isnan(score([Landing(status="no_fit")], [Landing(0, 1)], TENNIS.court).mean)


@pytest.mark.parametrize(("leads", "sizes"), [([0.3, 0.1, 0.3, np.nan], [1, 2]), (np.linspace(0, 1, 80), [10] * 8)])
def test_leads_are_grouped(leads, sizes):
    predictions = [Landing(lead, 5) for lead in leads]
    groups = score_by_lead(predictions, [Landing(0, 5)] * len(leads), np.array(leads), TENNIS.court)
    assert [scores.flights for scores in groups.values()] == sizes
    assert [scores.median for scores in groups.values()] == pytest.approx(list(groups))


def test_baselines():
    camera = named_camera("fence")
    flight = Flight(np.array([0.0, 1.0]), camera.project([[0, 0, 9], [2, 7, TENNIS.ball.radius]]))
    assert last_pixel(flight, camera, TENNIS).xy == pytest.approx([2, 7], abs=1e-3)
    assert last_pixel(flight.first(1), camera, TENNIS).status == "above_horizon"
    assert mean_landing([Landing(0, 2), Landing(4, 6)]).xy.tolist() == [2, 4]
