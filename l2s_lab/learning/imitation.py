"""What SEARN, DAgger and LOLS share: collecting cost vectors, and the classifier to train."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, takewhile
from typing import Any, TypeAlias

from numpy.random import Generator

from l2s_lab.learning.cost_sensitive import (
    Classifier,
    CostExample,
    CostPerceptron,
    CostRegression,
    OnlineClassifier,
)
from l2s_lab.learning.explanation import Decision
from l2s_lab.learning.learner import FEATURES_TIE, Learner, shuffled
from l2s_lab.learning.policies import Mixture, Policy, reference_policy, run
from l2s_lab.learning.policy_scores import Centred
from l2s_lab.learning.roll_outs import deviations, imitation_losses, roll_outs
from l2s_lab.learning.scorers import Scorer
from l2s_lab.learning.settings import Settings
from l2s_lab.search import Example, Node, Problem, beam
from l2s_lab.search.arguments import require_probability, require_whole
from l2s_lab.search.features import Options
from l2s_lab.search.goals import best_goals
from l2s_lab.search.problem import Action, NoGoal, State

COSTS_TIE = (
    "in every state that it met, all actions cost the same. The loss must tell apart the outputs "
    "that the roll-outs reach: give credit for getting part of the way, or write a `reference`."
)

# `collect(example, roll_in, roll_out)` gives a cost vector for each state that the roll-in visits.
Collect: TypeAlias = Callable[..., list[CostExample]]


@dataclass(kw_only=True, eq=False)
class Imitation(Learner):
    """A learner whose model is a policy.

    Args:
        classifier: "perceptron", "regression", a `Classifier`, a `Scorer` such as `Network()`, or
            a scikit-learn regressor. Online learning needs a regressor with `partial_fit`.
            A scorer or an `OnlineClassifier` is copied with its weights, and training starts there.
        max_actions: Roll out only this many actions a state: the reference's, the roll-in's, and
            others at random. The rest are given the highest cost found.
        horizon: Stop a roll-out after this many steps, and use the example's `estimate_loss`.
    """

    beta: float = 0.5
    classifier: Any = "perceptron"
    max_actions: int | None = None
    horizon: int | None = None

    def collector(self, rng: Generator) -> Collect:
        """Start a training run: forget what the last one met, and give `collect` its `rng`."""
        self.stuck_, self._largest_regret = COSTS_TIE, 0.0
        return partial(self.collect, rng=rng)

    def collect(
        self, example: Example, roll_in: Policy, roll_out: Policy | None, rng: Generator
    ) -> list[CostExample]:
        """A cost vector for each state of one roll-in: the regrets that `deviations` finds.

        Where they all tie, the reference breaks the tie.
        """
        found = deviations(
            example,
            roll_in,
            roll_out,
            roll_outs=partial(roll_outs, horizon=self.horizon),
            sample=partial(self._sample, example, rng) if self.max_actions else None,
            teacher=self.has_teacher,
        )
        data = [CostExample(example.problem, step.state, step.regrets) for step in found]
        if roll_out is not None and self.has_teacher:
            self._largest_regret = max([self._largest_regret, *(max(one.costs) for one in data)])
            data = with_ties_broken(example, data, self._largest_regret or 1)
        if self.stuck_:  # Nothing so far could be learned from. Is that still so?
            self.stuck_ = why_stuck(data, self.stuck_)
        return data

    def _sample(
        self,
        example: Example,
        rng: Generator,
        state: State,
        actions: Sequence[Action],
        taken: Action,
    ) -> Sequence[Action]:
        """`max_actions` of the actions: the reference's, the roll-in's, and others at random."""
        if len(actions) <= (self.max_actions or 0):
            return actions
        certain = [taken]
        if self.has_teacher:
            certain.append(reference_policy(example)(example.problem, state))
        others = shuffled([action for action in actions if action not in certain], rng)
        return ([action for action in actions if action in certain] + others)[: self.max_actions]

    def policy(self, problem: Problem) -> Policy:
        """The policy that prediction follows on this problem."""
        self.classifiers_: list[Classifier]
        return self.classifiers_[-1]

    @property
    def scorer_(self) -> Any:
        """What a beam ranks the policy's steps by: the last classifier's scores."""
        return getattr(last := self.classifiers_[-1], "scorer", last)

    def find_goal(self, problem: Problem, max_steps: int) -> State:
        return run(problem, self.policy(problem), max_steps=max_steps)[-1]

    def search_goals(self, problem: Problem, n: int, width: int | None, steps: int) -> list[Node]:
        scorer: Any = Centred(self.scorer_, problem, steps)
        return best_goals(problem, scorer, beam(width), n, level=True, max_steps=steps)

    def decisions(self, problem: Problem) -> list[Decision]:
        """Each step of the prediction; of a policy that reaches no goal, up to its first repeat."""
        self.checked_problems([problem])
        policy, made = self.policy(problem), []

        def watched(problem: Problem, state: State) -> Action:
            acting = policy.pick() if isinstance(policy, Mixture) else policy
            made.append(Decision.of(acting, problem, state, acting(problem, state)))
            return made[-1].taken

        try:
            run(problem, watched)
        except NoGoal:
            first: dict[State, int] = {}
            return list(takewhile(lambda d: first.setdefault(d.state, id(d)) == id(d), made))
        return made

    @property
    def online(self) -> bool:
        """Does one classifier learn after each example, rather than a new one each epoch?"""
        return True

    @property
    def has_teacher(self) -> bool:
        """May training ask the reference?"""
        return True

    def part(self, name: str) -> Any:
        """A setting's value, with a classifier in place of the name of one."""
        value = getattr(self, name)
        if name != "classifier" or not isinstance(value, str):
            return value
        return {"perceptron": self.perceptron(), "regression": CostRegression()}.get(value, value)

    def perceptron(self) -> CostPerceptron:
        """The default classifier."""
        return CostPerceptron()

    def new_classifier(self) -> Any:
        """A classifier to train, as `classifier` describes it."""
        given = self.part("classifier")
        if isinstance(given, Scorer):
            scorer, given = given, self.perceptron()
            given.scorer = scorer
        if isinstance(given, Classifier):
            result = copy.deepcopy(given)
            if isinstance(given, OnlineClassifier):
                result.start = given.scorer  # type: ignore[attr-defined]
            return result
        if hasattr(given, "get_params") and not isinstance(given, Learner):
            from l2s_lab.learning.sklearn_costs import OnlineSklearnCosts, SklearnCosts

            if self.online and hasattr(given, "partial_fit"):
                return OnlineSklearnCosts(given, self.seed)
            return SklearnCosts(given)
        raise ValueError(
            "classifier must be one of 'perceptron', 'regression', a scikit-learn regressor, or an "
            "instance of l2s_lab.learning's Classifier or Scorer, such as a trained model's "
            f"classifiers_[-1]; got {given!r:.60}."
        )

    def validate(self) -> None:
        super().validate()
        require_probability("beta", self.beta)
        if self.max_actions is not None:
            require_whole("max_actions", self.max_actions, 2)
        if self.horizon is not None:
            require_whole("horizon", self.horizon, 0)
        if isinstance(classifier := self.new_classifier(), Settings):
            classifier.validate()
        if hasattr(classifier, "model_") and not self.online:
            raise ValueError(
                f"{type(self).__name__} fits a regressor afresh each round, so it cannot continue "
                "from a trained one. Use DAgger or LOLS, or give an untrained regressor."
            )
        if self.online and not hasattr(classifier, "partial_fit"):
            raise ValueError(
                f"{type(self).__name__} learns online, which {self.classifier!r} cannot, as it has "
                "no partial_fit. Use SEARN or DAgger(aggregate=True), or subclass "
                "l2s_lab.learning.OnlineClassifier."
            )


def with_ties_broken(
    example: Example, data: list[CostExample], otherwise: float
) -> list[CostExample]:
    """Where all of a state's actions tie, prefer the reference's, by the least regret elsewhere.

    If they tie in every state, there is no such regret, and the other actions cost `otherwise`.
    """
    tied = [i for i, (_, _, costs) in enumerate(data) if len(costs) > 1 and not any(costs)]
    if not tied:
        return data
    least = min((cost for _, _, costs in data for cost in costs if cost), default=otherwise)
    for i in tied:
        problem, state, _ = data[i]
        wrong = imitation_losses(example, state, tuple(problem.actions(state)))
        data[i] = CostExample(problem, state, tuple(least * one for one in wrong))
    return data


def why_stuck(data: Sequence[CostExample], so_far: str) -> str:
    """Why there has been nothing to learn from; "" once the features tell two costs apart."""
    for problem, state, costs in data:
        if any(costs):
            if any(a != b for a, b in pairwise(Options(problem, state))):
                return ""
            so_far = FEATURES_TIE
    return so_far
