"""A car that must keep to a bending lane, steered from noisy instruments.

At each step the road turns a notch to the left or right, or goes straight, and so does the car.
If the two differ, the car points off the road's direction, and moves sideways at every step
until that is put right. Right is positive throughout.
"""

from collections.abc import Sequence
from math import inf, pi, sin
from typing import Any, NamedTuple

import numpy as np

from l2s_lab.search import Example
from l2s_lab.search.arguments import require_whole
from l2s_lab.search.problem import Features, Problem
from l2s_lab.tasks.road_map import RoadMap

__all__ = ["LANE", "Car", "Drive", "Road", "examples", "teacher"]

LANE = 10  # the greatest offset at which the car is still on the road
NOISE = 0.3
MAX_HORIZON = 2_000
TURNS = {"left": -1, "straight": 0, "right": 1}
ACTIONS = tuple(TURNS)


class Car(NamedTuple):
    """A state of the road."""

    step: int = 0
    offset: int = 0  # from the centre line
    heading: int = 0  # in notches from the road's direction: the change in offset at each step
    strayed: int = 0  # the sum of |offset| so far, which the loss needs

    @property
    def crashed(self) -> bool:
        """Has the car left the road?"""
        return abs(self.offset) > LANE


class Road(Problem):
    """One drive along `bends`, which holds the road's turn at each step: -1, 0 or 1.

    The instruments read the bend, the heading and the offset, each with a Gaussian error whose
    standard deviation is `noise`. The errors are drawn once, from `seed`, so a state always
    has the same features.
    """

    initial = Car()

    def __init__(self, bends: Sequence[int], *, noise: float = NOISE, seed: int = 0) -> None:
        if not set(bends) <= {-1, 0, 1}:
            raise ValueError("Each bend must be -1 (left), 0 (straight) or 1 (right).")
        require_whole("A road's number of steps", len(bends), 1, MAX_HORIZON)
        if not 0 <= noise < inf:
            raise ValueError(f"noise must be a number from 0 up; got {noise!r}.")
        self.bends, self.horizon, self.noise = tuple(map(int, bends)), len(bends), noise
        self.seed, self.name = seed, f"road {seed}"
        self._errors = np.random.default_rng(seed).normal(0, noise, (self.horizon, 3)).tolist()

    def actions(self, state: Car) -> tuple[str, ...]:
        return () if self.is_goal(state) else ACTIONS

    def result(self, state: Car, action: str) -> Car:
        step, offset, heading, strayed = state
        heading += TURNS[action] - self.bends[step]
        offset += heading
        return Car(step + 1, offset, heading, strayed + min(abs(offset), LANE))

    def is_goal(self, state: Car) -> bool:
        return state.step == self.horizon or abs(state.offset) > LANE

    def state_features(self, state: Car) -> Features:
        step, offset, heading, _ = state
        errors = self._errors[step]
        return {
            "bias": 1,
            "bend": self.bends[step] + errors[0],
            "heading": heading + errors[1],
            "offset": offset + errors[2],
        }

    def describe(self, state: Car) -> str:
        where = "crashed" if state.crashed else f"offset {state.offset}, heading {state.heading}"
        return f"step {state.step}, {where}"

    def picture(self, state: Car) -> str:
        return RoadMap(self.bends, LANE).close_up(state.step, state.offset, state.heading)


class Drive(Example):
    """A road with its loss, and a teacher who needs no instruments."""

    problem: Road

    def loss(self, state: Car) -> float:
        """Each step costs from 0 on the centre line to 1 at the edge; a step not driven costs 1."""
        return state.strayed / LANE + self.problem.horizon - state.step

    def is_good(self, state: Car) -> bool:
        """Only a car that has never left the centre line can finish with loss 0."""
        return state.strayed == 0

    def reference(self, state: Car) -> list[str]:
        """What `teacher` does: optimal on the centre line, and merely good elsewhere."""
        return [] if self.problem.is_goal(state) else [teacher(self.problem, state)]


def teacher(problem: Any, state: Car) -> str:
    """The reference policy: follow the bend, straighten up, and aim for the centre line.

    It reads the true values. Left to itself, it never leaves the centre line.
    """
    turn = problem.bends[state.step] - state.heading - 0.6 * state.offset
    return "left" if turn < -0.5 else "right" if turn > 0.5 else "straight"


def examples(n: int, *, seed: int, horizon: int = 60, noise: float = NOISE) -> list[Drive]:
    """`n` random roads of `horizon` steps. Give another `seed` for roads to test on.

    With the same seed, a larger `n` adds roads and a larger `horizon` lengthens each of them.
    """
    require_whole("horizon, the number of steps,", horizon, 1, MAX_HORIZON)
    require_whole("n", n, 0)
    drives = []
    for i in range(n):
        rng = np.random.default_rng([seed, i])
        instruments = int(rng.integers(2**32))
        drives.append(Drive(Road(_bends(horizon, rng), noise=noise, seed=instruments)))
    return drives


def _bends(horizon: int, rng: np.random.Generator) -> list[int]:
    """The turns of a road that swings to each side in turn, in half-waves of random size."""
    directions: list[int] = []
    side = rng.choice([-1, 1])
    while len(directions) <= horizon:
        length, depth = rng.integers(11, 19), rng.uniform(1.2, 2.4)
        directions += [round(side * depth * sin(pi * t / length)) for t in range(length)]
        side = -side
    return np.diff(directions)[:horizon].tolist()
