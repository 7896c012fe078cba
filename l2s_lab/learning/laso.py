"""LaSO (Daumé and Marcu 2005): search as at prediction time, and learn from each error."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from inspect import Parameter, signature
from itertools import pairwise

import numpy as np

from l2s_lab.learning.alma import ALMAScorer
from l2s_lab.learning.explanation import Decision
from l2s_lab.learning.learner import FEATURES_TIE, Learner, shuffled
from l2s_lab.learning.linear import LinearScorer
from l2s_lab.learning.scorers import Scorer
from l2s_lab.learning.updates import Update, UpdateRule, best_update, learn, mean_update
from l2s_lab.learning.violations import early_update, max_violation
from l2s_lab.search import Example, Node, Problem, SearchStep, beam, find_error
from l2s_lab.search.arguments import require_choice, require_margin
from l2s_lab.search.closed import Closed
from l2s_lab.search.goals import best_goals
from l2s_lab.search.goodness import GoodNodes
from l2s_lab.search.loop import Enqueue, advance, checked_queue
from l2s_lab.search.node import Heuristic, rescore, root
from l2s_lab.search.problem import MAX_STEPS, State, limited_steps


def laso(
    example: Example,
    scorer: Scorer,
    enqueue: Enqueue,
    update: UpdateRule,
    *,
    level: bool = False,
    h: Heuristic | None = None,
    siblings: Callable[[Example, Node], Sequence[Node]] | None = None,
) -> Iterator[SearchStep | Update]:
    """One pass over one example. The scorer's weights change as the steps are consumed."""
    problem, good, expanded = example.problem, GoodNodes(example), Closed()
    queue: tuple[Node, ...] = (root(problem, h),)
    for _ in limited_steps(2 * MAX_STEPS):  # An update may follow each step of the search.
        node = queue[0]
        step: SearchStep | Update
        if error := find_error(example, queue):
            sibs = siblings(example, node) if siblings else good.at(node.depth)
            step = learn(scorer, update, error, sibs, queue)
            step.after = checked_queue(enqueue([], [rescore(sib, scorer, h) for sib in sibs]))
            expanded = Closed(step.after)
        elif problem.is_goal(node.state):
            yield SearchStep(queue, popped=(node,))
            return
        else:
            step = advance(problem, queue, expanded, scorer, enqueue, h, level)
        yield step
        queue = step.after


@dataclass(eq=False)
class LaSO(Learner):
    """Learning as search optimisation.

    The basic algorithm is `LaSO(b, search="best-first", update="mean", average=False)`.

    Args:
        beam: How many nodes the queue keeps; None keeps them all.
        search: "level" expands the whole beam at once, "best-first" one node at a time.
        update: "best", "mean", "early", "max-violation" or "alma".
        margin: In training, lower each y-good node's priority by this much, so that a narrow
            win counts as an error. "alma" sets a margin of its own. An example's `extra_margin`
            adds to it.
        h: A heuristic, `h(state)` or `h(problem, state)`. Nodes are ranked by g + h, in training
            and in prediction, so the weights learn what h leaves out.
        average: Predict with the mean of the weights after every example.
        scorer: A scorer to start from, which is copied with its weights. By default, linear
            with w = 0.
        epochs: Passes over the examples.
        seed: Fixes the order of the examples in each pass.

    After training, `scorer_` predicts, and `updates_` and `violations_` hold a count per epoch.
    """

    beam: int | None = 1
    _: KW_ONLY
    search: str = "level"
    update: str = "best"
    margin: float = 0
    average: bool = True
    scorer: Scorer | None = None
    h: Callable[..., float] | None = None

    def run_epochs(self, examples: list[Example], rng: np.random.Generator) -> Iterator[None]:
        default = ALMAScorer() if self.update == "alma" else LinearScorer()
        scorer = default if self.scorer is None else copy.deepcopy(self.scorer)
        self.updates_: list[int] = []
        self.violations_: list[int] = []
        told_apart = False
        for _ in range(self.epochs):
            violations = []
            for example in shuffled(examples, rng):
                for step in self.steps(example, scorer):
                    if isinstance(step, Update):
                        violations.append(step.is_violation)
                        told_apart = told_apart or step.tells_apart
                scorer.tick()
            self.updates_.append(len(violations))
            self.violations_.append(sum(violations))
            self.scorer_ = scorer.averaged() if self.average else scorer
            self.stuck_ = FEATURES_TIE if violations and not told_apart else ""
            yield

    def steps(self, example: Example, scorer: Scorer) -> Iterator[SearchStep | Update]:
        """One pass over one example with these settings. It changes `scorer`."""
        self.validate()
        enqueue, h = beam(self.beam), self.heuristic(example.problem)
        if self.update == "alma":
            if not isinstance(scorer, ALMAScorer):
                raise ValueError('update="alma" needs an ALMAScorer, or no scorer at all.')
            h = with_margin(h, example, lambda: scorer.margin)
        elif self.margin or "extra_margin" in example.oracles:
            h = with_margin(h, example, lambda: self.margin)
        if self.update == "early":
            return early_update(example, scorer, enqueue, h)
        if self.update == "max-violation":
            return max_violation(example, scorer, enqueue, h)
        rule = best_update if self.update == "best" else mean_update
        return laso(example, scorer, enqueue, rule, level=self.search == "level", h=h)

    def find_goal(self, problem: Problem, max_steps: int) -> State:
        return self.search_goals(problem, 1, self.beam, max_steps)[0].state

    def search_goals(self, problem: Problem, n: int, width: int | None, steps: int) -> list[Node]:
        h, level = self.heuristic(problem), self.search == "level"
        return best_goals(problem, self.scorer_, beam(width), n, h=h, level=level, max_steps=steps)

    def decisions(self, problem: Problem) -> list[Decision]:
        self.checked_problems([problem])
        path = self.search_goals(problem, 1, self.beam, MAX_STEPS)[0].path()
        return [Decision.of(self.scorer_, problem, a.state, b.action) for a, b in pairwise(path)]

    def heuristic(self, problem: Problem) -> Heuristic | None:
        """`h` as a function of this problem's states."""
        return partial(self.h, problem) if self.h and arguments(self.h) == 2 else self.h

    def validate(self) -> None:
        super().validate()
        require_choice("search", self.search, ("level", "best-first"))
        require_choice("update", self.update, ("best", "mean", "early", "max-violation", "alma"))
        if self.update in ("early", "max-violation") and self.search != "level":
            raise ValueError(f'update="{self.update}" is defined for search="level" only.')
        require_margin(self.margin)
        if self.margin and self.update == "alma":
            raise ValueError('update="alma" sets a margin of its own: leave margin at 0.')
        if not (self.h is None or callable(self.h)):
            raise ValueError(f"h must be h(state) or h(problem, state); got {self.h!r}.")
        if not isinstance(self.scorer, Scorer | None):
            raise ValueError(
                f"scorer must be a Scorer, such as a linear model's; got {self.scorer!r:.60}."
            )


def with_margin(h: Heuristic | None, example: Example, margin: Callable[[], float]) -> Heuristic:
    """The h of training: y-good states lose the present margin, and others gain their extra one."""

    def handicap(state: State) -> float:
        return -margin() if example.is_good(state) else example.extra_margin(state)

    return (lambda state: h(state) + handicap(state)) if h else handicap


def arguments(function: Callable[..., float]) -> int:
    """How many positional arguments a function needs. A built-in that does not say needs one."""
    try:
        parameters = signature(function).parameters.values()
    except ValueError:
        return 1
    return sum(p.default is p.empty and p.kind < Parameter.VAR_POSITIONAL for p in parameters)
