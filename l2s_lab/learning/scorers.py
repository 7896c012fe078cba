"""A scorer gives each step a score; a node's score g is the sum along its path."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Self

import numpy as np

from l2s_lab.search.children import score_each
from l2s_lab.search.features import Options
from l2s_lab.search.node import total
from l2s_lab.search.problem import Features, Problem, State


class Scorer(ABC):
    """A differentiable score of a step's features. `weights` maps names to numbers or arrays.

    Write `__call__` and `gradient`. Each is given a `Step`, a mapping of features that also names
    its problem, state and action. To score a whole beam at once, override `score_actions`. If you
    keep the weights elsewhere, override `add`, `weight` and `averaged` too.
    """

    sizes_vary = False  # A scorer that normalises notes if a feature's values differ in size.

    def __init__(self, weights: Features | None = None) -> None:
        self.weights: Any = dict(weights or {})
        # The mean of the weights over all ticks is w − lag / clock, so averaging stays sparse.
        self._clock: float = 0  # the ticks so far
        self._lag: dict[Any, Any] = {}  # for each weight, the sum of clock × change

    @abstractmethod
    def __call__(self, features: Features) -> float:
        """The score of one step."""

    @abstractmethod
    def gradient(self, features: Features) -> Features:
        """The gradient of that score with respect to the weights."""

    def score_actions(self, problem: Problem, states: Sequence[State]) -> Sequence[Sequence[float]]:
        """For each state, the score of each legal action. Search calls this once a beam."""
        return score_each(self, problem, states)

    def score_options(self, options: Sequence[Features]) -> np.ndarray:
        """The score of each action of one state, given the features of each."""
        if isinstance(options, Options):
            return np.asarray(self.score_actions(options.problem, [options.state])[0])
        return np.array([*map(self, options)])

    def weight(self, name: Any) -> Any:
        """One weight; 0 if it was never set."""
        return self.weights.get(name, 0)

    def add(self, delta: Features) -> None:
        """w ← w + Δ."""
        for name, change in delta.items():
            self.weights[name] = self.weights.get(name, 0) + change
            self._lag[name] = self._lag.get(name, 0) + self._clock * change

    def prefer(self, options: Sequence[Features], better: int, worse: int, amount: float) -> None:
        """Move w towards one of a state's actions, and away from another.

        `LinearScorer`, the default, replaces this plain step with a normalised one.
        """
        delta = difference(self.gradient(options[better]), self.gradient(options[worse]))
        self.add({name: amount * change for name, change in delta.items()})

    def tick(self) -> None:
        """Count the present weights once more towards the average."""
        self._clock += 1

    def averaged(self) -> Self:
        """A copy whose weights are the mean of the weights at every tick."""
        if self._clock and not self.weights and vars(self).keys() - {"weights", "_clock", "_lag"}:
            warnings.warn(
                f"{type(self).__name__} has nothing in `weights`, so its weights are not averaged. "
                "Override `averaged`, or train with average=False.",
                stacklevel=2,
            )
        result = copy.copy(self)
        lag, ticks = (self._lag, self._clock) if self._clock else ({}, 1)
        Scorer.__init__(result, {f: w - lag.get(f, 0) / ticks for f, w in self.weights.items()})
        return result


class ExactScorer(Scorer):
    """w · φ in exact fractions and a plain dict, so that a tie on paper is a tie in the trace."""

    def __init__(self, weights: Features | None = None) -> None:
        super().__init__({f: Fraction(str(w)) for f, w in (weights or {}).items()})

    def __call__(self, features: Features) -> float:
        return sum(self.weight(f) * value for f, value in self.gradient(features).items())

    def gradient(self, features: Features) -> Features:
        return {feature: Fraction(value) for feature, value in features.items()}


def mean(vectors: Sequence[Features]) -> dict[Any, Any]:
    """The mean of sparse vectors."""
    return {feature: value / len(vectors) for feature, value in total(vectors).items()}


def difference(a: Features, b: Features) -> dict[Any, Any]:
    """a − b, without the entries that cancel."""
    changes = dict(a.items())
    for feature, value in b.items():
        changes[feature] = changes.get(feature, 0) - value
    return {f: d for f, d in changes.items() if isinstance(d, np.ndarray) or d != 0}
