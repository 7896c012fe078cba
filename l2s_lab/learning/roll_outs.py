"""Roll in to a state, try each action once, roll out, and compare the losses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import TypeAlias

from l2s_lab.learning.cost_sensitive import Regrets
from l2s_lab.learning.policies import Policy, choose_all, for_one_run, reference_policy, run
from l2s_lab.search.answers import as_loss, checked_loss, reference_places
from l2s_lab.search.example import Example
from l2s_lab.search.exhaustive import tied
from l2s_lab.search.problem import Action, Problem, State, limited_steps

Path: TypeAlias = Sequence[State]
RollOuts: TypeAlias = Callable[[Problem, State, Sequence[Action], Policy], Sequence[Path]]
Sample: TypeAlias = Callable[[State, Sequence[Action], Action], Sequence[Action]]


def roll_out(problem: Problem, state: State, action: Action, policy: Policy) -> list[State]:
    """Take `action`, then follow the policy: the states from that action's result to a goal."""
    return run(problem, policy, problem.result(state, action))


def roll_outs(
    problem: Problem,
    state: State,
    actions: Sequence[Action],
    policy: Policy,
    horizon: int | None = None,
) -> list[list[State]]:
    """`roll_out` for several actions, advanced together so that they share their random draws.

    Each ends at a goal, at a dead end, at a state that it has been in, or after `horizon` steps.
    """
    policy = for_one_run(policy)
    paths = [[problem.result(state, action)] for action in actions]
    visited = [{state} for _ in paths]
    running: Sequence[int] = range(len(paths))
    for steps in limited_steps():
        going_on, ends = [], []
        for i in running:
            end = paths[i][-1]
            if not problem.is_goal(end) and end not in visited[i] and len(problem.actions(end)):
                visited[i].add(end)
                going_on.append(i)
                ends.append(end)
        if not (running := going_on) or steps == horizon:
            break
        for i, end, action in zip(running, ends, choose_all(policy, problem, ends)):
            paths[i].append(problem.result(end, action))
    return paths


def deviations(
    example: Example,
    roll_in_policy: Policy,
    roll_out_policy: Policy | None,
    *,
    roll_outs: RollOuts = roll_outs,
    sample: Sample | None = None,
    teacher: bool = False,
) -> Iterator["Deviation"]:
    """Cost every action at every state of one roll-in, which ends at a goal or a dead end.

    With no roll-out policy, an action's loss is 0 if the reference accepts it and 1 if not.
    `sample(state, actions, taken)` picks the actions to roll out; the others cost the most found.
    If the roll-in comes back to a state, the reference finishes it; with no `teacher`, it ends.
    """
    problem, policy, state = example.problem, for_one_run(roll_in_policy), example.problem.initial
    visited = set()
    for _ in limited_steps():
        if problem.is_goal(state) or not (actions := tuple(problem.actions(state))):
            return
        if state in visited:
            if not teacher:
                return
            policy = reference_policy(example)
        visited.add(state)
        taken = policy(problem, state)
        if roll_out_policy is None:
            wrong = imitation_losses(example, state, actions)
            yield Deviation(state, actions, (), wrong, taken, wrong)
        else:
            tried = sample(state, actions, taken) if sample else actions
            paths = roll_outs(problem, state, tried, roll_out_policy)
            finisher = reference_policy(example) if teacher else roll_out_policy
            per_step = example.loss_per_step() if teacher else example.step_loss
            losses = [path_loss(example, state, path, finisher, per_step) for path in paths]
            yield Deviation.of(state, actions, tried, paths, finite(losses), taken)
        state = problem.result(state, taken)


@dataclass(slots=True)
class Deviation:
    """A state on the roll-in path, and what each action there turned out to cost."""

    state: State
    actions: tuple[Action, ...]
    paths: tuple[tuple[State, ...], ...]  # for each action, its roll-out from its result onwards
    losses: tuple[float, ...]
    taken: Action  # what the roll-in policy does next
    regrets: tuple[float, ...]  # the cost vector: each loss minus the least

    @classmethod
    def of(
        cls,
        state: State,
        actions: tuple[Action, ...],
        tried: Sequence[Action],
        paths: Sequence[Path],
        losses: Sequence[float],
        taken: Action,
    ) -> "Deviation":
        """An action that was not tried gets no path, and the highest loss of those that were."""
        if len(tried) < len(actions):
            places, worst = [tried.index(a) if a in tried else -1 for a in actions], max(losses)
            paths = [paths[i] if i >= 0 else () for i in places]
            losses = [losses[i] if i >= 0 else worst for i in places]
        least = min(losses)  # A loss that differs from it only by rounding has no regret.
        regrets = Regrets.of([least if tied(loss, least) else loss for loss in losses])
        return cls(state, actions, tuple(map(tuple, paths)), tuple(losses), taken, regrets)


def imitation_losses(example: Example, state: State, actions: tuple[Action, ...]) -> Regrets:
    """0 for an action that the reference accepts, and 1 for any other."""
    return zeros_at(len(actions), *reference_places(example, state, actions))


@lru_cache(maxsize=1024)
def zeros_at(n: int, *places: int) -> Regrets:
    """n costs, of which those at these places are 0 and the rest 1. Equal vectors are shared."""
    return Regrets(int(i not in places) for i in range(n))


def path_loss(
    example: Example, state: State, path: Path, finisher: Policy, per_step: float
) -> float:
    """The loss of a roll-out from a state. It is infinite after a dead end or a cycle."""
    problem, end, steps = example.problem, path[-1], per_step * len(path)
    if problem.is_goal(end):
        return checked_loss(example, end) + steps
    if end == state or end in path[:-1] or not len(problem.actions(end)):
        return inf
    if (estimate := example.estimate_loss(end)) is not None:  # A horizon has cut it short.
        return as_loss(estimate, example, "estimate_loss", end) + steps
    (rest,) = roll_outs(problem, end, [finisher(problem, end)], finisher)
    return path_loss(example, end, rest, finisher, per_step) + steps


def finite(losses: list[float]) -> list[float]:
    """The losses, with each infinite one replaced by a number that is worse than all the others."""
    if inf not in losses:
        return losses
    others = [loss for loss in losses if loss < inf] or [0]
    worse = max(others) + max(max(others) - min(others), 1)
    return [min(loss, worse) for loss in losses]
