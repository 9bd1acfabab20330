"""What a racket, the ground and the net do to a belief about the ball. Each acts at the belief's own moment."""

import math

import numpy as np

from ballmark.compiled import compiled
from ballmark.physics.bounce import rebound
from ballmark.track.belief import SIZE, Record, transform

# Real rebounds keep this share of the level speed that Brody's bounce gives them.
CARRY = 0.96


@compiled
def forget_motion(belief: Record, slack: float) -> None:
    """Clear velocity and spin, and leave the velocity uncertain by `slack` each way."""
    state, covariance = belief.state, belief.covariance
    for i in range(3, SIZE):
        state[i] = 0.0
        for j in range(SIZE):
            covariance[i, j] = covariance[j, i] = 0.0
        covariance[i, i] = slack * slack if i < 6 else 1.0


@compiled
def strike(belief: Record, rules: Record, constants: np.ndarray, pace: float) -> None:
    """Send the ball towards the half `belief.side`, at a mean level speed of about `pace`."""
    state, covariance = belief.state, belief.covariance
    forget_motion(belief, 0.05 * pace)
    across = -state[0]
    along = belief.side * max(0.6 * rules.half_length - belief.side * state[1], 0.25 * rules.half_length)
    distance = math.sqrt(across * across + along * along)
    duration = distance / pace
    level = (math.exp(constants[1] * distance) - 1) / (constants[1] * duration)
    climb, drop = 0.58 * constants[5] * duration, state[2] / duration
    heading = (across / distance, along / distance, 0.0)
    left = (-heading[1], heading[0], 0.0)
    # A faster ball is hit flatter.
    faster = (0.3 * level * heading[0], 0.3 * level * heading[1], -0.2 * (climb + drop))
    sideways = level * min(0.7 * rules.half_width / distance, 0.5)
    for i in range(3):
        state[3 + i] = level * heading[i]
        state[6 + i] = 0.2 * rules.spin * left[i]
        for j in range(3):
            covariance[3 + i, 3 + j] += faster[i] * faster[j] + sideways**2 * left[i] * left[j]
            covariance[6 + i, 6 + j] += rules.spin**2 * (0.1 * left[i] * left[j] + 0.025 * (i == j))
    state[5] = climb - drop
    covariance[5, 5] += (0.25 * (climb + drop)) ** 2


@compiled
def bounce_off(belief: Record, rules: Record, constants: np.ndarray, change: np.ndarray) -> None:
    """Bounce a ball whose mean is at contact, on a surface known only roughly."""
    state, covariance = belief.state, belief.covariance
    before = (state[3], state[4], state[5])
    rebound(constants[0], rules.inertia, rules.restitution, rules.friction, state)
    state[3], state[4] = CARRY * state[3], CARRY * state[4]
    grip, radius = 0.8 * rules.inertia / (1 + rules.inertia), constants[0]
    for i in range(3):
        # A ball lower than believed touched down earlier, and has flown longer at its new velocity.
        change[i, 2] = (state[3 + i] - before[i]) / before[2]
    for i in range(2):
        turn = radius * (1 - 2 * i)
        change[3 + i, 3 + i], change[3 + i, 7 - i] = -grip, grip * turn
        change[7 - i, 3 + i], change[7 - i, 7 - i] = grip / (rules.inertia * turn), -grip / rules.inertia
    change[5, 5] = -1 - rules.restitution
    transform(belief, change)
    for i in range(3):
        covariance[3 + i, 3 + i] += (0.09 * before[i]) ** 2 + (0.06 * before[2]) ** 2
        covariance[6 + i, 6 + i] += (0.1 * rules.spin) ** 2
