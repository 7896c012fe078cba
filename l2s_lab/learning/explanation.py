"""Why a model predicts as it does."""

from dataclasses import dataclass
from heapq import nlargest
from typing import Any

from l2s_lab.learning.alma import ALMAScorer
from l2s_lab.learning.linear import LinearScorer
from l2s_lab.learning.scorers import ExactScorer
from l2s_lab.search.features import Step
from l2s_lab.search.problem import Action, Problem, State

LINEAR = LinearScorer | ExactScorer | ALMAScorer


@dataclass(frozen=True)
class Decision:
    """One step of a prediction: the legal actions, their scores, and the action taken."""

    problem: Problem
    state: State
    actions: tuple[Action, ...]
    scores: tuple[float, ...]  # higher is better
    taken: Action
    scorer: Any  # the scorer or the classifier that gave the scores

    @classmethod
    def of(cls, scorer: Any, problem: Problem, state: State, taken: Action) -> "Decision":
        scores = tuple(map(float, scorer.score_actions(problem, [state])[0]))
        return cls(problem, state, tuple(problem.actions(state)), scores, taken, scorer)

    def shares(self, action: Action) -> dict[Any, float] | None:
        """Each feature's weight × value in an action's score; None if the score is not linear."""
        scorer = getattr(self.scorer, "scorer", self.scorer)
        if not isinstance(scorer, LINEAR):
            return None
        features = Step(self.problem, self.state, action)
        return {name: float(scorer.weight(name) * value) for name, value in features.items()}


def strongest(scorer: Any, n: int) -> dict[Any, float]:
    """The `n` largest weights. Where a feature's size is known, they are ranked at that size."""
    if not isinstance(scorer, LINEAR):
        raise ValueError("Only a linear model has one weight for each feature.")
    size = scorer.weights.size if isinstance(scorer, LinearScorer) else lambda _: 1
    weights = {name: float(w) for name in scorer.weights if (w := scorer.weight(name))}
    names = nlargest(n, weights, key=lambda name: abs(weights[name]) * (size(name) or 1))
    return {name: weights[name] for name in names}
