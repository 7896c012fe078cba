"""What LaSO learns from one error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np

from l2s_lab.learning.scorers import Scorer, difference, mean
from l2s_lab.search.node import Node, rescore, total
from l2s_lab.search.problem import Features

UpdateRule: TypeAlias = Callable[[list[Features], list[Features]], Features]


def mean_update(sibs: list[Features], nodes: list[Features]) -> Features:
    """Δ = mean φ of the siblings − mean φ of the popped node and the queue."""
    return difference(mean(sibs), mean(nodes))


def best_update(sibs: list[Features], nodes: list[Features]) -> Features:
    """Δ = mean φ of the siblings − φ of the best node."""
    return difference(mean(sibs), nodes[0])


@dataclass(slots=True)
class Update:
    """One error and what was learned from it. The weights listed are those that Δ touches."""

    error: int  # type 1 or 2
    before: tuple[Node, ...]  # the popped node, then the queue
    siblings: tuple[Node, ...]
    delta: Features
    w_before: Features
    w_after: Features
    after: tuple[Node, ...] = ()  # the new queue; empty if the example is abandoned

    @property
    def node(self) -> Node:
        """The popped node."""
        return self.before[0]

    @property
    def is_violation(self) -> bool:
        """Is w · Δ ≤ 0, up to rounding? The perceptron's proof needs it to be."""
        terms = (self.w_before[name] * change for name, change in self.delta.items())
        return bool(sum(t.sum() if isinstance(t, np.ndarray) else t for t in terms) <= 1e-9)

    @property
    def tells_apart(self) -> bool:
        """Do the features differ between the siblings and the queue, even if Δ cancels?"""
        return bool(self.delta) or any(n.phi() != self.siblings[0].phi() for n in self.before)


def learn(
    scorer: Scorer, update: UpdateRule, error: int, sibs: Sequence[Node], nodes: Sequence[Node]
) -> Update:
    """Work out Δ and add it to the weights."""
    phi = path_gradient(scorer)  # the gradient of g, which for a linear scorer is φ
    delta = update([phi(sib) for sib in sibs], [phi(node) for node in nodes])
    scored = tuple(rescore(sib, scorer) for sib in sibs)
    before = {name: scorer.weight(name) for name in delta}
    scorer.add(delta)
    after = {name: scorer.weight(name) for name in delta}
    return Update(error, tuple(nodes), scored, delta, before, after)


def path_gradient(scorer: Scorer) -> Callable[[Node], Features]:
    """A function that adds up the gradients along a path. A node that paths share is done once."""
    gradient = cache(lambda node: scorer.gradient(node.features))
    return lambda node: total(map(gradient, node.path()[1:]))
