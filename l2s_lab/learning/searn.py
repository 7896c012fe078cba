"""SEARN (Daumé, Langford and Marcu 2009): move from the reference to learned policies in steps."""

import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.random import Generator, default_rng

from l2s_lab.learning.cost_sensitive import Classifier, CostExample
from l2s_lab.learning.imitation import Collect, Imitation
from l2s_lab.learning.learner import shuffled
from l2s_lab.learning.policies import Mixture, Policy, reference_policy
from l2s_lab.learning.policy_scores import mixed_scorer
from l2s_lab.search import Example, Problem
from l2s_lab.search.arguments import require_whole
from l2s_lab.search.features import Options

__all__ = ["searn"]


def searn(
    examples: list[Example],
    collect: Collect,
    train: Callable[[list[CostExample]], Classifier],
    rounds: int,
    beta: float,
    rng: Generator,
) -> Iterator[list[Classifier]]:
    """Each round, train a classifier on the present mixture's cost vectors, and mix it in."""
    classifiers: list[Classifier] = []
    for i in range(rounds):
        chances, data = searn_probabilities(beta, i), []
        for example in shuffled(examples, rng):
            mixture = Mixture([reference_policy(example), *classifiers], chances, rng)
            data += collect(example, roll_in=mixture, roll_out=mixture)
        classifiers.append(train(data))
        yield classifiers


def searn_probabilities(beta: float, rounds: int, *, reference: bool = True) -> list[float]:
    """SEARN's mixture after some rounds: the chance of the reference, then of h₁, h₂, ...

    With `reference=False`, the chances of h₁, h₂, ... once the reference is removed.
    """
    learned = [beta * (1 - beta) ** (rounds - i) for i in range(1, rounds + 1)]
    if reference:
        return [(1 - beta) ** rounds, *learned]
    return [p / sum(learned) for p in learned]


@dataclass(kw_only=True, eq=False)
class SEARN(Imitation):
    """Each round trains a new classifier under the present mixture, then mixes it in.

    Args:
        beta: The share of the mixture that each new classifier takes.
        passes: Passes that each classifier makes over its round's data.
        epochs: Rounds.
        seed: Fixes every random choice, in training and in prediction.

    `Imitation` describes `classifier`, `max_actions` and `horizon`. After training,
    `classifiers_` holds h₁, h₂, ...
    """

    epochs: int = 5
    passes: int = 3

    def run_epochs(self, examples: list[Example], rng: Generator) -> Iterator[None]:
        def train(data: list[CostExample]) -> Classifier:
            return self.new_classifier().fit(data, self.passes, rng)

        collect = self.collector(rng)
        for classifiers in searn(examples, collect, train, self.epochs, self.beta, rng):
            self.classifiers_ = classifiers
            vars(self).pop("scorer_", None)  # It was cached for the last round's mixture.
            yield

    def policy(self, problem: Problem) -> Policy:
        """The mixture without the reference. Its draws depend on the seed and the input alone."""
        chances = searn_probabilities(self.beta, len(self.classifiers_), reference=False)
        return Mixture(self.classifiers_, chances, default_rng([self.seed, checksum(problem)]))

    @cached_property
    def scorer_(self) -> Any:
        """What a beam ranks steps by: the classifiers' scores, weighted by their shares."""
        chances = searn_probabilities(self.beta, len(self.classifiers_), reference=False)
        return mixed_scorer(self.classifiers_, chances)

    @property
    def online(self) -> bool:
        return False

    def validate(self) -> None:
        super().validate()
        require_whole("passes", self.passes, 1)
        if self.beta == 0:
            raise ValueError("beta must be above 0, or SEARN never leaves the reference.")


def checksum(problem: Problem) -> int:
    """A number for the input: from its name or, if it has none, from the first step's features."""
    if name := str(problem.name):
        return zlib.crc32(name.encode(errors="replace"))
    first = () if problem.is_goal(problem.initial) else Options(problem, problem.initial)
    text = re.sub(r"0x\w+", "", repr([problem.initial, *first]))
    # Addresses, and the order of a set, differ from one process to the next, so neither counts.
    return zlib.crc32(" ".join(sorted(re.findall(r"[-\w.]+", text))).encode(errors="replace"))
