"""The random inputs that the lessons' exercises share, and readers of typed predictions.

A check that tries only the running example accepts answers that assume it. So the `any_`
functions vary everything that a task leaves open. Each takes the check's `rng`, and most take its
`size`, from 1 to 5. Size 1 stays close to the running example, so that the smallest failing case
is easy to read.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count, pairwise, product
from math import isfinite
from numbers import Real
from random import Random
from typing import Any

from l2s_lab.exercises.values import brief
from l2s_lab.learning.linear import LinearScorer
from l2s_lab.search.example import Example
from l2s_lab.search.loop import beam, search
from l2s_lab.search.node import Heuristic, zero
from l2s_lab.search.problem import Action, Features, Problem, State
from l2s_lab.tasks.labelling import AnyOrderLabelling, Labelled, Labelling, abc, hamming
from l2s_lab.views import Stepper, search_frames


def gold_labels(rng: Random, slots: int) -> tuple[str, ...]:
    return tuple(rng.choices("ABC", k=slots))


def toy(rng: Random, slots: int, any_order: bool = False) -> Labelled:
    """The running example with a random gold."""
    return abc("".join(gold_labels(rng, slots)), any_order=any_order)


def any_labels(rng: Random) -> tuple[Any, ...]:
    """Letters, numbers that include 0, or longer names that are not in alphabetical order."""
    return rng.choice([("A", "B", "C"), (0, 1, 2), ("VB", "NN")])


def more_labels(rng: Random) -> tuple[Any, ...]:
    """Five labels: names of which one begins another, or numbers that do not start at 0."""
    return rng.choice([("N", "NN", "NNS", "V", "VB"), (10, 1, 0, -1, 7)])


def half_hamming(output: Sequence[Any], gold: Sequence[Any]) -> float:
    """Half a point for each wrong label."""
    return hamming(output, gold) / 2


def any_toy(rng: Random, slots: int) -> Labelled:
    """A left-to-right example with any labels. Some of four slots have a fractional loss."""
    labels, loss = any_labels(rng), rng.choice([hamming, half_hamming]) if slots == 4 else hamming
    return Labelled(Labelling("pqrstuvw"[:slots], labels), rng.choices(labels, k=slots), loss)


class Routes(Problem):
    """A space given as a table, {state: {action: next state}}. A state with no row is a goal.

    The search starts in the first row's state. Each step has one feature, such as "0:x".
    """

    def __init__(self, table: dict[State, dict[Action, State]]) -> None:
        self.table, self.initial, self.name = table, next(iter(table)), "routes"

    def actions(self, state: State) -> list[Action]:
        return list(self.table.get(state, ()))

    def result(self, state: State, action: Action) -> State:
        if action not in self.actions(state):
            raise ValueError(f"{action!r} is not a legal action in the state {state!r}.")
        return self.table[state][action]

    def is_goal(self, state: State) -> bool:
        return state not in self.table

    def features(self, state: State, action: Action) -> Features:
        return {f"{state}:{action}": 1}

    def __repr__(self) -> str:
        return f"Routes({self.table})"


class Routed(Example):
    """Routes without a cycle, and the loss of each goal. There is no gold to copy."""

    problem: Routes

    def __init__(self, problem: Routes, losses: dict[State, float]) -> None:
        super().__init__(problem)
        self.losses = losses

    def loss(self, state: State) -> float:
        if state not in self.losses:
            raise ValueError(f"Only a goal has a loss, and {state!r} is not a goal.")
        return self.losses[state]

    def best_loss(self, state: State) -> float:
        if self.problem.is_goal(state):
            return self.loss(state)
        return min(map(self.best_loss, self.problem.table[state].values()))

    def __repr__(self) -> str:
        return f"Routed({self.problem}, losses={self.losses})"


def any_routes(rng: Random, size: int, *, skips: bool = True, early: bool = True) -> Routed:
    """A space up to `size + 1` steps deep that fills no slots.

    States are numbers from 0, or letters. Each has its own one to four actions, and paths merge.
    Losses tie, may be fractions, and need not include 0. With `skips`, paths of different lengths
    may meet in one state. With `early`, goals lie at several depths.
    """
    names = rng.choice([count(), iter("sabcdefghijklmnopqrtuvwxyz")])
    actions: Any = rng.choice([list("wxyz"), [0, 1, 2, 3], ["up", "on", "down", "off"]])
    widths = [1, *(rng.randint(2, 3 + (size > 2)) for _ in range(size + 1))]
    layers = [[next(names) for _ in range(width)] for width in widths]
    table: dict[State, dict[Action, State]] = {}
    reached = {layers[0][0]}
    for depth, (layer, below) in enumerate(pairwise(layers)):
        here = [state for state in layer if state in reached]
        for state in here:
            if early and state != here[0] and rng.random() < 0.25:
                continue  # This state is an early goal.
            least = 2 if state == here[0] else 1
            targets = rng.sample(below, rng.randint(least, len(below)))
            if skips and depth < size and len(targets) > 1 and rng.random() < 0.2:
                targets[-1] = rng.choice(layers[depth + 2])
            table[state] = dict(zip(rng.sample(actions, len(targets)), targets))
            reached.update(targets)
    goals = [state for layer in layers for state in layer if state in reached - table.keys()]
    losses: Any = rng.choice([[0, 1, 2, 3], [0, 0, 1, 5], [0.25, 0.5, 1.5], [12, 12, 15, 140]])
    return Routed(Routes(table), {goal: rng.choice(losses) for goal in goals})


def wrong_changes(output: Sequence[Any], gold: Sequence[Any]) -> float:
    """2 wherever only one of output and gold changes its label, and 1/4 for each wrong label.

    The gold is the only best output, but after a mistake it is often best to leave the gold.
    """
    pairs = zip(pairwise(output), pairwise(gold))
    return 2 * sum((a == b) != (y == z) for (a, b), (y, z) in pairs) + hamming(output, gold) / 4


class WithLoss(Labelled):
    """A labelling example that names its loss when a failing case is shown."""

    def __init__(self, problem: Labelling, gold: Sequence[Any], loss: Callable[..., float]) -> None:
        super().__init__(problem, gold, loss)
        self.loss_name = loss.__name__

    def __repr__(self) -> str:
        return f"Labelled({self.problem!r}, gold={self.gold!r}, loss={self.loss_name})"


def any_labelled(rng: Random, size: int, *, any_order: bool = False) -> Labelled:
    """Two to four slots with any labels, under a loss that often makes copying the gold wrong."""
    labels, slots = any_labels(rng), min(size + 1, 3 if any_order else 4)
    problem = (AnyOrderLabelling if any_order else Labelling)("pqrs"[:slots], labels)
    loss = rng.choice([hamming, half_hamming, wrong_changes, wrong_changes])
    return WithLoss(problem, rng.choices(labels, k=slots), loss)


def any_example(rng: Random, size: int) -> Example:
    """The running example at size 1. Above that: routes, or labelling in either order."""
    if size == 1:
        return toy(rng, 2)
    if rng.random() < 0.6:
        return any_routes(rng, size - 1)
    return any_labelled(rng, size, any_order=rng.random() < 0.25)


def reachable(problem: Problem) -> list[State]:
    """Every state of a small space, the nearest first."""
    states, seen = [problem.initial], {problem.initial}
    for state in states:  # The list grows as it is read.
        for action in () if problem.is_goal(state) else problem.actions(state):
            if (child := problem.result(state, action)) not in seen:
                seen.add(child)
                states.append(child)
    return states


def any_state(rng: Random, problem: Problem) -> State:
    """A state on a random path, with a decision left to make."""
    path = [problem.initial]
    while not problem.is_goal(path[-1]):
        path.append(problem.result(path[-1], rng.choice(problem.actions(path[-1]))))
    return rng.choice(path[:-1])


def any_policy(rng: Random, problem: Problem) -> Callable[[Problem, State], Action]:
    """A policy that has one arbitrary legal action for each state. Its docstring describes it."""
    seed = rng.random()

    def policy(problem: Problem, state: State) -> Action:
        state = tuple(state) if isinstance(state, list) else state
        return Random(f"{seed} {state}").choice(problem.actions(state))

    deciding = [state for state in reachable(problem) if not problem.is_goal(state)]
    choices = [f"{policy(problem, s)!r} in ({problem.describe(s)})" for s in deciding[:16]]
    policy.__doc__ = ", ".join(choices) + (", ..." if deciding[16:] else "")
    return policy


def any_scores(rng: Random, n: int, *, ties: bool = False) -> list[float]:
    """Numbers that are small, or fractions, or all far below 0, or all far above it.

    They all differ unless `ties` is set. Their sums are exact in floating point.
    """
    whole = rng.choices(range(-2, 3), k=n) if ties else rng.sample(range(-n, n + 1), n)
    scale, shift = rng.choice([(1, 0), (1, 0), (1 / 8, 0), (1, -1000 - n), (1, 1000 + n)])
    return [scale * number + shift for number in whole]


def any_weights(rng: Random, problem: Problem, *, ties: bool = False) -> dict[Any, float]:
    """One of `any_scores` for each feature of a small problem."""
    deciding = [state for state in reachable(problem) if not problem.is_goal(state)]
    steps = (problem.features(s, action) for s in deciding for action in problem.actions(s))
    names = list(dict.fromkeys(name for features in steps for name in features))
    return dict(zip(names, any_scores(rng, len(names), ties=ties)))


def any_width(rng: Random, size: int) -> int:
    """A beam width, from 1 up to `size + 1`."""
    return rng.randint(1, size + 1)


def gold_of(example: Labelled) -> str:
    """The gold, for the heading of a stepper."""
    return f"gold ({example.problem.describe(example.gold)})"


def toy_weights(rng: Random, example: Labelled) -> dict[str, int]:
    """A different small weight for each of a toy example's features."""
    names = [f"{item}{label}" for item, label in product(example.problem.x, example.problem.labels)]
    return dict(zip(names, rng.sample(range(-len(names), len(names)), len(names))))


