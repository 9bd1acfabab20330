"""What may happen to the ball between two frames, and how unlikely each thing is."""

import math

import numpy as np

from ballmark.compiled import compiled
from ballmark.track.belief import (
    BOUNCE,
    BOUNCED,
    DEAD,
    DEFLECTION,
    FLYING,
    HIT,
    JOIN,
    NET,
    REBOUND,
    SIZE,
    TOSS,
    TOSSED,
    Record,
    below,
    coast,
    observe,
)
from ballmark.track.contacts import bounce_off, forget_motion, strike

BUFFETING = 0.15
# Soft, ordinary and hard strokes: the mean level speed as a share of the sport's fastest, and how rare each is.
PACES = (0.125, 0.25, 0.46)
PACE_COSTS = (1.6, 0.5, 1.6)
# By the phase that a hit ends: a toss, a flight (the hit is a volley), a rebound, a dead ball.
HIT_COSTS = (0.0, 0.0, 2.5, 0.0, 4.0)
NET_COST, CORD_COST, OWN_HALF_COST, NEW_BALL_COST, JOIN_COST = 1.0, 5.0, 6.0, 7.0, 3.0
# The ways a ball can be turned: one for each pace, then these.
GROUND, INTO_NET, OFF_CORD = 3, 4, 5
TURNS = 6
# The ways a ball can appear: at each of these places along the court, in half lengths, in flight each way at
# two paces, or tossed.
PLACES = (-1.3, -1.0, -0.7, -0.4, 0.0, 0.5, 1.0, 1.3)
ENTRIES = 5 * len(PLACES)


@compiled
def turn(belief: Record, way: int, rules: Record, constants: np.ndarray, point: Record, work: np.ndarray) -> bool:
    """Revise a belief at `point.t` for a contact within the last `point.dt`. False if there can have been none."""
    state, covariance, dt, phase = belief.state, belief.covariance, point.dt, belief.phase
    before = (state[3], state[4], state[5])
    hy, hz, ago = 0.0, 1.0, dt / 2
    if way < GROUND:
        if phase != TOSSED and belief.side * state[1] < -3 * math.sqrt(covariance[1, 1]):
            return False
        overhead = state[2] > (rules.waist + rules.overhead) / 2
        if phase == TOSSED and not overhead:
            return False
        miss, variance = (rules.overhead if overhead else rules.waist) - state[2], rules.height_sd**2
        cost = HIT_COSTS[phase] + belief.doubt - math.log(2 * math.pi * variance * (dt / (2 * rules.shortest)) ** 2) / 2
        cost += PACE_COSTS[way] + 1.5 * (overhead and phase != TOSSED)
    else:
        axis = 2 if way == GROUND else 1
        hy, hz = 2.0 - axis, axis - 1.0
        travel = before[axis] * dt
        miss, variance = hz * constants[0] - state[axis] + travel / 2, travel**2 / 12 + constants[0] ** 2
        if phase == TOSSED or miss**2 > 25 * (variance + covariance[axis, axis]):
            return False
        if travel >= 0 if way == GROUND else phase != FLYING or abs(state[0]) > rules.net_post_x:
            return False
        cost = -math.log(abs(travel) + 1e-9)
    cost += observe(belief, 0.0, hy, hz, miss, variance, work)
    if way == GROUND:
        before = (state[3], state[4], state[5])
        ago = min(max((state[2] - constants[0]) / state[5], 0.0), dt)
    coast(belief, constants, -ago, 0.0, work)
    net_top = rules.net_height + rules.net_slope * abs(state[0])
    wrong_half = below(-belief.side * state[1], covariance[1, 1] + (0.02 * rules.half_length) ** 2)
    if way < GROUND:
        if phase != TOSSED:
            cost += wrong_half
            belief.side = -belief.side
        strike(belief, rules, constants, PACES[way] * rules.top_speed * (1.35 if phase == TOSSED else 1.0))
        belief.event, belief.phase = HIT, FLYING
    elif way == GROUND:
        if state[5] > -1e-3 or abs(state[0]) > rules.surface_x or abs(state[1]) > rules.surface_y:
            return False
        bounce_off(belief, rules, constants, work)
        belief.event, belief.phase = BOUNCE, DEAD
        if phase == FLYING and belief.side * state[1] < 0:
            cost += OWN_HALF_COST
            belief.event, belief.phase = DEFLECTION, FLYING
        elif phase == FLYING:
            wide = max(abs(state[0]) - rules.half_width, abs(state[1]) - rules.half_length, 0.0)
            cost += 12 * wide / rules.half_length
            belief.phase = BOUNCED
    elif way == INTO_NET:
        cost += NET_COST + belief.doubt + below(state[2] - net_top, covariance[2, 2] + constants[0] ** 2)
        forget_motion(belief, 0.018 * rules.top_speed)
        belief.event, belief.phase = NET, DEAD
    else:
        cost += CORD_COST + observe(belief, 0.0, 0.0, 1.0, net_top - state[2], 4 * constants[0] ** 2, work)
        cost -= math.log(4 * constants[0])
        forget_motion(belief, 0.04 * rules.top_speed)
        state[3], state[4], state[5] = before[0] / 2, before[1] / 2, 0.03 * rules.top_speed
        covariance[4, 4] += (0.3 * before[1]) ** 2
        belief.event = DEFLECTION
    if way != GROUND:
        # The moment of contact within the step is unknown.
        for i in range(3):
            covariance[i, i] += constants[0] ** 2
            for j in range(3):
                covariance[i, j] += (state[3 + i] - before[i]) * (state[3 + j] - before[j]) * dt * dt / 12
    coast(belief, constants, ago, BUFFETING, work)
    belief.cost += cost
    belief.event_t, belief.points, belief.new = point.t - ago, 0, 0
    return True


