"""Exercises for lesson 17: from roll-outs to policy gradients."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import comb, isfinite, prod
from numbers import Real
from random import Random
from statistics import fmean, pstdev, stdev
from typing import Any, TypeAlias

import numpy as np

from l2s_lab.exercises import Complaint, Exercise
from l2s_lab.exercises.exercise import Answer
from l2s_lab.exercises.values import same
from l2s_lab.lessons.cases import any_state, reachable, toy
from l2s_lab.lessons.featured import any_featured
from l2s_lab.lessons.lesson17.exact import (
    log_chance_gradient,
    loss_gradient,
    mean_over_groups,
    weighted_sum,
)
from l2s_lab.lessons.lesson17.softmax import Steps, Vector, chances, sample_run
from l2s_lab.search import Example
from l2s_lab.search.problem import Action, Problem, State
from l2s_lab.tasks import scheduling
from l2s_lab.views import show_table

GradLog: TypeAlias = Callable[[State, Action], Vector]
Baseline: TypeAlias = Callable[[State], float]


def _example_and_weights(rng: Random, size: int) -> tuple[Example, Vector]:
    """The running example at size 1, and routes above that. One feature has no weight."""
    example = toy(rng, 2) if size == 1 else any_featured(rng, size // 2)
    names = ["pA", "pB", "pC", "qA", "qB", "qC"] if size == 1 else ["f", "g", "h"]
    return example, {name: rng.choice([-1, -0.5, 0.5, 1]) for name in rng.sample(names, 2)}


def _a_step(rng: Random, size: int) -> tuple[Problem, State, Action, Vector]:
    example, w = _example_and_weights(rng, size)
    state = any_state(rng, example.problem)
    return example.problem, state, rng.choice(example.problem.actions(state)), w


log_gradient = Exercise(
    "17-log-gradient",
    "The gradient of a log chance",
    case=_a_step,
    oracle=log_chance_gradient,
    hints=[
        "Start from the features of the action taken. Then go through all the legal actions.",
        "From each feature of each legal action, subtract its value times that action's chance.",
    ],
    moral="The check never used the formula: it moved each weight a little, and watched log π.",
)


@log_gradient.solution
def grad_log_chance(problem: Problem, state: State, action: Action, w: Vector) -> Vector:
    """Return the gradient of log π(action | state), as a dict from feature to number.

    `problem.features(state, a)` is a dict from feature to number, and `chances(problem, state, w)`
    is a dict from each legal action to its chance."""
    gradient = dict(problem.features(state, action))
    for other, chance in chances(problem, state, w).items():
        for name, value in problem.features(state, other).items():
            gradient[name] = gradient.get(name, 0) - chance * value
    return gradient


@log_gradient.alternative
def _one_pass(problem: Problem, state: State, action: Action, w: Vector) -> Vector:
    policy = chances(problem, state, w)
    return weighted_sum(((a == action) - p, problem.features(state, a)) for a, p in policy.items())


@log_gradient.mistake("That is the gradient of the score. A chance depends on the rivals' too.")
def _score_only(problem: Problem, state: State, action: Action, w: Vector) -> Vector:
    return problem.features(state, action)


@log_gradient.mistake("You leave the action taken out of the mean. The mean is over all actions.")
def _rivals_only(problem: Problem, state: State, action: Action, w: Vector) -> Vector:
    policy = chances(problem, state, w) | {action: -1}
    return weighted_sum((-p, problem.features(state, a)) for a, p in policy.items())


@log_gradient.mistake("You keep only this action's features. Those of its rivals move as well.")
def _own_features(problem: Problem, state: State, action: Action, w: Vector) -> Vector:
    whole = grad_log_chance(problem, state, action, w)
    return {name: whole[name] for name in problem.features(state, action)}


@log_gradient.mistake("You leave out the features that `w` lacks. Their weight is 0, and can move.")
def _known_features(problem: Problem, state: State, action: Action, w: Vector) -> Vector:
    return {f: v for f, v in grad_log_chance(problem, state, action, w).items() if f in w}


def _grad_log(example: Example, w: Vector) -> GradLog:
    known = cache(partial(grad_log_chance, example.problem, w=w))
    return lambda state, action: dict(known(state, action))


def _as_vector(result: Any) -> Vector:
    if not isinstance(result, Mapping) or not all(isinstance(v, Real) for v in result.values()):
        raise Complaint("Return a dict from each feature to a number.")
    return dict(result)


def _a_run(rng: Random, size: int) -> tuple[Example, Vector, Steps, dict[State, float]]:
    example, w = _example_and_weights(rng, size)
    problem = example.problem
    baseline = {s: rng.choice([0, 0.5, 1, 3]) for s in reachable(problem) if not problem.is_goal(s)}
    return example, w, sample_run(problem, w, rng)[0], baseline


def _loss_of(example: Example, run: Steps) -> float:
    return example.loss(example.problem.result(*run[-1]))


def _one_and_all(
    answer: Answer, example: Example, w: Vector, run: Steps, baseline: dict[State, float]
) -> dict[str, Vector]:
    grad_log = _grad_log(example, w)

    def estimate(runs: list[Steps], losses: list[float]) -> Vector:
        return _as_vector(answer(runs[0], losses[0], lambda state: baseline[state], grad_log))

    return {
        "this run": estimate([run], [_loss_of(example, run)]),
        "the mean over all runs": mean_over_groups(estimate, example, w, 1),
    }


def _exactly(example: Example, w: Vector, run: Steps, baseline: dict[State, float]) -> Any:
    loss, problem = _loss_of(example, run), example.problem
    terms = [(loss - baseline[s], log_chance_gradient(problem, s, a, w)) for s, a in run]
    return {"this run": weighted_sum(terms), "the mean over all runs": loss_gradient(example, w)}


one_run = Exercise(
    "17-reinforce",
    "REINFORCE",
    case=_a_run,
    use=_one_and_all,
    oracle=_exactly,
    hints=[
        "Every step of the run shares the same loss, but each has the baseline of its own state.",
        "For each step, add `(loss - baseline(state)) * value` to each feature of `grad_log`.",
    ],
    moral="Over all runs, your estimate's mean was the exact gradient, whatever the baseline.",
)


@one_run.solution
def reinforce(run: Steps, loss: float, baseline: Baseline, grad_log: GradLog) -> Vector:
    """Return one run's estimate of ∇J, as a dict from feature to number.

    `run` is a list of (state, action) pairs, and `loss` is that of its goal. `baseline(state)` is a
    number. `grad_log(state, action)` does the work of your last answer."""
    gradient: Vector = {}
    for state, action in run:
        for name, value in grad_log(state, action).items():
            gradient[name] = gradient.get(name, 0) + (loss - baseline(state)) * value
    return gradient


@one_run.alternative
def _summed(run: Steps, loss: float, baseline: Baseline, grad_log: GradLog) -> Vector:
    return weighted_sum((loss - baseline(s), grad_log(s, a)) for s, a in reversed(run))


@one_run.mistake("Your mean is right, but you never use the baseline, so each run is noisier.")
def _no_baseline(run: Steps, loss: float, baseline: Baseline, grad_log: GradLog) -> Vector:
    return reinforce(run, loss, lambda state: 0, grad_log)


@one_run.mistake("The sign is reversed. ∇J points towards more loss, and training subtracts it.")
def _downhill(run: Steps, loss: float, baseline: Baseline, grad_log: GradLog) -> Vector:
    return weighted_sum([(-1, reinforce(run, loss, baseline, grad_log))])


@one_run.mistake("You take the mean over the steps. The formula adds them up.")
def _per_step(run: Steps, loss: float, baseline: Baseline, grad_log: GradLog) -> Vector:
    return weighted_sum([(1 / len(run), reinforce(run, loss, baseline, grad_log))])


@one_run.mistake("You use the first state's baseline throughout. Each state has its own.")
def _first_baseline(run: Steps, loss: float, baseline: Baseline, grad_log: GradLog) -> Vector:
    return reinforce(run, loss, lambda state: baseline(run[0][0]), grad_log)


def _a_group(rng: Random, size: int) -> tuple[Example, Vector, list[Steps], list[float], bool]:
    example, w = _example_and_weights(rng, size)
    runs = [sample_run(example.problem, w, rng)[0] for _ in range(rng.randint(2, size + 2))]
    return example, w, runs, [_loss_of(example, run) for run in runs], rng.random() < 0.6


def _on_a_group(
    answer: Answer,
    example: Example,
    w: Vector,
    runs: list[Steps],
    losses: list[float],
    standardise: bool,
) -> Vector:
    return _as_vector(answer(runs, losses, _grad_log(example, w), standardise))


def _by_pairs(
    example: Example, w: Vector, runs: list[Steps], losses: list[float], standardise: bool
) -> Vector:
    """The same estimate, from the gaps between pairs of runs."""
    gaps = np.subtract.outer(losses, losses)
    scale = np.sqrt((gaps**2).mean() / 2) if standardise and gaps.any() else 1
    return weighted_sum(
        (gap / scale / len(runs), log_chance_gradient(example.problem, state, action, w))
        for run, gap in zip(runs, gaps.mean(axis=1))
        for state, action in run
    )


def _up_to_an_epsilon(answer: Answer, *case: Any) -> Vector:
    """Many programs add a tiny number to the spread, so as not to divide by 0. We allow it."""
    found, exact = _on_a_group(answer, *case), _by_pairs(*case)
    return exact if same(found, exact, 1e-3) else found


def against_the_exact_gradient(answer: Answer) -> dict[str, Vector]:
    """∇J on a day of three jobs, and the answer's mean over every group of three runs."""
    day = scheduling.examples(1, seed=0, jobs=3)[0]
    rows = {"the exact gradient": loss_gradient(day, {})}
    for name, standardise in [("yours", False), ("yours, standardised", True)]:
        estimate = partial(_on_a_group, answer, day, {}, standardise=standardise)
        rows[name] = mean_over_groups(estimate, day, {}, 3)
    return rows


