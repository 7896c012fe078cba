"""An example is a problem with its gold: a loss, the y-good states and a reference policy."""

from abc import ABC, abstractmethod
from typing import ClassVar

from l2s_lab.search.exhaustive import fewest_steps, solution, tied
from l2s_lab.search.node import Node
from l2s_lab.search.problem import Action, Problem, State


class Example(ABC):
    """A training problem. Write `loss`; the rest follows from it by exhaustive search.

    In a space too large for that, write `best_loss`, or `is_good` and `reference`, and test
    them with `check_example`. If it has cycles, write the last two and set `step_loss`.
    """

    step_loss: float = 0  # what each step adds to the loss in training, to make a detour a mistake
    oracles: ClassVar[set[str]] = set()

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def __init_subclass__(cls) -> None:
        """Note which oracles the class writes. The others are derived, or are not asked."""
        names = ("best_loss", "is_good", "reference", "extra_margin")
        cls.oracles = {name for name in names if getattr(cls, name) is not getattr(Example, name)}

    @abstractmethod
    def loss(self, state: State) -> float:
        """How bad a goal state is. A forbidden output may have an infinite loss."""

    def best_loss(self, state: State) -> float:
        """The least loss still reachable from a state, found by trying everything."""
        return solution(self).losses[state]

    def is_good(self, state: State) -> bool:
        """Is the state y-good: on a way to a goal of least loss? With cycles, on a shortest way."""
        if "best_loss" not in self.oracles:
            return solution(self).is_good(state)
        return tied(self.best_loss(state), self.best_loss(self.problem.initial))

    def reference(self, state: State) -> list[Action]:
        """The actions that the reference policy accepts, from any state, even a wrong one."""
        if "best_loss" not in self.oracles:
            return solution(self).reference(state)
        problem, best = self.problem, self.best_loss(state)
        actions = problem.actions(state)
        return [a for a in actions if tied(self.best_loss(problem.result(state, a)), best)]

    def loss_per_step(self) -> float:
        """`step_loss`; or, if exhaustive search meets a cycle, just enough to break ties."""
        exhaustive = self.oracles <= {"extra_margin"}
        return self.step_loss or (solution(self).tie_break if exhaustive else 0)

    def is_good_node(self, node: Node) -> bool:
        """Is the node's state y-good and, if steps cost something, reached by a shortest way?"""
        if not self.is_good(node.state):
            return False
        return not self.loss_per_step() or fewest_steps(self, node.state) == node.depth

    def extra_margin(self, state: State) -> float:
        """How much further a state that is not y-good must fall behind, while LaSO trains.

        Override it to make some mistakes cost more than others.
        """
        return 0

    def estimate_loss(self, state: State) -> float | None:
        """The loss of a roll-out that a `horizon` cuts short here.

        With None, the reference runs on to a goal; or, with no teacher, the roll-out policy does.
        """
        return None
