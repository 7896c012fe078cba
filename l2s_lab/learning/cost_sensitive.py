"""Cost-sensitive classifiers. Once trained, each is a policy."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from l2s_lab.learning.learner import shuffled
from l2s_lab.learning.linear import LinearScorer
from l2s_lab.learning.policies import Seed
from l2s_lab.learning.scorers import Scorer
from l2s_lab.learning.settings import Settings
from l2s_lab.search.arguments import require_margin, require_probability
from l2s_lab.search.features import Options
from l2s_lab.search.problem import Action, Features, Problem, State

MEASURED_MARGIN = 2  # the default margin, once a feature has had values of different sizes


class Regrets(tuple[float, ...]):
    """Costs of which the least is known to be 0."""

    @classmethod
    def of(cls, costs: Sequence[float]) -> "Regrets":
        least = min(costs)
        return cls([cost - least for cost in costs])

    @cached_property
    def cheapest(self) -> list[int]:
        return [i for i, regret in enumerate(self) if not regret]


class CostExample(NamedTuple):
    """A state, and a cost for each of its legal actions, in order."""

    problem: Problem
    state: State
    costs: Sequence[float]


def argmax(values: Any) -> Any:
    """The place of the largest value; the first, in a tie. `np.argmax` does the same, slower."""
    return np.asarray(values).argmax()


class Classifier(ABC):
    """Learns from cost vectors to score actions; as a policy, it takes the best-scoring one.

    Write `fit` and `scores`. DAgger and LOLS learn online, and also need `partial_fit(data)`.
    """

    @abstractmethod
    def fit(self, data: Sequence[CostExample], passes: int = 3, seed: Seed = 0) -> Self:
        """Train from scratch."""

    @abstractmethod
    def scores(self, problem: Problem, state: State) -> Sequence[float]:
        """A score for each legal action. Higher is better."""

    def score_actions(self, problem: Problem, states: Sequence[State]) -> Sequence[Sequence[float]]:
        """The `scores` of many states. Roll-outs call this once a step; override it to batch."""
        return [self.scores(problem, state) for state in states]

    def averaged(self) -> Self:
        """The model to predict with after an epoch of online learning: by default, a copy."""
        return copy.deepcopy(self)

    def __call__(self, problem: Problem, state: State) -> Action:
        return problem.actions(state)[argmax(self.scores(problem, state))]

    def choose_all(self, problem: Problem, states: Sequence[State]) -> list[Action]:
        """The action for each of many states."""
        rows = self.score_actions(problem, states)
        best = rows.argmax(1).tolist() if isinstance(rows, np.ndarray) else map(argmax, rows)
        return [problem.actions(state)[i] for state, i in zip(states, best)]


class OnlineClassifier(Classifier):
    """A classifier that changes its `scorer` after each example. Write `update`."""

    start: Scorer | None = None  # if set, `fit` starts from a copy of this scorer
    # A roll-in scores a state, and `learn` soon learns from it. So that its features are
    # found only once, `scores` keeps those of the latest problem, but only during training.
    _met: dict[State, Options] | None = None  # None outside training
    _met_in: Problem | None = None

    def __init__(self) -> None:
        self.scorer = self.new_scorer()

    def new_scorer(self) -> Scorer:
        """The scorer before any training: by default, linear with w = 0."""
        return LinearScorer()

    @abstractmethod
    def update(self, options: Sequence[Features], costs: Sequence[float]) -> None:
        """Change the weights, given each action's features and cost."""

    def learn(self, example: CostExample) -> None:
        """Learn from one more example."""
        problem, state, costs = example
        options = self._met.get(state) if self._met and problem is self._met_in else None
        if options is None:
            options = Options(problem, state)
        if len(options.actions) != len(costs):
            raise ValueError(f"{len(options)} legal actions have {len(costs)} costs.")
        self.update(options, costs)
        self.scorer.tick()

    def partial_fit(self, data: Sequence[CostExample]) -> None:
        """Learn from some more examples, in order."""
        for example in data:
            self.learn(example)
        self._met, self._met_in = {}, None

    def fit(self, data: Sequence[CostExample], passes: int = 3, seed: Seed = 0) -> Self:
        """Make `passes` shuffled passes with a new scorer, and keep the averaged weights."""
        if not data:
            raise ValueError("There are no examples to train on.")
        rng = np.random.default_rng(seed)
        self.scorer = self.new_scorer() if self.start is None else copy.deepcopy(self.start)
        for _ in range(passes):
            self.partial_fit(shuffled(data, rng))
        self.scorer, self._met = self.scorer.averaged(), None
        return self

    def averaged(self) -> Self:
        """A copy with the mean of the weights after every example so far."""
        result = copy.copy(self)
        result.scorer, result._met, result._met_in = self.scorer.averaged(), None, None
        return result

    def scores(self, problem: Problem, state: State) -> Any:
        options = Options(problem, state)
        if self._met is not None:
            if problem is not self._met_in:
                self._met, self._met_in = {}, problem
            self._met[state] = options
        return self.scorer.score_options(options)

    def score_actions(self, problem: Problem, states: Sequence[State]) -> Sequence[Sequence[float]]:
        return self.scorer.score_actions(problem, states)


class CostPerceptron(OnlineClassifier, Settings):
    """Moves from the predicted action to the best-scoring cheapest one, scaled by the regret.

    With a `margin`, training adds that much per unit of cost to each score before it predicts,
    so a cheap action must win clearly. By default there is none while the features are indicators.
    A few real-valued features make the plain perceptron erratic, so it becomes 2 once some weight
    has been updated with values of different sizes.
    """

    def __init__(self, margin: float | None = None) -> None:
        super().__init__()
        self.margin = margin
        self.validate()

    def update(self, options: Sequence[Features], costs: Sequence[float]) -> None:
        scores: Any = self.scorer.score_options(options)
        regrets = costs if type(costs) is Regrets else Regrets.of(costs)
        margin = self.margin
        if margin is None:
            margin = MEASURED_MARGIN * self.scorer.sizes_vary
        predicted = (scores + np.multiply(margin, regrets) if margin else scores).argmax()
        if regret := regrets[predicted]:
            target = max(regrets.cheapest, key=scores.item)
            self.scorer.prefer(options, target, predicted, regret)

    def validate(self) -> None:
        require_margin(0 if self.margin is None else self.margin)


class CostRegression(OnlineClassifier, Settings):
    """Fits each action's score to minus its cost, by gradient steps on the squared error.

    A step removes the share `rate` of that action's error. It is normalised, as the perceptron's.
    """

    scorer: LinearScorer

    def __init__(self, rate: float = 0.3) -> None:
        super().__init__()
        self.rate = rate
        self.validate()

    def update(self, options: Sequence[Features], costs: Sequence[float]) -> None:
        weights = self.scorer.weights
        for features, cost in zip(options, costs):
            self.scorer.add_normalised(features, 0)  # This brings the features' sizes up to date.
            direction = {f: v / weights.size(f) ** 2 for f, v in features.items() if v * v}
            if direction:
                reach = sum(d * features[f] for f, d in direction.items())
                amount = self.rate * (-cost - self.scorer(features)) / reach
                self.scorer.add({f: amount * d for f, d in direction.items()})

    def validate(self) -> None:
        require_probability("rate", self.rate)