group = Exercise(
    "17-group",
    "The group-relative gradient",
    case=_a_group,
    use=_up_to_an_epsilon,
    oracle=_by_pairs,
    hints=[
        "First work out one advantage for each run. All of that run's steps share it.",
        "`fmean(losses)` is the mean, and `pstdev(losses)` the spread. The spread can be 0.",
    ],
    reveal=lambda answer: [
        "A day of three jobs has 6 runs, and so 216 groups of three. Here is your estimate's mean "
        "over all of them, at w = 0. Without standardising, it is exactly 2/3 of the gradient.",
        show_table(against_the_exact_gradient(answer), digits=3),
    ],
)


@group.solution
def group_gradient(
    runs: list[Steps], losses: list[float], grad_log: GradLog, standardise: bool
) -> Vector:
    """Return the mean of the runs' estimates, as a dict from feature to number.

    A run's advantage is its loss minus the mean loss. With `standardise`, divide that by
    `pstdev(losses)`. If all the losses are equal, every advantage is 0."""
    spread = pstdev(losses) if standardise else 1
    gradient: Vector = {}
    for run, loss in zip(runs, losses):
        advantage = (loss - fmean(losses)) / spread if spread else 0
        for state, action in run:
            for name, value in grad_log(state, action).items():
                gradient[name] = gradient.get(name, 0) + advantage * value / len(runs)
    return gradient


