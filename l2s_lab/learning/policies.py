"""A policy is a function `policy(problem, state)` that returns an action.

One that can decide many states at once also has `choose_all(problem, states)`.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from math import isclose
from typing import TypeAlias

import numpy as np

from l2s_lab.search.answers import reference_places
from l2s_lab.search.example import Example
from l2s_lab.search.problem import MAX_STEPS, Action, NoGoal, Problem, State, limited_steps

Policy: TypeAlias = Callable[[Problem, State], Action]
Seed: TypeAlias = int | np.random.Generator


def reference_policy(example: Example) -> Policy:
    """The policy that sees the gold, and so exists only in training."""

    def reference(problem: Problem, state: State) -> Action:
        actions = tuple(problem.actions(state))
        return actions[reference_places(example, state, actions)[0]]

    return reference


class random_policy:
    """The policy that picks a legal action uniformly at random."""

    def __init__(self, seed: Seed = 0) -> None:
        self._rng = np.random.default_rng(seed)

    def __call__(self, problem: Problem, state: State) -> Action:
        actions = problem.actions(state)
        return actions[int(self._rng.integers(len(actions)))]

    def choose_all(self, problem: Problem, states: Sequence[State]) -> list[Action]:
        """An action for each state from one draw: common random numbers."""
        draw = self._rng.random()
        return [actions[int(draw * len(actions))] for actions in map(problem.actions, states)]


class Mixture:
    """A random choice among policies: at every step, or with `per_step=False` once a run."""

    def __init__(
        self,
        policies: Sequence[Policy],
        probabilities: Sequence[float],
        seed: Seed = 0,
        *,
        per_step: bool = True,
    ) -> None:
        self._policies, self._edges = policies, edges(len(policies), *probabilities)
        self._rng, self.per_step = np.random.default_rng(seed), per_step

    def pick(self) -> Policy:
        """Draw one of the policies."""
        return self._policies[bisect_right(self._edges, self._rng.random())]

    def __call__(self, problem: Problem, state: State) -> Action:
        return self.pick()(problem, state)

    def choose_all(self, problem: Problem, states: Sequence[State]) -> list[Action]:
        """An action for each state from one draw: common random numbers."""
        return choose_all(self.pick(), problem, states)


@lru_cache
def edges(policies: int, *probabilities: float) -> list[float]:
    """Where one policy's share of the interval from 0 to 1 ends, and the next one's begins."""
    if policies != len(probabilities):
        raise ValueError(f"{policies} policies have {len(probabilities)} probabilities.")
    if not isclose(sum(probabilities), 1) or min(probabilities) < 0:
        raise ValueError(f"Probabilities are at least 0 and add to 1; got {[*probabilities]}.")
    return [*accumulate(probabilities[:-1])]


def choose_all(policy: Policy, problem: Problem, states: Sequence[State]) -> list[Action]:
    """The policy's action in each state, in one call if it has one for that."""
    batched = getattr(policy, "choose_all", None)
    return batched(problem, states) if batched else [policy(problem, state) for state in states]


def for_one_run(policy: Policy) -> Policy:
    """The policy to follow for a run. A mixture that chooses once a run chooses now."""
    return policy.pick() if isinstance(policy, Mixture) and not policy.per_step else policy


def run(
    problem: Problem, policy: Policy, state: State = None, *, max_steps: int = MAX_STEPS
) -> list[State]:
    """The states that a policy visits, from `state` (the initial one by default) to a goal."""
    policy = for_one_run(policy)
    path = [state := problem.initial if state is None else state]
    for _ in limited_steps(max_steps):
        if problem.is_goal(state):
            break
        if not len(problem.actions(state)):
            raise NoGoal(f"({problem.describe(state)}) is a dead end, where a policy is stuck.")
        path.append(state := problem.result(state, policy(problem, state)))
    return path
