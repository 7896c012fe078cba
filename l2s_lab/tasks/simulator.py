"""A gymnasium environment with discrete actions, as a search problem whose loss is −reward.

Search goes back to earlier states, which a live environment cannot. So a state records the actions
taken, and an environment is brought to it by resetting with the same seed and taking them again.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from l2s_lab.search import Example, Problem
from l2s_lab.search.arguments import require_whole

__all__ = ["Episode", "Moment", "Rewarded", "examples"]


@dataclass(frozen=True)
class Moment:
    """A state of an episode. Two are equal if the same actions led to them."""

    actions: tuple[int, ...]
    observation: Any = field(compare=False)
    reward: float = field(compare=False)  # the sum so far
    over: bool = field(compare=False)


class Episode(Problem):
    """One episode of the environment that `make()` returns, from `reset(seed=seed)`.

    It ends when the environment does, or after `steps` steps. The features are a bias and the
    observation; for others, override `state_features`.
    """

    def __init__(self, make: Callable[[], Any], seed: int, steps: int) -> None:
        self.make, self.seed, self.steps, self.name = make, seed, steps, f"episode {seed}"
        if not callable(make):
            raise TypeError("Give a function that makes an environment, as several are needed.")
        env = make()
        if not hasattr(env.action_space, "start") or env.action_space.shape:
            raise ValueError(f"The actions must be Discrete, but they are {env.action_space}.")
        first, n = int(env.action_space.start), int(env.action_space.n)
        self._actions = tuple(range(first, first + n))
        self.initial = Moment((), copy.deepcopy(env.reset(seed=seed)[0]), 0.0, False)
        self._live = {self.initial: env}  # environments by the state that each is in, oldest first

    def actions(self, state: Moment) -> tuple[int, ...]:
        return () if self.is_goal(state) else self._actions

    def result(self, state: Moment, action: int) -> Moment:
        env = self._live.pop(state) if state in self._live else self._replayed(state)
        observation, reward, terminated, truncated, _ = env.step(action)
        total, over = state.reward + float(reward), bool(terminated or truncated)
        after = Moment((*state.actions, action), copy.deepcopy(observation), total, over)
        self._live[after] = env
        return after

    def is_goal(self, state: Moment) -> bool:
        return state.over or len(state.actions) >= self.steps

    def state_features(self, state: Moment) -> Any:
        seen = state.observation
        return {"bias": 1, "observation": str(seen) if isinstance(seen, int | np.integer) else seen}

    def describe(self, state: Moment) -> str:
        return f"step {len(state.actions)}, reward {state.reward:g}"

    def _replayed(self, state: Moment) -> Any:
        """An environment in this state. A few are kept: one for each roll-out that is running."""
        full = len(self._live) > len(self._actions) + 1
        env = self._live.pop(next(iter(self._live))) if full else self.make()
        observation = env.reset(seed=self.seed)[0]
        for action in state.actions:
            observation = env.step(action)[0]
        if repr(observation) != repr(state.observation):
            raise ValueError(
                "The same seed and actions gave another observation, so this environment cannot "
                "be replayed. It must draw its random numbers from `self.np_random` alone."
            )
        return env

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_live": {}}


class Rewarded(Example):
    """An episode whose loss is minus its total reward. `teacher(observation)` gives an action."""

    def __init__(self, problem: Episode, teacher: Callable[[Any], int] | None = None) -> None:
        self.problem, self.teacher = problem, teacher

    def loss(self, state: Moment) -> float:
        return -state.reward

    def reference(self, state: Moment) -> list[int]:
        if self.teacher is None:
            raise ValueError('With no teacher, train with LOLS(roll_out="learned").')
        return [self.teacher(state.observation)]


def examples(
    make: Callable[[], Any],
    n: int,
    *,
    seed: int,
    steps: int,
    teacher: Callable[[Any], int] | None = None,
) -> list[Rewarded]:
    """`n` episodes of at most `steps` steps. Give another `seed` for episodes to test on."""
    require_whole("n", n, 0)
    seeds = np.random.default_rng(seed).integers(2**31, size=n).tolist()
    return [Rewarded(Episode(make, one, steps), teacher) for one in seeds]
