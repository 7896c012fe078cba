"""The linear scorer, w · φ, which every learner uses by default."""

import copy
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import Any, Self

import numpy as np

from l2s_lab.learning.scorers import Scorer
from l2s_lab.learning.weights import WeightArray
from l2s_lab.search.features import Options
from l2s_lab.search.problem import Features, Problem, State

UNKNOWN = repeat(0)  # A feature that has no weights yet reads row 0, which stays zero.
ones = lru_cache(np.ones)


class LinearScorer(Scorer):
    """w · φ, where `weights` reads like a dict from feature to number.

    It scores a state's actions without `__call__`, and `prefer` does not use `gradient` or `add`.
    So for another formula, subclass `Scorer`.
    """

    def __init__(self, weights: Features | None = None) -> None:
        self.weights = weights or {}

    @property
    def weights(self) -> WeightArray:
        return self._array

    @weights.setter
    def weights(self, weights: Features) -> None:
        self._array, self.sizes_vary = WeightArray(weights), False

    def __call__(self, features: Features) -> float:
        return self._dot([features])[0]

    def _dot(self, vectors: Iterable[Features]) -> list[float]:
        """w · φ for each vector."""
        w, cell, scores = self._array.w, self._array.finder(), []
        for features in vectors:
            score = 0.0
            for feature, value in features.items():
                if i := cell(feature):
                    score += w[i] * value
            scores.append(score)
        return scores

    def score_options(self, options: Sequence[Features]) -> np.ndarray:
        """Each state feature has a row of weights, with a column for each action: add up rows."""
        array = self._array
        if type(options) is not Options:
            return np.array(self._dot(options))
        if options.scored_at is not array.version:  # The weights have changed since.
            shared, actions = options.shared, options.actions
            if shared and array.has_columns(actions):
                rows = array.table.take([*map(array.rows.get, shared, UNKNOWN)], 0)
                options.scores = vector([*shared.values()]).dot(rows)
                if actions is not array.actions and actions != array.actions:
                    options.scores = options.scores.take([*map(array.columns.get, actions)])
            else:
                options.scores = np.array(self._dot(options.each or options))
            options.scored_at = array.version
        return options.scores

    def score_actions(self, problem: Problem, states: Sequence[State]) -> Any:
        """States that have the same actions, and as many features, are scored in one product."""
        array, batch, shared = self._array, [], []
        for options in (rest := map(Options, repeat(problem), states)):
            batch.append(options)
            if not options.shared or options.actions != array.actions:
                return [*map(self.score_options, chain(batch, rest))]
            shared.append(options.shared)
        if len(batch) < 2 or len({*map(len, shared)}) > 1:
            return [*map(self.score_options, batch)]
        values = vector([*chain(*[features.values() for features in shared])])
        rows = np.fromiter(map(array.rows.get, chain(*shared), UNKNOWN), np.intp, len(values))
        terms = array.table.take(rows.reshape(len(batch), -1), 0)
        return (values.reshape(len(batch), 1, -1) @ terms)[:, 0]

    def gradient(self, features: Features) -> Features:
        return features

    def weight(self, name: Any) -> float:
        return self._array.w[self._array.cell(name)]

    def add(self, delta: Features) -> None:
        array = self._array
        cells = array.cells_to_change(delta)
        w, lags, clock = array.w, array.lags, array.clock
        for i, change in zip(cells, delta.values()):
            w[i] += change
            lags[i] += clock * change

    def prefer(self, options: Sequence[Features], better: int, worse: int, amount: float) -> None:
        """Two normalised steps, so that the units of a feature make no difference."""
        array = self._array
        if type(options) is Options and options.shared and array.has_columns(options.actions):
            # The two steps have the same rows and values, in different columns.
            starts, values = array.rows_to_change(options.shared), options.shared.values()
            self._step(starts, array.columns[options.actions[better]], values, amount)
            self._step(starts, array.columns[options.actions[worse]], values, -amount)
        else:
            self.add_normalised(options[better], amount)
            self.add_normalised(options[worse], -amount)

    def add_normalised(self, features: Features, amount: float) -> None:
        """w ← w + amount · φ / size², as if every feature had been divided by its size.

        A size is the root mean square of the feature's values in these steps. When it changes,
        the weight is first multiplied by old size² / new size², to put it into the new units.
        """
        self._step(self._array.cells_to_change(features), 0, features.values(), amount)

    def _step(self, starts: list[int], column: int, values: Iterable[float], amount: float) -> None:
        """`add_normalised`, on the cell that lies `column` places after each start."""
        array = self._array
        w, lags, squares = array.w, array.lags, array.squares
        amount, clock = float(amount), float(array.clock)
        for i, value in zip(starts, values):
            i += column
            if square := value * value:
                if not (mean := squares[i]):
                    mean = squares[i] = square
                elif mean != square:
                    mean, self.sizes_vary = array.rescale(i, square), True
                w[i] += (change := amount * value / mean)
                lags[i] += clock * change

    def tick(self) -> None:
        self._array.clock += 1

    def averaged(self) -> Self:
        result = copy.copy(self)
        result._array = self._array.averaged()
        return result


def vector(values: list[float]) -> np.ndarray:
    """The values as an array, not to be written to. That of indicators is ready-made."""
    return ones(len(values)) if values.count(1) == len(values) else np.array(values, float)
