"""The scores by which a beam searches a policy."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from l2s_lab.learning.cost_sensitive import Classifier, argmax
from l2s_lab.learning.linear import LinearScorer
from l2s_lab.learning.policies import run
from l2s_lab.search.problem import Action, NoGoal, Problem, State


class Centred:
    """A classifier's scores, less the mean score of a step on its greedy path through a problem.

    A classifier learns only to compare the actions of one state. If its scores were added up as
    they are, a path would gain or lose just by being long.
    """

    def __init__(self, scorer: Any, problem: Problem, max_steps: int) -> None:
        self.scorer, best = scorer, []

        def greedy(problem: Problem, state: State) -> Action:
            scores = scorer.score_actions(problem, [state])[0]
            best.append(max(scores))
            return problem.actions(state)[argmax(scores)]

        with suppress(NoGoal):  # A beam may yet find a goal where the greedy path does not.
            run(problem, greedy, max_steps=max_steps)
        self.offset = fmean(best or [0])

    def score_actions(self, problem: Problem, states: Sequence[State]) -> list[np.ndarray]:
        return [np.subtract(row, self.offset) for row in self.scorer.score_actions(problem, states)]


@dataclass
class MeanScores:
    """The weighted mean of some classifiers' scores."""

    classifiers: Sequence[Classifier]
    shares: Sequence[float]

    def score_actions(self, problem: Problem, states: Sequence[State]) -> list[np.ndarray]:
        each = [classifier.score_actions(problem, states) for classifier in self.classifiers]
        return [np.dot(self.shares, rows) for rows in zip(*each)]


def mixed_scorer(
    classifiers: Sequence[Classifier], shares: Sequence[float]
) -> LinearScorer | MeanScores:
    """The weighted mean of the scores. That of linear classifiers is itself a linear scorer."""
    scorers = [getattr(classifier, "scorer", None) for classifier in classifiers]
    linear = [scorer for scorer in scorers if isinstance(scorer, LinearScorer)]
    if len(linear) < len(classifiers):
        return MeanScores(classifiers, shares)
    mean = linear[-1].averaged()  # This copy knows the features' sizes.
    mean.add({feature: -weight for feature, weight in mean.weights.items()})
    for scorer, share in zip(linear, shares):
        mean.add({feature: share * weight for feature, weight in scorer.weights.items()})
    return mean
