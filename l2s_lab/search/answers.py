"""What a user's `loss`, `reference` and `result` answer, checked as the library asks for it."""

from collections.abc import Hashable, Sequence
from math import inf
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from l2s_lab.search.problem import Action, Problem, State, writes_features
from l2s_lab.search.values import blame

if TYPE_CHECKING:
    from l2s_lab.search.example import Example


def checked_loss(example: "Example", state: State) -> float:
    """The loss of a goal, as a plain number."""
    return as_loss(example.loss(state), example, "loss", state)


def as_loss(loss: Any, example: "Example", method: str, state: State) -> Any:
    if type(loss) is int:
        return loss
    if isinstance(loss, np.generic | np.ndarray) and loss.size == 1:
        loss = loss.item()
    if not isinstance(loss, float | Real) or not -inf < float(loss):
        raise ValueError(
            f"{blame(example, method, example.problem, state)} it returns {loss!r:.60}, but a "
            "loss is a number, or math.inf for a forbidden output."
        )
    return loss + 0  # True becomes 1.


def reference_places(example: "Example", state: State, actions: tuple[Action, ...]) -> list[int]:
    """Where the reference's actions stand among the legal ones. It must accept one at least."""
    given, places = example.reference(state), []
    try:
        for action in () if isinstance(given, str) else given:
            places.append(actions.index(action))
    except (TypeError, ValueError):
        places = []
    if not places:
        raise ValueError(
            f"{blame(example, 'reference', example.problem, state)} it returns {given!r:.60}, but "
            f"it must return a list of one or more legal actions. Those are {list(actions)!r:.200}."
        )
    return places


def result_fault(problem: Problem, state: State, action: Action) -> str:
    """Why `result` cannot be searched at this step, or "" if it can."""
    one, other = problem.result(state, action), problem.result(state, action)
    if one is None:
        return f"{blame(problem, 'result', problem, state)} it returns None, not the next state."
    try:
        if len({state, one, other}) == len({state, one}) and one == other:
            return ""
    except TypeError:
        return (
            f"{blame(problem, 'result', problem, state)} a state must be hashable, such as a "
            f"tuple, and {one!r:.60} is not."
        )
    if type(one).__eq__ is object.__eq__:
        return (
            f"{blame(problem, 'result', problem, state)} a {type(one).__name__} has no __eq__, so "
            "no state is ever recognised. Make it a NamedTuple or a frozen dataclass."
        )
    return (
        f"{blame(problem, 'result', problem, state)} it gives two answers for the action "
        f"{action!r}: {one!r:.80} and {other!r:.80}. It must depend on the state alone. For a live "
        "simulator, use l2s_lab.tasks.simulator."
    )


def checked_actions(problem: Problem, state: State) -> list[Action]:
    """The legal actions, which must have an order, and be hashable if features are paired."""
    actions = problem.actions(state)
    start = f"{blame(problem, 'actions', problem, state)} it returns {actions!r:.60}, but"
    if not isinstance(actions, Sequence | np.ndarray):
        raise TypeError(f"{start} it must return a list or a tuple, whose order breaks ties.")
    if not writes_features(problem) and not all(isinstance(a, Hashable) for a in actions):
        raise TypeError(f"{start} an action must be hashable, such as a tuple.")
    return list(actions)


def require_pure(problem: Problem) -> None:
    """Refuse a problem whose first step gives states that are unhashable, or differ each time."""
    state = problem.initial
    for action in () if problem.is_goal(state) else checked_actions(problem, state)[:1]:
        # States with no __eq__ are each taken to be new, which is right in a tree.
        if type(state).__eq__ is not object.__eq__ and (
            why := result_fault(problem, state, action)
        ):
            raise ValueError(why)


def require_feature_method(problem: Problem) -> None:
    """Refuse a problem that has neither feature method, but has one with a name like theirs."""
    inherited = getattr(problem.state_features, "__func__", None) is Problem.state_features
    if writes_features(problem) or not inherited:
        return
    for name in dir(kind := type(problem)):
        if "feat" in name.lower() and not hasattr(Problem, name) and callable(getattr(kind, name)):
            raise TypeError(
                f"{kind.__name__} has {name}, but a learner calls only state_features(state) or "
                "features(state, action). Rename it."
            )
