"""A beam search over what happened to the ball, one frame at a time."""

import math

import numpy as np

from ballmark.camera import project_point
from ballmark.compiled import compiled
from ballmark.track.belief import DEAD, FLYING, IDLE, LOST, NOTHING, Record, below, coast, copy, keep_above, sight
from ballmark.track.branch import BUFFETING, ENTRIES, GROUND, TURNS, enter, turn

WIDTH = 64
POOL = 2 * WIDTH * (TURNS + 1) + ENTRIES + 2
# Of each phase and direction, with new balls counted apart: how many accounts are kept, and how many may be hit.
KEPT_ALIKE, HIT_FROM = 20, 2
WORST = 36.0
# The first points of a flight cost more than later ones, so accounts are not compared until each has had this many.
KNOWN = 5
# By phase, the cost of the ball's being tracked no further.
LOST_COSTS = (0.0, 4.0, 8.0, 6.0, 0.0)
# For each second in which a ball in the picture is not seen.
UNSEEN_COST = 6.0
# For each point at which the tracker follows something else while the ball flies on.
DISTRACTED_COST = 1.5


@compiled
def grow(
    beam: np.ndarray,
    pool: np.ndarray,
    rules: Record,
    constants: np.ndarray,
    packed: np.ndarray,
    point: Record,
    work: np.ndarray,
) -> int:
    """Fill `pool` with every way in which the accounts in `beam` go on to `point`. Returns how many there are."""
    seen = not math.isnan(point.u)
    count, idle_from, idle_cost = 1, 0, math.inf
    for row in range(len(beam)):
        parent = beam[row]
        cost = parent.cost + parent.doubt + LOST_COSTS[parent.phase]
        if cost < idle_cost:
            idle_from, idle_cost = row, cost
        if parent.phase == IDLE or point.t - parent.event_t > rules.longest:
            continue
        rank = 0
        for other in range(row):
            rank += beam[other].phase == parent.phase and beam[other].side == parent.side and beam[other].points > 0
        first = count
        copy(beam[row], pool[first])
        belief = pool[first]
        belief.parent, belief.event, belief.used = row, NOTHING, 0
        coast(belief, constants, point.dt, BUFFETING, work)
        count += 1
        may_be_hit = rank < HIT_FROM and (parent.points > 1 or parent.phase > FLYING)
        for way in range(0 if may_be_hit else GROUND, TURNS):
            copy(pool[first], pool[count])
            count += turn(pool[count], way, rules, constants, point, work)
        state = belief.state
        if belief.phase == FLYING and parent.state[1] * belief.side <= 0 < state[1] * belief.side:
            slope, slack = -state[5] / state[4], (0.1 * rules.net_height) ** 2
            if abs(state[0]) < rules.net_post_x:
                belief.cost += keep_above(belief, slope, state[2] + slope * state[1] - rules.net_height, slack, work)
        elif state[2] < 0 and abs(state[0]) < rules.surface_x and abs(state[1]) < rules.surface_y:
            belief.cost += keep_above(belief, 0.0, state[2], constants[0] ** 2, work)
    for row in range(1, count):
        belief = pool[row]
        state = belief.state
        u, v, depth = project_point(packed, state[0], state[1], state[2])
        in_view = depth > 0 and 0 < u < rules.width and 0 < v < rules.height
        if abs(state[0]) > 1.3 * rules.reach_x or abs(state[1]) > 1.3 * rules.reach_y:
            belief.cost = math.inf
        elif seen:
            ignored = min(point.wrong, point.idle + DISTRACTED_COST * (1.0 if in_view else 0.1))
            copy(pool[row], pool[count])
            pool[count].cost += ignored
            cost = sight(belief, packed, point, work) if depth > 0 else math.inf
            belief.cost += cost
            belief.used = 1
            belief.points += 1
            count += cost > ignored + (3 if belief.points < 4 else -2)
        elif in_view or belief.phase == DEAD:
            belief.cost += UNSEEN_COST * point.dt
    copy(beam[idle_from], pool[0])
    idle = pool[0]
    idle.event = NOTHING if idle.phase == IDLE else LOST
    idle.parent, idle.phase, idle.cost, idle.doubt, idle.used = idle_from, IDLE, idle_cost, 0.0, 0
    if seen:
        for way in range(ENTRIES):
            copy(pool[0], pool[count])
            pool[count].cost += point.wrong
            pool[count].used = 1
            count += enter(pool[count], way, rules, constants, point, packed[12])
        idle.cost += point.idle
    for row in range(1, count):
        belief = pool[row]
        state = belief.state
        over_surface = abs(state[0]) < rules.surface_x and abs(state[1]) < rules.surface_y
        belief.doubt = below(-state[2], belief.covariance[2, 2] + constants[0] ** 2) if over_surface else 0.0
    return count


@compiled
def prune(pool: np.ndarray, order: np.ndarray, beam: np.ndarray, settled: float) -> int:
    """Copy the best distinct accounts into `beam`, taking them in `order`. Returns how many.

    Accounts whose latest events both came before the time `settled` differ only if their states do.
    """
    count, best = 0, pool[order[0]].cost + pool[order[0]].doubt
    for row in order:
        belief = pool[row]
        if belief.phase != IDLE and not (count < WIDTH - 1 and belief.cost + belief.doubt < best + WORST):
            continue
        alike, state, covariance = 0, belief.state, belief.covariance
        for kept in range(count):
            other = beam[kept]
            if other.phase != belief.phase or other.side != belief.side or other.new != belief.new:
                continue
            alike += 1
            same_event = abs(other.event_t - belief.event_t) < 1e-3 or max(other.event_t, belief.event_t) < settled
            if same_event and other.used == belief.used and min(other.points, KNOWN) == min(belief.points, KNOWN):
                apart = 0.0
                for i in range(6):
                    apart += (other.state[i] - state[i]) ** 2 / covariance[i, i]
                alike += KEPT_ALIKE * (apart < 1.5)
        if alike < KEPT_ALIKE:
            copy(pool[row], beam[count])
            count += 1
    return count
