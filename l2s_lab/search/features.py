"""Where the library asks a problem for its features: for one action, or for all of a state's."""

from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from typing import Any

from l2s_lab.search.problem import Action, Features, Problem, State, paired, writes_features
from l2s_lab.search.values import all_plain, as_numbers


class Step(Mapping[Any, Any]):
    """An action taken in a state. As a mapping it is the step's features, computed on demand."""

    __slots__ = ("_features", "action", "problem", "shared", "state")

    def __init__(self, problem: Problem, state: State, action: Action) -> None:
        self.problem, self.state, self.action = problem, state, action
        self.shared: Features | None = None  # the state's features, if `Options` has found them
        self._features: Features | None = None

    def features(self) -> Features:
        if self._features is None and self.shared is not None:
            self._features = paired(self.shared, self.action)
        elif self._features is None:
            given = self.problem.features(self.state, self.action)
            self._features = as_numbers(given, self.problem, "features", self.state)
        return self._features

    def __getitem__(self, name: Any) -> Any:
        return self.features()[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.features())

    def __len__(self) -> int:
        return len(self.features())

    def items(self) -> ItemsView[Any, Any]:
        return self.features().items()

    def values(self) -> ValuesView[Any]:
        return self.features().values()

    def __repr__(self) -> str:
        return repr(self.features())


class Options(Sequence[Features]):
    """The legal actions of one state. As a sequence, it has each action's features.

    If the problem writes only `state_features`, they are `shared`, and paired with each action.
    If it writes `features`, there is a vector for `each` action.
    """

    __slots__ = ("actions", "each", "problem", "scored_at", "scores", "shared", "state")
    scores: Any  # The linear scorer leaves them here, with its weights' version in `scored_at`.

    def __init__(self, problem: Problem, state: State) -> None:
        self.problem, self.state, self.actions = problem, state, tuple(problem.actions(state))
        self.shared: Features | None = None
        self.each: Sequence[Features] = ()
        self.scored_at: Any = None
        if writes_features(problem):
            self.each = [problem.features(state, action) for action in self.actions]
            if not all_plain(self.each):
                self.each = [as_numbers(given, problem, "features", state) for given in self.each]
        elif self.actions:
            self.shared = as_numbers(
                problem.state_features(state), problem, "state_features", state
            )

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, i: Any) -> Any:
        if isinstance(i, slice):
            return list(self)[i]
        step = Step(self.problem, self.state, self.actions[i])
        step.shared, step._features = self.shared, self.each[i] if self.each else None
        return step
