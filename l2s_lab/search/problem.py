"""A problem is a search space, and all that prediction may see."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from l2s_lab.search.values import Features, as_numbers

State: TypeAlias = Any  # immutable and hashable
Action: TypeAlias = Any

MAX_STATES = 20_000  # that exhaustive search visits
MAX_STEPS = 5_000  # that a search or a policy takes


class TooLarge(ValueError):
    """A space or a queue went past a stated limit."""


class NoGoal(ValueError):
    """A search or a policy used up its steps, or was left with only dead ends."""


class Problem(ABC):
    """The search space for one input. Set `initial` and write the three abstract methods.

    To learn, also write either `state_features` or `features`. Each returns a new dict of numbers,
    strings or arrays, or else an array. With neither, a model can only memorise states.
    """

    initial: State
    name: str = ""  # the input, as text

    @abstractmethod
    def actions(self, state: State) -> Sequence[Action]:
        """The legal actions. Their order breaks ties."""

    @abstractmethod
    def result(self, state: State, action: Action) -> State:
        """The state that an action leads to. It must be the same every time."""

    @abstractmethod
    def is_goal(self, state: State) -> bool:
        """Is the output complete? A goal need not be right."""

    def state_features(self, state: State) -> Any:
        """Features that do not depend on the action. With these, all actions are scored at once."""
        return {state: 1}

    def features(self, state: State, action: Action) -> Any:
        """The features of one step: by default, each state feature paired with the action."""
        return paired(as_numbers(self.state_features(state), self, "state_features", state), action)

    def describe(self, state: State) -> str:
        """A short name for a state, for pictures."""
        return str(state)

    def picture(self, state: State) -> str | None:
        """A state as an `<svg>` element with a `viewBox`, for the steppers to show."""
        return None

    def count_states(self) -> int | None:
        """The number of states, if a formula gives it."""
        return None


def writes_features(problem: Problem) -> bool:
    """Has the problem a `features` of its own, from its class or set on the object?"""
    return getattr(problem.features, "__func__", None) is not Problem.features


def paired(features: Features, action: Action) -> Features:
    """A state's features, renamed so that each action has weights of its own."""
    return {(name, action): value for name, value in features.items()}


def limited_steps(most: int = MAX_STEPS) -> Iterator[int]:
    """Count the steps taken so far, from 0 to `most`, and raise `NoGoal` after that."""
    yield from range(most + 1)
    raise NoGoal(f"No goal after {most:,} steps: the input is too long, or has a cycle.")