def _with_spread(runs: list[Steps], losses: Any, grad_log: GradLog, spread: float) -> Vector:
    pairs = zip(runs, [(loss - fmean(losses)) / spread for loss in losses])
    return weighted_sum((a / len(runs), grad_log(*step)) for run, a in pairs for step in run)


@group.alternative
def _arrays(runs: list[Steps], losses: list[float], grad_log: GradLog, standardise: bool) -> Vector:
    spread = np.std(losses) + 1e-4 if standardise else 1
    return _with_spread(runs, np.array(losses), grad_log, spread)


@group.mistake("You add the runs' estimates up. Take their mean.")
def _total(runs: list[Steps], losses: list[float], grad_log: GradLog, standardise: bool) -> Vector:
    return weighted_sum([(len(runs), group_gradient(runs, losses, grad_log, standardise))])


@group.mistake("Your spread divides by G − 1. Some libraries do that, but here use `pstdev`.")
def _sample(runs: list[Steps], losses: list[float], grad_log: GradLog, standardise: bool) -> Vector:
    return _with_spread(runs, losses, grad_log, (standardise and stdev(losses)) or 1)


@group.mistake("You always divide by the spread. Do so only if `standardise` is true.")
def _always(runs: list[Steps], losses: list[float], grad_log: GradLog, standardise: bool) -> Vector:
    return group_gradient(runs, losses, grad_log, True)


@group.mistake("When all the losses are equal, you divide by 0. Such a group should give 0.")
def _by_zero(runs: list[Steps], losses: Any, grad_log: GradLog, standardise: bool) -> Vector:
    return _with_spread(runs, losses, grad_log, pstdev(losses) if standardise else 1)


def _four_losses(answer: Answer) -> list[float]:
    match answer():
        case [safe, [a, b, c]] | [safe, a, b, c]:
            losses = [safe, a, b, c]
            if all(isinstance(loss, Real) and isfinite(loss) for loss in losses):
                return [*map(float, losses)]
    raise Complaint("Return the safe loss and a list of three risky ones, such as `2, [1, 3, 5]`.")


