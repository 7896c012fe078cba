"""LOLS (Chang and others 2015): roll in with the learner, and roll out with a mixture."""

from collections.abc import Iterator
from dataclasses import dataclass

from numpy.random import Generator

from l2s_lab.learning.cost_sensitive import (
    MEASURED_MARGIN,
    Classifier,
    CostPerceptron,
    OnlineClassifier,
)
from l2s_lab.learning.imitation import Collect, Imitation
from l2s_lab.learning.learner import shuffled
from l2s_lab.learning.policies import Mixture, Policy, reference_policy
from l2s_lab.search import Example
from l2s_lab.search.arguments import require_choice

__all__ = ["lols"]


def lols(
    examples: list[Example],
    collect: Collect,
    learned: OnlineClassifier,
    rounds: int,
    beta: float,
    rng: Generator,
    roll_in: str = "learned",
    roll_out: str = "mixture",
) -> Iterator[Classifier]:
    """After each example, learn from its cost vectors. One coin a state picks who rolls out."""
    for _ in range(rounds):
        for example in shuffled(examples, rng):
            reference = reference_policy(example)
            mixture = Mixture([reference, learned], [beta, 1 - beta], rng, per_step=False)
            policies: dict[str, Policy]
            policies = {"reference": reference, "learned": learned, "mixture": mixture}
            learned.partial_fit(collect(example, policies[roll_in], policies[roll_out]))
        yield learned.averaged()


@dataclass(kw_only=True, eq=False)
class LOLS(Imitation):
    """Rolls in with the learned policy, tosses a coin for who rolls out, and learns online.

    Args:
        roll_in: "learned" or "reference".
        roll_out: "mixture", "reference" or "learned". With "learned" for both, the examples need
            only a loss: the reference is never asked.
        beta: The chance that the reference does the roll-outs from a state, in the mixture.
        epochs: Passes over the examples.
        seed: Fixes every random choice.

    `Imitation` describes `classifier`, `max_actions` and `horizon`. The learner's own roll-outs
    make the costs noisy, so here "perceptron" has a margin of 2 whatever the features.
    """

    roll_in: str = "learned"
    roll_out: str = "mixture"

    def run_epochs(self, examples: list[Example], rng: Generator) -> Iterator[None]:
        collect, start = self.collector(rng), self.new_classifier()
        for learned in lols(
            examples, collect, start, self.epochs, self.beta, rng, self.roll_in, self.roll_out
        ):
            self.classifiers_ = [learned]
            yield

    def perceptron(self) -> CostPerceptron:
        return CostPerceptron(margin=MEASURED_MARGIN)

    @property
    def has_teacher(self) -> bool:
        return (self.roll_in, self.roll_out) != ("learned", "learned")

    def validate(self) -> None:
        super().validate()
        require_choice("roll_in", self.roll_in, ("learned", "reference"))
        require_choice("roll_out", self.roll_out, ("mixture", "reference", "learned"))
