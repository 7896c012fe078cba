"""DAgger (Ross, Gordon and Bagnell 2011): the learner drives, and the reference gives advice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from numpy.random import Generator

from l2s_lab.learning.cost_sensitive import Classifier, CostExample, OnlineClassifier
from l2s_lab.learning.imitation import Imitation
from l2s_lab.learning.learner import shuffled
from l2s_lab.learning.policies import Mixture, Policy, reference_policy
from l2s_lab.search import Example
from l2s_lab.search.arguments import require_choice, require_whole

__all__ = ["dagger", "online_dagger"]


def online_dagger(
    examples: list[Example],
    label: Callable[[Example, Policy], list[CostExample]],
    learned: OnlineClassifier,
    rounds: int,
    beta: float,
    rng: Generator,
) -> Iterator[Classifier]:
    """The default: label the states that the learner visits, and learn after each example."""
    for i in range(rounds):
        for example in shuffled(examples, rng):
            roll_in = Mixture([reference_policy(example), learned], [beta**i, 1 - beta**i], rng)
            learned.partial_fit(label(example, roll_in))
        yield learned.averaged()


def dagger(
    examples: list[Example],
    label: Callable[[Example, Policy], list[CostExample]],
    train: Callable[[list[CostExample]], Classifier],
    rounds: int,
    beta: float,
    rng: Generator,
) -> Iterator[Classifier]:
    """Each round, label the states that the learner visits, and retrain on all data so far."""
    data, learned = [], None
    for i in range(rounds):
        for example in shuffled(examples, rng):
            reference = reference_policy(example)
            roll_in = Mixture([reference, learned or reference], [beta**i, 1 - beta**i], rng)
            data += label(example, roll_in)
        learned = train(data)
        yield learned


@dataclass(kw_only=True, eq=False)
class DAgger(Imitation):
    """Asks the reference what it would do in the states that the learner visits.

    `DAgger(beta=1)` is behaviour cloning, and `DAgger(roll_out="reference")` is AggreVaTe.

    Args:
        beta: In epoch i = 0, 1, ..., each roll-in step follows the reference with chance beta**i.
        roll_out: None costs an action 1 unless the reference accepts it; "reference" rolls out.
        aggregate: Retrain each epoch on all data so far, in place of one online pass.
        passes: With `aggregate`, passes over the data at each retraining.
        epochs: Passes over the examples.
        seed: Fixes every random choice.

    `Imitation` describes `classifier`, `max_actions` and `horizon`.
    """

    roll_out: str | None = None
    aggregate: bool = False
    passes: int = 3

    def run_epochs(self, examples: list[Example], rng: Generator) -> Iterator[None]:
        collect = self.collector(rng)

        def label(example: Example, roll_in: Policy) -> list[CostExample]:
            roll_out = reference_policy(example) if self.roll_out else None
            return collect(example, roll_in, roll_out)

        def train(data: list[CostExample]) -> Classifier:
            return self.new_classifier().fit(data, self.passes, rng)

        if self.aggregate:
            self.classifiers_ = []
            for learned in dagger(examples, label, train, self.epochs, self.beta, rng):
                self.classifiers_.append(learned)
                yield
        else:
            start = self.new_classifier()
            for learned in online_dagger(examples, label, start, self.epochs, self.beta, rng):
                self.classifiers_ = [learned]
                yield

    @property
    def online(self) -> bool:
        return not self.aggregate

    def validate(self) -> None:
        super().validate()
        require_choice("roll_out", self.roll_out, (None, "reference"))
        if self.aggregate:
            require_whole("passes", self.passes, 1)
        if not self.roll_out and (self.max_actions, self.horizon) != (None, None):
            raise ValueError('max_actions and horizon limit roll-outs: set roll_out="reference".')
