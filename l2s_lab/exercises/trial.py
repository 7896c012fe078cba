"""Draw an exercise's cases, try an answer on one, and say what is wrong with its result."""

import inspect
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from random import Random
from typing import Any, NamedTuple

from l2s_lab.exercises import values
from l2s_lab.exercises.exercise import Answer, Exercise
from l2s_lab.exercises.guard import Complaint, Outcome, guarded
from l2s_lab.exercises.values import NONE, brief, fresh, plain, same, unchanged

SIZES, CASES_PER_SIZE = range(1, 6), 12
DIFFERS = "Your result differs from the expected one."
MISSED = "That is not what happens."
TASK = "The task:"  # This follows a fault in the form of a result.
UNUSABLE = "Your result does not have the form that the check needs."
UNKNOWN = object()  # A sealed exercise expects this where it holds no recorded result.
_RUNNING = object()


@dataclass(eq=False)
class Case:
    """Arguments to try answers on, and the size and seed that they were drawn with.

    `mistaken` keeps each known mistake's trial of this case, once a diagnosis has needed it.
    """

    exercise: Exercise
    arguments: tuple[Any, ...]
    size: int = 0
    seed: str = ""
    mistaken: dict[Answer, "Trial"] = field(default_factory=dict, repr=False)

    @cached_property
    def expected(self) -> Any:
        """The oracle's result, or else the solution's."""
        oracle = self.exercise.oracle
        return plain(oracle(*fresh(self.arguments))) if oracle else self.solved()

    @cached_property
    def length(self) -> int:
        """The number of characters that it takes to show the arguments."""
        return len(brief(self.arguments))

    def solved(self) -> Any:
        """The solution's result."""
        return _result(self.exercise, self.exercise.right, fresh(self.arguments))

    def names(self) -> list[str]:
        """The solution's names for the arguments, or those of `use` if it takes others."""
        right, use = self.exercise.right, self.exercise.use
        used = list(inspect.signature(use).parameters)[1:] if use else []
        return used if len(used) == len(self.arguments) else [*inspect.signature(right).parameters]


class Trial(NamedTuple):
    case: Case
    outcome: Outcome
    fault: str  # empty if the result is right


def cases(exercise: Exercise, seed: str | None = None) -> list[Case]:
    """The cases, in the order that private homework stores. The default seed is L2S_LAB_SEED."""
    if exercise.case is None:
        return [Case(exercise, ())]
    seed = os.environ.get("L2S_LAB_SEED", "") if seed is None else seed
    draws = [(n, f"{exercise.id} {seed} {n} {i}") for n, i in product(SIZES, range(CASES_PER_SIZE))]
    return [Case(exercise, exercise.case(Random(own), size), size, own) for size, own in draws]


def attempt(case: Case, answer: Answer, trace: Answer | None = None) -> Trial:
    """Run the answer, under a trace function if one is given. Only a broken check raises."""
    given = fresh(case.arguments)
    returned = None  # what the answer's last call returned, for `use` may call it many times

    def watched(*arguments: Any, **options: Any) -> Any:
        nonlocal returned
        returned = _RUNNING
        returned = answer(*arguments, **options)
        return returned

    def run() -> Any:
        if trace:
            sys.settrace(trace)  # Tracing ends with the guard's thread.
        return _result(case.exercise, watched, given)

    outcome = guarded(run, answer)
    if outcome.error:
        if returned is _RUNNING or outcome.where or outcome.stopped:
            return Trial(case, outcome, outcome.problem)
        outcome.value = returned  # The answer returned, and then `use` raised.
        return Trial(case, outcome, _unusable(case, outcome, returned))
    for at, (before, after) in enumerate(zip(case.arguments, given)):
        if not unchanged(before, after):
            fault = f"Your code changed its argument `{case.names()[at]}`, which the caller still "
            return Trial(case, outcome, fault + "needs. Build a new value instead.")
    return assess(case, outcome, answer)


def assess(case: Case, outcome: Outcome, answer: Answer | None = None) -> Trial:
    """Judge a result that the answer has returned."""
    # Judging is guarded too, since a result can be anything and a counter-example can be slow.
    judged = guarded(lambda: _fault(case, outcome.value), answer, seconds=10)
    fault = _unusable(case, judged, outcome.value) if judged.error else judged.value
    return Trial(case, outcome, fault)


def _result(exercise: Exercise, answer: Answer, arguments: tuple[Any, ...]) -> Any:
    return plain(exercise.use(answer, *arguments) if exercise.use else answer(*arguments))


def _fault(case: Case, result: Any) -> str:
    exercise = case.exercise
    if exercise.judge:
        if result is None and case.expected is not None:
            return _with_task(exercise, NONE)
        return exercise.judge(result, *fresh(case.arguments)) or ""
    wanted = case.expected
    if wanted is UNKNOWN:
        return ""
    if exercise.kind == "predict":  # Any remark on its length or nearness would give it away.
        bool_for_number = isinstance(result, bool) and not isinstance(wanted, bool)
        right = same(result, wanted) and not bool_for_number
        return "" if right else _with_task(exercise, NONE if result is None else MISSED)
    if same(result, wanted):
        return ""
    # The shape of what `use` made need not be the shape of what the answer returned.
    if form := (values.wrong_type if exercise.use else values.wrong_form)(result, wanted):
        return _with_task(exercise, form)
    return values.near_miss(result, wanted) or DIFFERS


def _unusable(case: Case, failure: Outcome, result: Any) -> str:
    """What to say when the exercise's own code failed on a result."""
    if failure.error is Complaint:
        return failure.problem
    # If the solution's result fails too, the check is broken, and its error is raised here.
    with suppress(NotImplementedError):  # A sealed exercise has no solution.
        _fault(case, case.solved())
    if failure.stopped:
        return "Your result is too big to check."
    return _with_task(case.exercise, NONE if result is None else UNUSABLE)


def _with_task(exercise: Exercise, fault: str) -> str:
    """The fault, followed by the opening of the docstring, which states the result's form."""
    paragraphs = (inspect.getdoc(exercise.right) or "").split("\n\n")
    opening = paragraphs[:2] if paragraphs[0].endswith(":") else paragraphs[:1]
    return " ".join([fault, TASK, *" ".join(opening).split()])
