"""Decide whether an answer is solved, wrong or not attempted, and why."""

import inspect
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from l2s_lab.exercises.diagnosis import diagnose
from l2s_lab.exercises.exercise import Answer, Exercise
from l2s_lab.exercises.guard import Outcome, guarded
from l2s_lab.exercises.trial import DIFFERS, MISSED, UNKNOWN, Case, Trial, assess, attempt, cases
from l2s_lab.exercises.twins import twin_relied_on
from l2s_lab.exercises.values import CLOSE, NONE, brief, differences

SOLVED, WRONG, NOT_ATTEMPTED, NOT_CHECKED = "solved", "wrong", "not attempted", "not checked"
MAX_SECONDS = 15
START = "Replace `raise NotImplementedError` in the cell above, run that cell, then run this one."


@dataclass
class Verdict:
    """The status, what to tell the learner, and a case that failed."""

    status: str
    message: str = ""
    misconception: str = ""
    arguments: tuple[Any, ...] | None = None
    facts: dict[str, str] = field(default_factory=dict)  # the case, as labelled text
    stopped: bool = False
    stepper: Any = None  # a run that meets this case, beside the correct run
    results: list[Any] = field(default_factory=list)  # of a solved exercise, on the cases as drawn

    @property
    def reason(self) -> str:
        return self.misconception or self.message


def examine(exercise: Exercise, answer: Answer, on: Sequence[Case] = ()) -> Verdict:
    """Try an answer on the exercise's cases, or else `on` these."""
    try:
        return _examine(exercise, answer, on or cases(exercise))
    except Exception as error:  # The learner's code is guarded, so the check itself raised this.
        return broken(error)


def judged(exercise: Exercise, results: Sequence[Any], seed: str) -> Verdict:
    """The verdict on results that an answer gave elsewhere, one for each case of this seed."""
    given = dict(zip(cases(exercise, seed), results, strict=True))
    trials = [assess(case, Outcome(given[case])) for case in smallest_first(given)]
    if failed := next((trial for trial in trials if trial.fault), None):
        return wrong_on(failed, diagnose(exercise, trials), stopped=False)
    return Verdict(SOLVED, f"Right on all {len(trials)} private cases." if exercise.case else "")


def broken(error: Exception) -> Verdict:
    """The verdict when the check has raised an error of its own."""
    message = "The check itself failed, which says nothing about your answer. "
    return Verdict(NOT_CHECKED, f"{message}Please report it: `{error!r}`")


def _examine(exercise: Exercise, answer: Answer, on: Sequence[Case]) -> Verdict:
    try:
        inspect.signature(answer).bind(*inspect.signature(exercise.right).parameters)
    except (TypeError, ValueError):
        wanted = exercise.source()[0].splitlines()[0]
        return Verdict(WRONG, f"The answer must be a function that begins `{wanted}`")
    trials, deadline = [], time.process_time() + MAX_SECONDS
    for case in smallest_first(on):
        trials.append(attempt(case, answer))
        if stopped := trials[-1].outcome.stopped:
            break
        if time.process_time() > deadline:
            message = f"Your code is too slow: these small cases took over {MAX_SECONDS} seconds."
            return Verdict(WRONG, message, stopped=True)
    if blank := next((trial.outcome.blank for trial in trials if trial.outcome.blank), ""):
        message = f"Your answer calls `{blank}`, which is still blank. "
        return Verdict(WRONG, message + "Write that function, run its cell, then check this again.")
    if all(trial.outcome.error is NotImplementedError for trial in trials):
        return Verdict(NOT_ATTEMPTED, START)
    if failed := next((trial for trial in trials if trial.fault), None):
        return wrong_on(failed, "" if stopped else diagnose(exercise, trials), stopped)
    if exercise.twins and (twin := twin_relied_on(exercise.twins, answer, trials)):
        message = f"Your results are right, but the library's `{twin}` finds them for you. "
        return Verdict(WRONG, message + "That is the part to write here, so do without it.")
    message = f"Right on all {len(trials)} cases." if exercise.case else ""
    results = {trial.case: trial.outcome.value for trial in trials}
    return Verdict(SOLVED, message, results=[results[case] for case in on])


def smallest_first(drawn: Iterable[Case]) -> list[Case]:
    """The order in which cases are tried, so that the one which is shown is easy to read."""
    return sorted(drawn, key=lambda case: (case.size, case.length))


def wrong_on(trial: Trial, misconception: str, stopped: bool) -> Verdict:
    """The verdict that shows this failed trial."""
    vague = trial.fault in (DIFFERS, CLOSE) or trial.fault.startswith((NONE, MISSED))
    message = "" if misconception and vague else trial.fault
    facts = _facts(trial.case, trial.outcome)
    return Verdict(WRONG, message, misconception, trial.case.arguments, facts, stopped)


def _facts(case: Case, outcome: Outcome) -> dict[str, str]:
    """The failing case. For a prediction or a counter-example, the right result stays hidden."""
    exercise, result = case.exercise, outcome.value
    code, returned = exercise.kind == "code", not outcome.error or result is not None
    facts = {
        "Input": "\n".join(f"{name} = {brief(v)}" for name, v in zip(case.names(), case.arguments)),
        "Where": outcome.where,
        "You printed": outcome.printed.rstrip(),
    }
    if returned:
        # With a `use`, the result is what the check made of the answer, not what that returned.
        label = "With your code" if code and exercise.use and not outcome.error else "Your result"
        facts[label] = guarded(lambda: brief(result)).value
    # If `use` refused what the answer returned, the expected result is not of the same form.
    refused = outcome.error and returned
    if code and not refused and case.expected is not UNKNOWN:
        facts["Expected" if exercise.oracle else "One right result"] = brief(case.expected)
        if exercise.oracle and not outcome.error:
            facts["Differences"] = guarded(lambda: differences(result, case.expected)).value
    return {label: text for label, text in facts.items() if text}
