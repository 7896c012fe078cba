"""From the names of input features to their ids, which count from 1.

A built-in feature is named "template=value". Each template's values come in one array, so the
names need not be spelt out one by one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np

from l2s_lab.tagger.strings import Index, Strings


class Fixed:
    """Knows the features of a trained model, and gives any other the id 0."""

    _latest: tuple[Any, Any] = None, None  # some values, and their places in the index

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def __getstate__(self) -> dict[str, Any]:
        return {"names": self.names}

    @cached_property
    def by_name(self) -> dict[str, int]:
        return dict(zip(self.names, count(1)))

    @cached_property
    def by_template(self) -> tuple[dict[str, np.ndarray], Index]:
        """Each prefix's ids by value, and the values. The last id, 0, is for any other value."""
        prefixes: dict[str, int] = defaultdict(count().__next__)
        values: dict[str, int] = defaultdict(count().__next__)
        rows, columns = [], []
        for template, sign, value in (name.partition("=") for name in self.names):
            rows.append(prefixes[template + sign])
            columns.append(values[value])
        table = np.zeros((len(prefixes), len(values) + 1), np.int32)
        table[rows, columns] = np.arange(1, len(rows) + 1)
        return dict(zip(prefixes, table)), Index(Strings.of(list(values)))

    def ids(self, names: Iterable[str]) -> Iterator[int]:
        return map(self.by_name.get, names, repeat(0))

    def template_ids(self, prefix: str, values: Strings) -> np.ndarray:
        (ids, index), (latest, places) = self.by_template, self._latest
        if prefix not in ids:
            return np.zeros(values.size, np.int32)
        if values is not latest:  # The templates of one window share their values.
            _, places = self._latest = values, index.find(values)
        return ids[prefix].take(places)


class Growing:
    """Gives every feature an id. Those that are known keep theirs."""

    def __init__(self, known: Fixed) -> None:
        self._known = known
        self._ids = defaultdict(count(len(known.names) + 1).__next__, known.by_name)
        self._templates: list[tuple[int, str, Strings]] = []  # each with its first id

    @property
    def end(self) -> int:
        """One past the last id."""
        return 1 + len(self._ids) + sum(values.size for *_, values in self._templates)

    def ids(self, names: Iterable[str]) -> Iterator[int]:
        return map(self._ids.__getitem__, names)

    def template_ids(self, prefix: str, values: Strings) -> np.ndarray:
        first, (numbers, distinct) = self.end, values.numbered()
        self._templates.append((first, prefix, values.take(distinct)))
        known = self._known.template_ids(prefix, values)
        return np.where(known, known, first + numbers).astype(np.int32)

    def keep(self, ids: np.ndarray) -> Fixed:
        """The vocabulary of some ids, which are in order."""
        names = list(self._ids)
        names = [names[i - 1] for i in ids[ids <= len(names)].tolist()]
        for first, prefix, values in self._templates:
            start, end = np.searchsorted(ids, [first, first + values.size])
            names += [prefix + value for value in values.take(ids[start:end] - first).tolist()]
        return Fixed(names)
