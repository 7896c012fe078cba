"""Give every slot a label. A state is a tuple of labels, with None in the empty slots."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias, TypeVar

from l2s_lab.search.example import Example
from l2s_lab.search.exhaustive import tied
from l2s_lab.search.problem import Action, Features, Problem, State

Label: TypeAlias = Hashable
Loss: TypeAlias = Callable[[Sequence[Any], Sequence[Any]], float]
AnyLoss = TypeVar("AnyLoss", bound=Callable[..., float])

MAX_SEARCHED = 4_096  # states; a larger space is not searched exhaustively


def gold_is_best(loss: AnyLoss) -> AnyLoss:
    """Mark a loss whose only best output is the gold, and for which no label beats the gold one.

    `Labelled` then needs no search to find the y-good states and the reference.
    """
    vars(loss)["gold_is_best"] = True
    return loss


@gold_is_best
def hamming(output: Sequence[Label], gold: Sequence[Label]) -> int:
    """The number of wrong labels."""
    return sum(a != b for a, b in zip(output, gold, strict=True))


@gold_is_best
def whole_output(output: Sequence[Label], gold: Sequence[Label]) -> int:
    """1 if any label is wrong, else 0."""
    return int(hamming(output, gold) > 0)


def agrees(state: State, gold: Sequence[Label]) -> bool:
    """Has every filled slot its gold label?"""
    return all(label is None or label == y for label, y in zip(state, gold))


class Labelling(Problem):
    """Label the items of `x` from left to right. An action is a label."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """A subclass with `state_features` pairs them with the label, as any problem does."""
        super().__init_subclass__(**kwargs)
        if cls.features is Labelling.features and cls.state_features is not Problem.state_features:
            cls.features = Problem.features  # type: ignore[method-assign]

    def __init__(self, x: Sequence[Any], labels: Sequence[Label]) -> None:
        self.x, self.labels = tuple(x), tuple(labels)
        if not self.labels or None in self.labels or len(set(self.labels)) < len(self.labels):
            raise ValueError(f"Labels must be distinct and not None; got {self.labels}.")
        self.initial = (None,) * len(self.x)
        self.name = " ".join(map(str, self.x))

    def actions(self, state: State) -> Sequence[Action]:
        return () if self.is_goal(state) else self.labels

    def result(self, state: State, action: Action) -> State:
        slot, label = self.assignment(state, action)
        return (*state[:slot], label, *state[slot + 1 :])

    def is_goal(self, state: State) -> bool:
        return None not in state

    def assignment(self, state: State, action: Action) -> tuple[int, Label]:
        """The slot that an action fills, and the label that it puts there."""
        return state.index(None), action

    def features(self, state: State, action: Action) -> Features:
        """One feature a step: the item joined to its label, such as "pA"."""
        slot, label = self.assignment(state, action)
        return {f"{self.x[slot]}{label}": 1}

    def describe(self, state: State) -> str:
        quoted = {None: "-", "-": "'-'", "": "''"}
        return " ".join(quoted.get(label, str(label)) for label in state)

    def count_states(self) -> int:
        k, t = len(self.labels), len(self.x)
        return (k ** (t + 1) - 1) // (k - 1) if k > 1 else t + 1

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.x!r}, labels={self.labels!r})"


class AnyOrderLabelling(Labelling):
    """Label the items of `x` in any order. An action is a pair (slot, label)."""

    def actions(self, state: State) -> Sequence[Action]:
        empty = [slot for slot, label in enumerate(state) if label is None]
        return [(slot, label) for slot in empty for label in self.labels]

    def assignment(self, state: State, action: Action) -> tuple[int, Label]:
        return action

    def count_states(self) -> int:
        return (len(self.labels) + 1) ** len(self.x)


class Labelled(Example):
    """A labelling problem with its gold labels and a loss, `loss(output, gold)`.

    Under a loss that is marked `gold_is_best`, the oracles copy the gold. Under any other they are
    exact in spaces of up to 4,096 states. In larger ones they take the gold labels to be the best
    way to fill the empty slots, as they are if the loss adds up over slots; if yours does not,
    override `best_loss`.
    """

    problem: Labelling

    def __init__(self, problem: Labelling, gold: Sequence[Label], loss: Loss = hamming) -> None:
        super().__init__(problem)
        self.gold, self._loss = tuple(gold), loss
        if len(self.gold) != len(problem.x):
            raise ValueError(
                f"{problem.name!r} has {len(problem.x)} slots but {len(self.gold)} gold labels."
            )
        for label in self.gold:
            if label not in problem.labels:
                raise ValueError(f"The gold label {label!r} is not one of {problem.labels}.")

    @gold_is_best  # if the given loss is marked too
    def loss(self, state: State) -> float:
        return self._loss(state, self.gold)

    def best_loss(self, state: State) -> float:
        if not self._gold_is_best() and self.problem.count_states() <= MAX_SEARCHED:
            return super().best_loss(state)
        return self.loss(tuple(y if label is None else label for label, y in zip(state, self.gold)))

    def is_good(self, state: State) -> bool:
        return agrees(state, self.gold) if self._gold_is_best() else super().is_good(state)

    def reference(self, state: State) -> list[Action]:
        """The actions that keep the least loss within reach, with the gold labels first."""
        problem, golden, others = self.problem, [], []
        for action in problem.actions(state):
            slot, label = problem.assignment(state, action)
            if label == self.gold[slot]:
                golden.append(action)
            else:
                others.append(action)
        if self._gold_is_best():
            return golden
        losses = [self.best_loss(problem.result(state, action)) for action in golden + others]
        least = min(losses, default=0)
        return [action for action, loss in zip(golden + others, losses) if tied(loss, least)]

    def _gold_is_best(self) -> bool:
        return hasattr(self.loss, "gold_is_best") and hasattr(self._loss, "gold_is_best")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.problem!r}, gold={self.gold!r})"


def abc(gold: Sequence[str] = "ABC", *, any_order: bool = False, loss: Loss = hamming) -> Labelled:
    """The running example: items p, q, r, ..., labels A, B, C, and a gold such as "ABC"."""
    labels = [c for c in "".join(gold).upper() if c not in " ,()'\"\t"]
    items = "pqrstuvwxyz"
    if not 1 <= len(labels) <= len(items):
        raise ValueError(f"Give 1 to {len(items)} gold labels from A, B and C, such as ABC.")
    order = AnyOrderLabelling if any_order else Labelling
    return Labelled(order(items[: len(labels)], "ABC"), labels, loss)