def _misleads(losses: list[float]) -> str | None:
    """In a group of two, the standardised advantages are −1 and 1, or else both 0."""
    safe, *risky = (Fraction(str(loss)) for loss in losses)
    gap = sum(risky) / 3 - safe
    votes = sum((loss > safe) - (loss < safe) for loss in risky)
    if not gap:
        return "Both actions have the same expected loss, so neither is the wrong one."
    if not votes:
        return "The standardised estimate's mean is 0 here. Make it point the wrong way."
    if (gap > 0) == (votes > 0):
        return f"The {'safe' if gap > 0 else 'risky'} action is better, and the estimate agrees."
    return None


spread_breaks = Exercise(
    "17-break-spread",
    "Break the standardised estimate",
    kind="break",
    use=_four_losses,
    judge=_misleads,
    hints=[
        "Standardise the losses [1, 2], and then [1, 200]. What has been forgotten?",
        "Let the risky action win most of its comparisons narrowly, and lose one by a lot.",
    ],
    moral="In a group of two, standardising keeps only who won. So training favours the action "
    "that wins most often, even if its rare disasters make it worse.",
)


@spread_breaks.solution
def misleading_losses() -> Any:
    """Return the safe action's loss and a list of the risky action's three, such as 2, [1, 3, 5].

    On average, the standardised estimate must favour the action with the higher expected loss."""
    return 1, [0, 0, 10]


@spread_breaks.alternative
def _rare_prize() -> Any:
    return 9, 10, 10, 0


@spread_breaks.mistake("The risky action loses every comparison. Let it win some.")
def _always_worse() -> Any:
    return 0, [1, 2, 30]


def _by_outcomes(right: float, steps: int, size: int) -> float:
    passes = prod([right] * steps)
    return sum(comb(size, k) * passes**k * (1 - passes) ** (size - k) for k in range(1, size))


mixed = Exercise(
    "17-mixed-groups",
    "The chance of learning anything",
    case=lambda rng, size: (rng.choice([0.1, 0.5, 0.9]), rng.randint(1, size), rng.randint(2, 10)),
    oracle=_by_outcomes,
    hints=[
        "A try passes only if every one of its digits is right.",
        "It is easier to find the chance that all the tries pass, and the chance that all fail.",
    ],
    moral="The signal is weak at both ends: when nearly all tries fail, and when nearly all pass.",
)


@mixed.solution
def chance_of_signal(right: float, digits: int, tries: int) -> float:
    """Return the chance that a group has both a try that passes and a try that fails.

    The group has `tries` independent tries, each of `digits` digits. Each digit is right with
    chance `right`, independently of the others."""
    passes = right**digits
    return 1 - passes**tries - (1 - passes) ** tries


@mixed.alternative
def _listed(right: float, digits: int, tries: int) -> float:
    groups = product([(True, right**digits), (False, 1 - right**digits)], repeat=tries)
    return sum(prod(p for _, p in g) for g in groups if len({passed for passed, _ in g}) == 2)


@mixed.mistake("You count groups in which every try passes. Their advantages are all 0 too.")
def _any_pass(right: float, digits: int, tries: int) -> float:
    return 1 - (1 - right**digits) ** tries


@mixed.mistake("You treat a try as one digit. It passes only if all its digits are right.")
def _one_digit(right: float, digits: int, tries: int) -> float:
    return chance_of_signal(right, 1, tries)


def _as_lengths(answer: Answer) -> Any:
    said = answer()
    said = [*map(int, re.findall(r"\d+", said))] if isinstance(said, str) else said
    return list(said) if isinstance(said, list | tuple) else said


lengths = Exercise(
    "17-predict-lengths",
    "Predict: how long a sum?",
    kind="predict",
    use=_as_lengths,
    oracle=lambda: [6, 1],
    hints=[
        "An untrained network gets a digit right one time in ten. How many of 64,000 tries pass?",
        "A teacher labels every digit of every try, and each column follows the same rule.",
    ],
    moral="Each extra digit gives the teacher more to say, and makes a pass ten times rarer.",
)


@lengths.solution
def longest_learned() -> Any:
    """Return two lengths, such as [2, 4]: first for the teacher, and then for the verdict alone.

    Each is the longest of 1, 2, 4 and 6 at which over a quarter of the sums come out right."""
    return [6, 1]


@lengths.alternative
def _as_text() -> Any:
    return "6 and 1"


@lengths.mistake("The verdict teaches only when a try passes. How often does a long guess pass?")
def _both_learn() -> Any:
    return [6, 6]


@lengths.mistake("Two-digit numbers have a sum of three digits. How many of the guesses pass?")
def _two_digits() -> Any:
    return [6, 2]
