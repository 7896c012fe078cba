"""Left-to-right labelling with features of the input and of the labels chosen so far."""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any, Literal, TypeAlias

from l2s_lab.search.problem import Features, State
from l2s_lab.tasks.labelling import Label, Labelling

History: TypeAlias = int | Literal["all"]


class Tagging(Labelling):
    """Labelling in which `rows[t]` holds the input features of slot t.

    Each input feature and each history feature is paired with the label being chosen.
    `history` is how many previous labels the features see, or "all".
    """

    def __init__(
        self,
        x: Sequence[Any],
        labels: Sequence[Label],
        rows: Sequence[Features],
        history: History = 2,
    ) -> None:
        super().__init__(x, labels)
        if history != "all" and not (isinstance(history, Integral) and history >= 0):
            raise ValueError(f'history must be a whole number or "all", not {history!r}.')
        if len(rows) != len(self.x):
            raise ValueError(f"{self.name!r} has {len(self.x)} slots but {len(rows)} rows.")
        self.rows, self.history = rows, history

    def state_features(self, state: State) -> Features:
        slot = state.index(None)
        if self.history == "all":
            past = _whole_history(state[:slot], min(len(state) - slot - 1, 3), self.labels)
        else:
            past = _recent(state[max(slot - self.history, 0) : slot], self.history)
        return {**self.rows[slot], **past}


@lru_cache(maxsize=4096, typed=True)
def _recent(prefix: tuple[Label, ...], n: int) -> Features:
    """The last label, the last two, ..., the last n. None stands before the first slot."""
    padded = (None,) * n + prefix
    return {("after", *padded[-k:]): 1 for k in range(1, n + 1)}


@lru_cache(maxsize=4096)
def _whole_history(prefix: tuple[Label, ...], left: int, labels: tuple[Label, ...]) -> Features:
    """The last two labels; and for each label, its uses so far (0, 1, more) with the slots left."""
    used = {("used", label, min(prefix.count(label), 2), left): 1 for label in labels}
    return {**_recent(prefix[-2:], 2), **used}