@compiled
def enter(belief: Record, way: int, rules: Record, constants: np.ndarray, point: Record, focal: float) -> bool:
    """Turn an idle belief into a ball first seen at `point`. False if that puts it where no ball is played."""
    state, covariance, ray = belief.state, belief.covariance, point.ray
    place, kind = PLACES[way // 5], way % 5
    tossed = kind == 4
    if tossed and abs(place) != 1:
        return False
    # Aim for the place along the court; from the side, where rays do not run along it, across it.
    lengthwise = abs(ray[1]) > 0.5
    sd = (0.05 if tossed else 0.18) * rules.half_length
    if lengthwise or tossed:
        distance, sd = (place * rules.half_length - rules.eye_y) / ray[1], sd / max(abs(ray[1]), 0.2)
    else:
        distance = (place * rules.half_width - rules.eye_x) / ray[0]
    if not distance > 0.05 * rules.half_length:
        return False
    sd = min(sd, 0.25 * distance)
    eye = (rules.eye_x, rules.eye_y, rules.eye_z)
    for i in range(3):
        state[i] = eye[i] + distance * ray[i]
        for j in range(SIZE):
            covariance[i, j] = 0.0
        for j in range(3):
            covariance[i, j] = sd * sd * ray[i] * ray[j] + (i == j) * (2 * point.noise * distance / focal) ** 2
    if abs(state[0]) > rules.reach_x or state[2] < rules.waist - 2 * rules.height_sd - sd * abs(ray[2]):
        return False
    too_high = max(state[2] - rules.overhead, 0.0) / rules.overhead
    belief.cost += NEW_BALL_COST + 2 * too_high + (state[0] / rules.half_width) ** 2 / 2
    belief.event_t, belief.points, belief.new = point.t, 1, 1
    if tossed and abs(state[0]) > 1.3 * rules.half_width:
        return False
    if tossed:
        forget_motion(belief, 0.01 * rules.top_speed)
        covariance[5, 5] = constants[5] * rules.overhead / 2
        belief.side, belief.event, belief.phase = -place, TOSS, TOSSED
        return True
    belief.side = 2.0 * (kind % 2) - 1
    strike(belief, rules, constants, rules.top_speed * (0.2 if kind < 2 else 0.4))
    belief.event, belief.phase = HIT, FLYING
    if kind < 2 and point.edge and belief.side * place > 0.9:
        # Most balls at the back of the court have bounced, if the recording or the view has missed it.
        state[5], covariance[5, 5] = 0.0, (0.04 * rules.top_speed) ** 2
        belief.event, belief.phase = REBOUND, BOUNCED
    elif belief.side * state[1] > -0.5 * rules.half_length or too_high > 0.5:
        state[5], covariance[5, 5] = 0.0, covariance[5, 5] + (0.05 * rules.top_speed) ** 2
        belief.cost += JOIN_COST
        belief.event = JOIN
    return True
