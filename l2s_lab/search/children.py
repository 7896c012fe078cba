"""Expanding nodes: one call to the scorer for all their children."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from l2s_lab.search.features import Step
from l2s_lab.search.node import Heuristic, Node, StepScore, zero
from l2s_lab.search.problem import Problem, State


def expand(
    problem: Problem, node: Node, scorer: StepScore = zero, h: Heuristic | None = None
) -> list[Node]:
    """The children of a node, one for each legal action."""
    return list(Children(problem, [node], scorer, h))


def score_each(scorer: StepScore, problem: Problem, states: Sequence[State]) -> list[list[float]]:
    """For each state, the score of each legal action, one step at a time."""
    return [[scorer(Step(problem, s, a)) for a in problem.actions(s)] for s in states]


class Children:
    """The children of some nodes. Each is built when asked for, since a beam drops most unseen.

    The scorer is a function of one step's features, or has `score_actions(problem, states)`.
    The children are numbered k = 0, 1, ...: first those of the first node, and so on.
    """

    def __init__(
        self, problem: Problem, nodes: Sequence[Node], scorer: StepScore, h: Heuristic | None
    ) -> None:
        self.problem, self.nodes, states = problem, nodes, [node.state for node in nodes]
        self.ranks = [node.rank for node in nodes]
        batched = getattr(scorer, "score_actions", None)
        scores = [*batched(problem, states)] if batched else score_each(scorer, problem, states)
        # These come second, since a language model finds its actions in that batch.
        self.actions = [tuple(problem.actions(state)) for state in states]
        if (counts := [*map(len, self.actions)]) != [*map(len, scores)]:
            raise ValueError("score_actions must give each state one score for each legal action.")
        self.starts = [*accumulate(counts, initial=0)]
        self.g = np.concatenate(scores) + np.array([node.g for node in nodes]).repeat(counts)
        self.states: list[State] = []  # made in advance only for a heuristic to judge
        if h:
            self.states = [
                problem.result(s, a) for s, row in zip(states, self.actions) for a in row
            ]
        self.h = [*map(h, self.states)] if h else []
        self._built: dict[int, Node] = {}

    def child(self, k: int) -> Node:
        if k not in self._built:
            n = bisect_right(self.starts, k) - 1
            parent, i = self.nodes[n], k - self.starts[n]
            action, rank, g = self.actions[n][i], (*self.ranks[n], i), self.g.item(k)
            step = Step(self.problem, parent.state, action)
            state = self.states[k] if self.h else self.problem.result(parent.state, action)
            h = self.h[k] if self.h else 0
            self._built[k] = Node(state, parent, action, step, rank, g, h, parent.depth + 1)
        return self._built[k]

    def __iter__(self) -> Iterator[Node]:
        return map(self.child, range(len(self.g)))

    def best_first(self) -> Iterator[Node]:
        """The children from the highest g + h down. Of equals, the lowest number comes first."""
        priorities = self.g + self.h if self.h else self.g
        return map(self.child, (-priorities).argsort(kind="stable"))
