"""The likeliest account of a track, kept up to date as its points arrive."""

import numpy as np

from ballmark.camera import Camera
from ballmark.physics.flight import DRAG, LIFT
from ballmark.sports import Sport
from ballmark.track.beam import POOL, WIDTH, grow, prune
from ballmark.track.belief import BELIEF, SIZE
from ballmark.track.rules import rules_for

# Accounts that parted this many steps ago have long since been decided.
HINDSIGHT = 300
# Balls in play are fluffier than the new ones whose drag was measured.
USUAL_DRAG = 1.1


class Search:
    """Holds the beam after each step, so that steps can be taken back."""

    def __init__(self, camera: Camera, sport: Sport) -> None:
        self._fixed = rules_for(sport, camera)[0], sport.ball.constants, camera.packed
        self._settling = 0.6 * sport.play.flight_time[0]
        self._pool, self._work = np.zeros(POOL, BELIEF), np.zeros((2 * SIZE, SIZE))
        self._costs = self._pool["cost"], self._pool["doubt"]
        start = np.zeros(1, BELIEF)
        start["state"][:, [DRAG, LIFT]] = USUAL_DRAG, 1.0
        self._beams = [start]
        # The likeliest account as last traced: its row in each beam, and its beliefs.
        self._rows: list[int] = []
        self._account = start[:0]

    def __len__(self) -> int:
        return len(self._beams) - 1

    def step(self, point: np.void) -> None:
        """Take one row of `sightings`."""
        count = grow(self._beams[-1], self._pool, *self._fixed, point, self._work)
        order = (self._costs[0][:count] + self._costs[1][:count]).argsort(kind="stable")
        beam = np.empty(WIDTH, BELIEF)
        self._beams.append(beam[: prune(self._pool, order, beam, point["t"] - self._settling)])

    def keep(self, start: int, stop: int) -> None:
        """Forget the steps before `start`, and take back those from `stop` on."""
        self._beams = self._beams[start : stop + 1]
        self._rows, self._account = self._rows[start:stop], self._account[start:stop]

    def best(self) -> np.ndarray:
        """The likeliest account's belief after each step."""
        rows, beliefs, row, step = [], [], 0, len(self)
        while step > len(self._rows) or (step and row != self._rows[step - 1]):
            belief = self._beams[step][row]
            rows.append(row)
            beliefs.append(belief.tobytes())
            row, step = int(belief["parent"]), step - 1
        self._rows = self._rows[:step] + rows[::-1]
        self._account = np.frombuffer(b"".join([self._account[:step].tobytes(), *beliefs[::-1]]), BELIEF)
        return self._account


def explain(points: np.ndarray, camera: Camera, sport: Sport) -> np.ndarray:
    """The likeliest account's belief after each of `points`."""
    search, account = Search(camera, sport), np.empty(len(points), BELIEF)
    for taken, point in enumerate(points, 1):
        search.step(point)
        if len(search) == 2 * HINDSIGHT or taken == len(points):
            account[taken - len(search) : taken] = search.best()
            search.keep(max(len(search) - HINDSIGHT, 0), len(search))
    return account
