"""How a flight passes the net."""

import numpy as np
from numpy.typing import ArrayLike

from ballmark.physics.flight import cross_net
from ballmark.sports import Sport


def net_clearance(sport: Sport, states: ArrayLike) -> np.ndarray:
    """The gap (...) between the ball's underside and the net's top: negative into the net, NaN if never there."""
    _, at_net = cross_net(sport.ball, states)
    return at_net[..., 2] - sport.ball.radius - sport.court.net_height(at_net[..., 0])
