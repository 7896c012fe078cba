"""What must hold for every exercise of every lesson."""

import pkgutil
from functools import cache
from importlib import import_module
from itertools import islice

import pytest

import l2s_lab.lessons
from l2s_lab.exercises import Exercise, checker
from l2s_lab.exercises.checker import NOT_ATTEMPTED, SOLVED, WRONG, Verdict, smallest_first
from l2s_lab.exercises.feedback import feedback, illustrations
from l2s_lab.exercises.stepped import with_stepper
from l2s_lab.exercises.trial import attempt, cases
from l2s_lab.exercises.values import brief

LESSONS = {
    name: [
        value
        for value in vars(import_module(f"l2s_lab.lessons.{name}.exercises")).values()
        if isinstance(value, Exercise)
    ]
    for _, name, _ in pkgutil.iter_modules(l2s_lab.lessons.__path__)
    if name.startswith("lesson")
}
EXERCISES = [exercise for exercises in LESSONS.values() for exercise in exercises]
SLOW = {"10-features", "13-expert-iteration"}  # they train a model for each answer


usual_cases = cache(cases)


def examine(exercise, answer):
    """All answers share the cases, which keep the results of the oracle and the known mistakes."""
    return checker.examine(exercise, answer, usual_cases(exercise))


def arguments(exercise):
    return [case.arguments for case in smallest_first(usual_cases(exercise))]


def each(exercises):
    slow = SLOW | {e.id for e in LESSONS["lesson16"] + LESSONS["lesson17"] if e.use and e.case}
    tests = [pytest.param(e, id=e.id, marks=[pytest.mark.slow] * (e.id in slow)) for e in exercises]
    return pytest.mark.parametrize("exercise", tests)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_a_prediction_or_a_claim_to_break(lesson):
    assert 3 <= len(LESSONS[lesson]) <= 9
    assert {"predict", "break"} & {exercise.kind for exercise in LESSONS[lesson]}


@each(EXERCISES)
def test_right_answers_pass_however_they_are_written(exercise):
    assert exercise.alternatives and len(exercise.hints) >= 2
    for answer in [exercise.right, *exercise.alternatives]:
        verdict = examine(exercise, answer)
        assert verdict.status == SOLVED, (answer.__name__, verdict)


@each(EXERCISES)
def test_each_mistake_fails_with_its_own_message(exercise):
    assert len(exercise.mistakes) >= (2 if exercise.kind == "code" else 1)
    assert len({mistake.message for mistake in exercise.mistakes}) == len(exercise.mistakes)
    for answer, message in exercise.mistakes:
        verdict = examine(exercise, answer)
        assert (verdict.status, verdict.misconception) == (WRONG, message), answer.__name__


@each([e for e in EXERCISES if e.case and e.id not in SLOW])
def test_each_mistake_is_common_among_an_instructors_cases(exercise):
    """At four cases a seed, on average, few seeds let a mistake through."""
    theirs = [case for seed in ("one", "two") for case in cases(exercise, seed)[::-1]]
    for answer, _ in exercise.mistakes:
        failing = (case for case in theirs if attempt(case, answer).fault)
        assert len(list(islice(failing, 8))) == 8, answer.__name__


@each(EXERCISES)
def test_the_blank_is_not_attempted_and_lazy_answers_fail(exercise):
    def blank(*_):
        raise NotImplementedError

    assert examine(exercise, blank).status == NOT_ATTEMPTED
    for constant in [None, -7, [], {}, "?", [[None]], object()]:
        verdict = examine(exercise, lambda *_, constant=constant: constant)
        assert verdict.status == WRONG, constant
        assert "Not yet" in feedback(exercise, verdict)


@each([e for e in EXERCISES if e.case and not e.use])
def test_memorising_the_first_cases_fails(exercise):
    shown = {brief(case): exercise.right(*case) for case in arguments(exercise)[:5]}
    first = next(iter(shown.values()))
    assert examine(exercise, lambda *case: shown.get(brief(case), first)).status == WRONG


@each([e for e in EXERCISES if e.reveal or e.picture])
def test_pictures_and_rewards_are_drawn(exercise):
    if exercise.picture:
        for case in arguments(exercise)[::20]:
            assert exercise.picture(*case)._repr_mimebundle_()
    if exercise.reveal:
        answer = exercise.alternatives[0]
        shown = illustrations(exercise, answer, Verdict(SOLVED))
        assert not all(isinstance(item, str) for item in shown), shown


@each([e for e in EXERCISES if e.stepped])
@pytest.mark.slow
def test_a_wrong_run_opens_where_it_parts_from_the_correct_one(exercise):
    for answer, _ in exercise.mistakes:
        verdict = with_stepper(exercise, answer, examine(exercise, answer))
        stepper = verdict.stepper
        assert stepper is not None, answer.__name__
        assert "part here" in stepper.frames[stepper.start].heading
        assert all(f.caption == f.beside.caption for f in stepper.frames[: stepper.start])