def partial_state(rng: Random, gold: tuple[Any, ...], filled: int, any_order: bool) -> State:
    """A state with this many slots filled, each more often right than not."""
    slots = rng.sample(range(len(gold)), filled) if any_order else range(filled)
    return tuple(
        rng.choice([y, y, y, *"ABC"]) if slot in slots else None for slot, y in enumerate(gold)
    )


def as_labels(answer: Any) -> Any:
    """Call a prediction of a left-to-right state: "ab" and "A B -" are both ("A", "B")."""
    said = answer()
    if isinstance(said, str):
        said = re.sub(r"(?<=\w)-(?=\w)", "", said)  # in "A-C", the hyphen is no empty slot
    if isinstance(said, str | tuple | list):
        text = "".join("-" if item is None else str(item) for item in said).upper()
        slots = "".join(c for c in text.replace("NONE", "-") if c.isalnum() or c in "-_")
        return tuple(
            int(c) if c.isdecimal() else c if c.isalnum() else None for c in slots.rstrip("-_")
        )
    return said


def paths(slots: int, labels: str) -> list[str]:
    """The name of every step of a Tree, shortest first."""
    return ["".join(path) for n in range(1, slots + 1) for path in product(labels, repeat=n)]


def read_scores(result: Any, names: list[str]) -> dict[str, float] | str:
    """A learner's dict of numbers, with 0 for the names left out; or what is wrong with it."""
    if not isinstance(result, Mapping):
        return f"Return a dict from names to numbers, such as `{{'{names[0]}': 1}}`."
    for name, value in result.items():
        if name not in names:
            return f"The key `{brief(name)}` is not one of {', '.join(names)}."
        if not isinstance(value, Real) or not isfinite(value):
            return f"The value for `{name}` must be a finite number."
    return {name: float(result.get(name, 0)) for name in names}


def tree_stepper(problem: Problem, scores: Features, width: int | None, h: Heuristic = zero) -> Any:
    """The best-first search of a problem under these weights, as a stepper."""
    steps = search(problem, LinearScorer(scores), beam(width), h=h)
    return Stepper(search_frames(problem, steps))
