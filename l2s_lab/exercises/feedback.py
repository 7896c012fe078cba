"""What a learner sees when a check cell runs."""

import os
import re
from contextlib import suppress
from html import escape
from typing import Any

from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionResult
from IPython.display import HTML, display

from l2s_lab.exercises.checker import NOT_ATTEMPTED, NOT_CHECKED, SOLVED, WRONG, Verdict, examine
from l2s_lab.exercises.exercise import Answer, Exercise, find
from l2s_lab.exercises.guard import guarded
from l2s_lab.exercises.sealed import Sealed

BANNERS = {
    SOLVED: ("✓ Solved", "#1f9d68"),
    WRONG: ("✗ Not yet", "#e0603a"),
    NOT_ATTEMPTED: ("○ Not attempted", "#888888"),
    NOT_CHECKED: ("? Not checked", "#888888"),
}
VERDICT_MIME = "application/vnd.l2s-lab.verdict+json"  # holds `exercise`, `status` and `message`
RESULTS_MIME = "application/vnd.l2s-lab.results+json"  # `text` is a sealed exercise's report
PRE = (
    "margin:0;padding:0;border:0;background:none;color:inherit;"
    "white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere"
)
_compile_errors: dict[str, BaseException | None] = {}  # For each function, of its latest cell.


def check(exercise_id: str, answer: Answer) -> None:
    """Check an answer and show the feedback.

    In a notebook this never raises, so Run All reaches the end. Under nbval or nbgrader an
    unsolved exercise raises, so that the cell fails.
    """
    exercise = find(exercise_id)
    verdict = _syntax_error(answer) or _examine(exercise, answer)
    illustrated = "NBGRADER_EXECUTION" not in os.environ
    if illustrated and exercise.stepped:
        from l2s_lab.exercises.stepped import with_stepper

        with suppress(Exception):  # The verdict stands even if its stepper fails.
            verdict = with_stepper(exercise, answer, verdict)
    display(bundle(exercise, verdict), raw=True)
    if illustrated:
        for item in illustrations(exercise, answer, verdict):
            display(HTML(f"<p>{_prose(item)}</p>") if isinstance(item, str) else item)
    graded = os.environ.keys() & {"PYTEST_CURRENT_TEST", "NBGRADER_EXECUTION"}
    if graded and verdict.status != SOLVED:
        raise AssertionError(f"{exercise.id}: {verdict.status}. {verdict.reason}")


def bundle(exercise: Exercise, verdict: Verdict) -> dict[str, Any]:
    """The verdict as data, as HTML and as text."""
    message = verdict.reason
    return {
        VERDICT_MIME: {"exercise": exercise.id, "status": verdict.status, "message": message},
        "text/html": feedback(exercise, verdict),
        "text/plain": f"{BANNERS[verdict.status][0]} · {exercise.title}\n{message}",
    }


def _examine(exercise: Exercise, answer: Answer) -> Verdict:
    if not isinstance(exercise, Sealed):
        return examine(exercise, answer)
    verdict = exercise.examine(answer)
    if os.environ.get("L2S_LAB_SEED"):
        verdict, results = exercise.report(answer, verdict)
        display({RESULTS_MIME: {"text": results}}, raw=True)
    return verdict


def _note_syntax(result: ExecutionResult | None) -> None:
    """After each cell, note whether it compiled. Under nbval, IPython keeps no history to ask."""
    if result and result.info:
        for name in re.findall(r"^\s*def\s+(\w+)", result.info.raw_cell or "", re.MULTILINE):
            _compile_errors[name] = result.error_before_exec


if shell := get_ipython():
    shell.events.register("post_run_cell", _note_syntax)


def _syntax_error(answer: Answer) -> Verdict | None:
    """The verdict if the last cell run that defines the answer did not compile.

    Python then still holds an earlier version, which is not the one to judge.
    """
    error = _compile_errors.get(getattr(answer, "__name__", ""))
    if not isinstance(error, SyntaxError):
        return None
    message = f"Your answer cell has a syntax error on line {error.lineno}: {error.msg}. "
    return Verdict(WRONG, message + "Correct it, run that cell again, then run this one.")


def feedback(exercise: Exercise, verdict: Verdict) -> str:
    """The verdict as HTML, with the hints and the solution folded away."""
    banner, colour = BANNERS[verdict.status]
    said = [verdict.message, exercise.moral if verdict.status == SOLVED else verdict.misconception]
    parts = [f"<div><strong>{banner}</strong> · {escape(exercise.title)}</div>"]
    parts += [f'<div style="margin-top:4px">{_prose(text)}</div>' for text in said if text]
    if verdict.facts:
        case = "From the run below, a case" if verdict.stepper else "The smallest case"
        intro = f"{case} that fails:" if exercise.case else ""
        rows = "".join(
            f'<div style="font-weight:600">{label}</div><pre style="{PRE}">{escape(text)}</pre>'
            for label, text in verdict.facts.items()
        )
        parts.append(
            f'<div style="margin-top:6px">{intro}</div><div style="display:grid;gap:2px 14px;'
            f'grid-template-columns:max-content minmax(0,1fr);align-items:baseline">{rows}</div>'
        )
    parts.append(_folds(exercise, hints=verdict.status != SOLVED))
    return (
        f'<div class="l2s-feedback mathjax_ignore" role="status" style="padding:8px 12px;'
        f'border-left:5px solid {colour};background:{colour}14">{"".join(parts)}</div>'
    )


def illustrations(exercise: Exercise, answer: Answer, verdict: Verdict) -> list[Any]:
    """What to show under the verdict: the two runs, the failing case, or the reward."""
    if verdict.status == SOLVED and (reveal := exercise.reveal):
        outcome = guarded(lambda: reveal(answer), answer, seconds=20)
        if outcome.error:
            cause = outcome.problem if outcome.where else f"Your verdict stands. {outcome.said}"
            return [f"The demonstration could not finish. {cause}"]
        return outcome.value if isinstance(outcome.value, list) else [outcome.value]
    if verdict.status != WRONG or verdict.arguments is None:
        return []
    picture, arguments = exercise.picture, verdict.arguments
    drawn = guarded(lambda: picture(*arguments), seconds=10).value if picture else None
    shown = [] if drawn is None else [drawn]
    if verdict.stepper:
        said = "Here is your code beside the correct run, opened where the two first differ."
        shown += [said, verdict.stepper]
    return shown


def _folds(exercise: Exercise, hints: bool) -> str:
    """Each hint holds the next one, and the last holds the solution."""

    def fold(title: str, content: str) -> str:
        return (
            '<details style="margin-top:6px"><summary style="cursor:pointer;display:list-item">'
            f"{title}</summary>{content}</details>"
        )

    code = escape("\n".join(exercise.source()))
    solution = f'<pre style="{PRE}">{code}</pre>'
    title = "Show the solution" if hints else "Compare with our solution"
    if hints and exercise.kind == "predict":
        title = "Show the answer"
        solution += "<div>Enter it and check again to see why.</div>" if exercise.reveal else ""
    hidden = os.environ.get("L2S_LAB_NO_SOLUTIONS") or isinstance(exercise, Sealed)
    folded = "" if hidden else fold(title, solution)
    for n, hint in reversed(list(enumerate(exercise.hints if hints else (), 1))):
        folded = fold(f"Hint {n} of {len(exercise.hints)}", f"<div>{_prose(hint)}</div>{folded}")
    return folded


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)).replace("\n", "<br>")
