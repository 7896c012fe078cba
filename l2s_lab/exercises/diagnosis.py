"""Name the known mistakes that a wrong answer behaves like."""

from collections.abc import Callable, Iterator, Sequence, Set
from itertools import combinations
from typing import Any

from l2s_lab.exercises.exercise import Answer, Exercise
from l2s_lab.exercises.guard import Complaint, guarded
from l2s_lab.exercises.trial import TASK, Case, Trial, attempt
from l2s_lab.exercises.values import same, same_items

BOTH = "Your results look like two mistakes at once."


def diagnose(exercise: Exercise, trials: Sequence[Trial]) -> str:
    """The message of the mistake that explains every trial, or of two that explain some each."""

    def explains(mistake: Answer) -> bool:
        """Does the answer behave like this mistake on every case?"""
        if all(trial.outcome.error for trial in trials):
            # Many slips raise the same type of error on every case, so the words must match too.
            return all(t.outcome.said == _tried(t.case, mistake).outcome.said for t in trials)
        shared = False
        for trial in trials:
            if (alike := _alike(trial, _tried(trial.case, mistake))) is False:
                return False
            shared |= bool(alike and trial.fault)
        return shared

    def shows(mistake: Answer, other: Answer) -> bool:
        """Wherever the other mistake does no harm, does the answer mostly behave like this one?"""
        shared = unlike = 0
        for t in trials:
            for alike, wrong in _compared(t, _tried(t.case, mistake), _tried(t.case, other)):
                shared, unlike = shared + bool(alike and wrong), unlike + (alike is False)
            if unlike > shared + 2:
                break
        return shared > unlike + 1  # A few may be unlike, since two mistakes affect each other.

    for mistake in exercise.mistakes:
        if explains(mistake.answer):
            return mistake.message
    if exercise.case and not all(t.outcome.error or TASK in t.fault for t in trials):
        for a, b in combinations(exercise.mistakes, 2):
            if shows(a.answer, b.answer) and shows(b.answer, a.answer):
                return "\n".join([BOTH, a.message, b.message])
    return ""


def _tried(case: Case, mistake: Answer) -> Trial:
    if mistake not in case.mistaken:
        case.mistaken[mistake] = attempt(case, mistake)
    return case.mistaken[mistake]


def _compared(theirs: Trial, known: Trial, other: Trial) -> Iterator[tuple[bool | None, bool]]:
    """(alike, wrong) for the whole result, or for its items, wherever `other` is right."""
    if not other.fault:
        yield _alike(theirs, known), bool(theirs.fault)
    elif theirs.case.exercise.oracle:
        results = [*(t.outcome.value for t in (theirs, known, other)), theirs.case.expected]
        if all(isinstance(r, list | tuple) and len(r) == len(results[0]) for r in results):
            for item, known_item, other_item, right in zip(*results):
                if _equal(same, other_item, right):
                    yield _equal(same, item, known_item), not _equal(same, item, right)


def _alike(theirs: Trial, known: Trial) -> bool | None:
    """Did two trials of one case end alike? None if only one crashed, which proves nothing."""
    exercise, ours, mistaken = theirs.case.exercise, theirs.outcome, known.outcome
    if mistaken.error and not ours.error and exercise.case:
        return None  # The learner may have guarded against the mistake's crash.
    if not theirs.fault or not known.fault:
        return theirs.fault == known.fault
    if ours.error and mistaken.error:
        both_refused = ours.error is mistaken.error is Complaint
        return ours.said == mistaken.said if both_refused else ours.error is mistaken.error
    if ours.error or mistaken.error:
        return None
    if exercise.judge and exercise.case and theirs.fault == known.fault and ours.value:
        return True  # They may differ in ways that the judge leaves free, such as ties.
    unordered = exercise.oracle and isinstance(theirs.case.expected, Set)
    return _equal(same_items if unordered else same, ours.value, mistaken.value)


def _equal(test: Callable[[Any, Any], bool], a: Any, b: Any) -> bool:
    """A learner's result can be anything, so even comparing it may raise or hang."""
    return bool(guarded(lambda: test(a, b)).value)
