"""A learner's code inside the real algorithm, beside the correct run."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

from l2s_lab.exercises.checker import WRONG, Verdict, wrong_on
from l2s_lab.exercises.exercise import Answer, Exercise
from l2s_lab.exercises.guard import Complaint, guarded
from l2s_lab.exercises.trial import SIZES, Case, attempt, cases
from l2s_lab.exercises.values import fresh
from l2s_lab.views.compare import side_by_side
from l2s_lab.views.panels import Frame
from l2s_lab.views.stepper import Stepper

MAX_STEPS, TRIES_PER_SIZE = 30, 4


class _Record(NamedTuple):
    frames: list[Frame]
    about: str
    calls: list[tuple[Any, ...]]  # the arguments that the run gave the answer, in order


def with_stepper(exercise: Exercise, answer: Answer, verdict: Verdict) -> Verdict:
    """A wrong verdict with the smallest run that goes wrong, opened where it does.

    The verdict's case becomes the first one that the answer gets wrong in that run.
    """
    if verdict.status != WRONG or verdict.arguments is None or verdict.stopped:
        return verdict
    for size, seed in _tries(exercise, answer):
        yours, correct = (_record(exercise, a, seed, size) for a in (answer, exercise.right))
        frames, parting = side_by_side(yours.frames, correct.frames, correct.about)
        if parting is None or not yours.frames:
            continue
        for arguments in yours.calls:
            if (trial := attempt(Case(exercise, arguments), answer)).fault:
                shown = wrong_on(trial, verdict.misconception, trial.outcome.stopped)
                return replace(shown, stepper=Stepper(frames, parting))
    return verdict


def _tries(exercise: Exercise, answer: Answer) -> Iterator[tuple[int, int | str]]:
    """The sizes and seeds of runs to try: a few of each size, then those of the failing cases."""
    if exercise.stepped and exercise.case:
        yield from product(SIZES, range(TRIES_PER_SIZE))
        yield from ((c.size, c.seed) for c in cases(exercise) if attempt(c, answer).fault)


def _record(exercise: Exercise, answer: Answer, seed: int | str, size: int) -> _Record:
    """Run the algorithm with this answer until it ends or fails, and make its frames."""
    assert exercise.stepped is not None
    calls: list[tuple[Any, ...]] = []
    steps: list[Any] = []

    def noted(*arguments: Any) -> Any:
        calls.append(fresh(arguments))
        return answer(*arguments)

    def follow() -> None:
        for step in islice(run.steps, MAX_STEPS):
            steps.append(step)

    run = exercise.stepped(noted, Random(seed), size)
    ran = guarded(follow, answer)
    drawn = guarded(lambda: run.draw(steps) if steps else [], answer, seconds=10)
    frames = drawn.value or []
    if failed := ran if ran.error else drawn if drawn.error else None:
        # With none of the learner's lines in the traceback, it was the algorithm that gave up.
        told = failed.where or failed.stopped or failed.error is Complaint
        cause = failed.problem if told else f"The algorithm cannot use your result: {failed.said}"
        frames.append(Frame(f"The run stops here. {cause}", []))
    elif len(steps) == MAX_STEPS:
        frames.append(Frame(f"The run has not ended after {MAX_STEPS} steps.", []))
    return _Record(frames, run.about, calls if run.case is None else [run.case])
