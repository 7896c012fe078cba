"""What LaSO, SEARN, DAgger and LOLS share: the epoch loop, and all that comes after `fit`."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from os import PathLike
from statistics import fmean
from typing import Any, Self, TypeVar

import numpy as np

from l2s_lab.learning.explanation import Decision, strongest
from l2s_lab.learning.progress import progress
from l2s_lab.learning.settings import Estimator
from l2s_lab.search.answers import checked_loss, require_feature_method, require_pure
from l2s_lab.search.arguments import require_whole
from l2s_lab.search.example import Example
from l2s_lab.search.exhaustive import forget_solutions
from l2s_lab.search.node import Node
from l2s_lab.search.problem import MAX_STEPS, NoGoal, Problem, State

T = TypeVar("T")

FEATURES_TIE = (
    "the right and the wrong actions always had the same features. `features(state, action)` must "
    "depend on the action; write `state_features(state)` instead if yours do not."
)


@dataclass(kw_only=True, eq=False)
class Learner(Estimator, ABC):
    """Settings are fields, as in scikit-learn; what training finds ends in an underscore.

    A new learner writes `run_epochs` and `find_goal`.
    """

    epochs: int = 10
    seed: int = 0

    def fit(
        self, examples: Iterable[Example], y: None = None, *, dev: Iterable[Example] | None = None
    ) -> Self:
        """Train from scratch. With `dev`, keep the epoch with the least mean loss on those.

        That epoch is then `epochs_`, and every epoch's loss is in `dev_losses_`. Among infinite
        losses, the epoch that fails on the fewest problems wins.
        """
        if y is not None:
            raise TypeError("An example holds its own gold. For dev data, write fit(..., dev=...).")
        if dev is None:
            list(self.fit_epochs(examples))
        else:
            held_out = checked_examples(dev, "choose the epoch on")
            keep_best(self, self.fit_epochs(examples), lambda: self._failures_and_loss(held_out))
            self.dev_losses_: list[Any] = [inf if n else loss for n, loss in self.dev_losses_]
        return self

    def fit_epochs(self, examples: Iterable[Example]) -> Iterator[int]:
        """Train from scratch, pausing after epoch 1, 2, ... with a model ready to predict."""
        self.validate()
        examples = checked_examples(examples, "train on")
        require_pure(examples[0].problem)
        require_feature_method(examples[0].problem)
        forget_solutions(examples)
        vars(self).pop("dev_losses_", None)
        self.stuck_ = ""  # If `run_epochs` finds nothing to learn from, it leaves the reason here.
        epochs = self.run_epochs(examples, np.random.default_rng(self.seed))
        for epoch, _ in enumerate(progress(epochs, type(self).__name__, self.epochs), 1):
            self.epochs_ = epoch
            yield epoch
        forget_solutions(examples)
        if self.stuck_:
            warnings.warn(f"{type(self).__name__} learned nothing: {self.stuck_}", stacklevel=3)

    @abstractmethod
    def run_epochs(self, examples: list[Example], rng: np.random.Generator) -> Iterator[None]:
        """Train from scratch, and yield after each epoch."""

    @abstractmethod
    def find_goal(self, problem: Problem, max_steps: int) -> State:
        """The trained model's output, or `NoGoal` after `max_steps`."""

    def search_goals(self, problem: Problem, n: int, width: int | None, steps: int) -> list[Node]:
        """Up to `n` goals from a beam of this width, or `NoGoal` after so many steps."""
        raise NotImplementedError(f"{type(self).__name__} has no scores to search by.")

    def decisions(self, problem: Problem) -> list[Decision]:
        """Each step of the prediction, with the scores that decided it."""
        raise NotImplementedError(f"{type(self).__name__} has no scores to show.")

    def predict(
        self, problems: Iterable[Problem], *, beam: int | None = None, max_steps: int | None = None
    ) -> list[State]:
        """The goal state reached on each problem.

        With `beam`, the model's scores are searched with a beam of that width. With `max_steps`,
        a problem that reaches no goal in so many steps gets None, and a warning names it.
        Without, it raises `NoGoal`.
        """
        if max_steps is not None:
            require_whole("max_steps", max_steps, 1)
        goals, failed = [], []
        for i, problem in enumerate(self.checked_problems(problems)):
            try:
                goals.append(self._output(problem, beam, max_steps))
            except NoGoal as error:
                if max_steps is None:
                    raise NoGoal(f"Problem {i}: {error} Give max_steps to skip it.") from None
                goals.append(None)
                failed.append(i)
        if failed:
            warnings.warn(
                f"{len(failed)} of {len(goals)} problems reached no goal within {max_steps:,} "
                f"steps, and their outputs are None. The first is problem {failed[0]}.",
                stacklevel=2,
            )
        return goals

    def n_best(
        self, problems: Iterable[Problem], n: int, *, beam: int | None = None
    ) -> list[list[tuple[State, float]]]:
        """For each problem, up to `n` pairs (goal, score), best first. The beam is at least `n`."""
        require_whole("n", n, 1)
        own = getattr(self, "beam", 1) if beam is None else beam
        width = None if own is None else max(n, own)
        found = (self.search_goals(p, n, width, MAX_STEPS) for p in self.checked_problems(problems))
        pairs = ([(goal.state, float(goal.g + goal.h)) for goal in goals] for goals in found)
        return [sorted(row, key=lambda pair: -pair[1]) for row in pairs]

    def mean_loss(
        self, examples: Iterable[Example], *, beam: int | None = None, max_steps: int | None = None
    ) -> float:
        """The mean loss of the predictions; infinite if `max_steps` leaves one without a goal."""
        examples = checked_examples(examples, "score")
        goals = self.predict([e.problem for e in examples], beam=beam, max_steps=max_steps)
        return fmean(inf if s is None else checked_loss(e, s) for e, s in zip(examples, goals))

    def score(self, examples: Iterable[Example], y: None = None) -> float:
        """Minus the mean loss, so that higher is better; −∞ if a problem reaches no goal."""
        failures, loss = self._failures_and_loss(checked_examples(examples, "score"))
        return -inf if failures else -loss

    def top_features(self, n: int = 10) -> dict[Any, float]:
        """The `n` features that count most, for or against, each with its weight."""
        self.require_fitted()
        require_whole("n", n, 1)
        return strongest(getattr(self, "scorer_", None), n)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the trained model to one file, for `l2s_lab.load`. It replaces only a model."""
        from l2s_lab.models import save

        self.require_fitted()
        save(self, path)

    def validate(self) -> None:
        """Raise ValueError if a setting is wrong."""
        require_whole("epochs", self.epochs, 1)
        require_whole("seed", self.seed, 0)

    def _failures_and_loss(self, examples: list[Example]) -> tuple[int, float]:
        """How many examples get no goal or an infinite loss, and the mean loss of the others."""
        self.require_fitted()
        losses = []
        for example in examples:
            with suppress(NoGoal):
                losses.append(checked_loss(example, self.find_goal(example.problem, MAX_STEPS)))
        finite = [loss for loss in losses if loss < inf]
        return len(examples) - len(finite), fmean(finite or [0])

    def _output(self, problem: Problem, beam: int | None, max_steps: int | None) -> State:
        if beam is None:
            return self.find_goal(problem, max_steps or MAX_STEPS)
        return self.search_goals(problem, 1, beam, max_steps or MAX_STEPS)[0].state

    def checked_problems(self, problems: Iterable[Problem]) -> list[Problem]:
        self.require_fitted()
        if isinstance(problems, Problem | Example):
            raise TypeError("A model takes a list of problems: write predict([problem]).")
        problems = list(problems)
        if not all(isinstance(problem, Problem) for problem in problems):
            raise TypeError("A model takes problems, which hold no gold: pass example.problem.")
        return problems


def keep_best(model: Any, epochs: Iterable[int], dev_loss: Callable[[], Any]) -> None:
    """Run a model's epochs, and put it back as it was after the best; of equals, the last."""
    losses, best = [], {}
    for _ in epochs:
        losses.append(dev_loss())
        if losses[-1] == min(losses):
            found = {k: v for k, v in vars(model).items() if k not in model.get_params(deep=False)}
            best = copy.deepcopy(found)
    vars(model).update(best, dev_losses_=losses)


def checked_examples(examples: Iterable[Example], purpose: str) -> list[Example]:
    if isinstance(examples, Example):
        raise TypeError(f"Give a list of examples to {purpose}: write [example].")
    examples = list(examples)
    if not examples:
        raise ValueError(f"There are no examples to {purpose}.")
    for i, example in enumerate(examples):
        if not isinstance(example, Example):
            raise TypeError(
                f"Item {i} is a {type(example).__name__}, but a learner needs an Example: "
                "a problem with its gold. For sentences and labels, use Tagger."
            )
    return examples


def shuffled(items: Sequence[T], rng: np.random.Generator) -> list[T]:
    return [items[i] for i in rng.permutation(len(items)).tolist()]
