"""The weights of a linear scorer, kept in an array and read like a dict."""

import copy
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from itertools import chain
from typing import Any

import numpy as np

from l2s_lab.search.problem import Action, Features

MAX_COLUMNS = 256  # If more actions than this turn up a few at a time, a table is mostly empty.


class WeightArray(MutableMapping[Any, Any]):
    """Feature -> weight. A feature is given a row of the array when its weight first changes.

    The array has a column for each action that has been paired with state features, so that the
    feature (name, action) is in the name's row, and all actions are scored by adding up rows.
    Any other feature has a row to itself. Row 0 stays zero, and stands for every unknown feature.

    A cell holds four numbers: the weight; its `lag`, for averaging; and a mean and a count for the
    feature's *size*, the root mean square of its values, other than 0, in normalised steps.
    `version` is replaced whenever a weight may change, so that stale scores can be recognised.
    """

    def __init__(self, weights: Features | None = None) -> None:
        self.clock = 0  # The mean of the weights over all ticks is w − lag / clock.
        self.too_many_actions, self.version = False, object()
        self._lay_out(())
        self.update(weights or {})

    def cell(self, feature: Any, make: bool = False) -> int:
        """A feature's cell, counting row by row. If it has none, that is 0, or else one is made."""
        if isinstance(feature, tuple) and len(feature) == 2 and feature[1] in self.columns:
            row = self.rows.get(feature[0]) or make and self._new_row(feature[0])
            return row * self.width + self.columns[feature[1]] if row else 0
        if make and feature not in self.singles:
            self.singles[feature] = self._next_row() * self.width
        return self.singles.get(feature, 0)

    def finder(self) -> Callable[[Any], int | None]:
        """`cell`; or, while there are no columns, the quicker look-up that it comes down to."""
        return self.cell if self.columns else self.singles.get

    def cells_to_change(self, features: Iterable[Any]) -> list[int]:
        """The cell of each feature, which is made if need be."""
        self.version, cell = object(), self.finder()
        return [cell(feature) or self.cell(feature, make=True) for feature in features]

    def rows_to_change(self, names: Iterable[Any]) -> list[int]:
        """The first cell in the row of each state feature, which is made if need be."""
        self.version, row, width = object(), self.rows.get, self.width
        return [(row(name) or self._new_row(name)) * width for name in names]

    def _new_row(self, name: Any) -> int:
        row = self.rows[name] = self._next_row()
        return row

    def _next_row(self) -> int:
        if self.used == len(self.table):
            larger = np.zeros((4, 4 * self.used, self.width))  # Unused rows take no memory yet.
            larger[:, : self.used] = self.array
            self._hold(larger)
        self.used += 1
        return self.used - 1

    def has_columns(self, actions: tuple[Action, ...]) -> bool:
        """Has each of these actions a column? New ones are made, unless they would be too many."""
        if actions is self.actions or actions == self.actions:
            return True
        if not self.too_many_actions and not all(map(self.columns.__contains__, actions)):
            every = tuple(dict.fromkeys(self.actions + actions)) if self.actions else actions
            self.too_many_actions = len(every) > max(MAX_COLUMNS, len(actions))
            features = list(self)
            numbers = self.numbers(features)
            self._lay_out(() if self.too_many_actions else every)
            self.set_numbers(features, numbers)
        return not self.too_many_actions

    def _lay_out(self, actions: tuple[Action, ...]) -> None:
        """Start an empty array with these columns."""
        self.actions, self.columns = actions, {action: i for i, action in enumerate(actions)}
        self.rows: dict[Any, int] = {}  # for each name that is paired with the actions
        self.singles: dict[Any, int] = {}  # the cell of each other feature
        self.used, self.width = 1, len(actions) or 1
        self._hold(np.zeros((4, 16, self.width)))

    def _hold(self, array: np.ndarray) -> None:
        self.array, self.table = array, array[0]
        # Reading one number from a memoryview is several times quicker than from an array.
        self.w, self.lags, self.squares, self.counts = (plane.ravel().data for plane in array)

    def __getstate__(self) -> dict[str, Any]:
        views = ("table", "w", "lags", "squares", "counts")
        state = {name: value for name, value in vars(self).items() if name not in views}
        return state | {"array": self.array[:, : self.used]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._hold(np.array(self.array, order="C"))

    def averaged(self) -> "WeightArray":
        """A copy with the mean of the weights at every tick of the clock."""
        result = copy.copy(self)  # `__setstate__` gives it an array of its own.
        result.rows, result.singles = self.rows.copy(), self.singles.copy()
        result.version, result.clock = object(), 0
        w, lags = result.array[:2]
        lags /= self.clock or 1
        w -= lags
        lags[:] = 0
        return result

    def rescale(self, i: int, square: float) -> float:
        """Take one more value into a cell's mean square, and put its weight into the new units."""
        self.counts[i] += 1
        old = self.squares[i]
        new = self.squares[i] = old + (square - old) / (self.counts[i] + 1)
        self.w[i] *= old / new
        self.lags[i] *= old / new
        return new

    def size(self, feature: Any) -> float:
        """A feature's size, or 0 if it has been in no normalised step."""
        return self.squares[self.cell(feature)] ** 0.5

    def numbers(self, features: Iterable[Any]) -> np.ndarray:
        """The four numbers of each feature, a column for each."""
        return self.array.reshape(4, -1)[:, [*map(self.cell, features)]]

    def set_numbers(self, features: Iterable[Any], numbers: Any) -> None:
        cells = self.cells_to_change(features)  # This comes first, as it may replace the array.
        self.array.reshape(4, -1)[:, cells] = numbers

    # These make it read like a dict. Of the pairs, it lists those that are not all zero.

    def __getitem__(self, feature: Any) -> float:
        cell = self.cell(feature)
        if not (self.w[cell] or self.lags[cell] or self.squares[cell] or feature in self.singles):
            raise KeyError(feature)
        return self.w[cell]

    def __setitem__(self, feature: Any, weight: float) -> None:
        (cell,) = self.cells_to_change([feature])
        self.lags[cell] += self.clock * (weight - self.w[cell])
        self.w[cell] = float(weight)

    def __delitem__(self, feature: Any) -> None:
        self[feature] -= self[feature]  # This raises KeyError if there is none.
        self.array.reshape(4, -1)[:, self.cell(feature)] = 0
        self.singles.pop(feature, None)

    def __iter__(self) -> Iterator[Any]:
        names = list(self.rows)
        rows, columns = self._pairs_set().nonzero()
        pairs = ((names[r], self.actions[c]) for r, c in zip(rows.tolist(), columns.tolist()))
        return chain(self.singles, pairs)

    def __len__(self) -> int:
        return len(self.singles) + int(self._pairs_set().sum())

    def _pairs_set(self) -> Any:
        return self.array[:, [*self.rows.values()]].any(axis=0)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __or__(self, other: Features) -> dict[Any, Any]:
        return {**self, **other}

    def copy(self) -> dict[Any, float]:
        return dict(self)
