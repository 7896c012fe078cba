"""An exercise as students get it in private homework: its cases, but no solution and no oracle.

`l2s-lab assign` writes these. The check compares an answer with results that were
recorded for the visible cases. Under the grader it also reports the answer's results on private
cases, and the grader judges those outside the student's kernel.
"""

import inspect
import json
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from l2s_lab.exercises.checker import NOT_CHECKED, SOLVED, WRONG, Verdict, examine
from l2s_lab.exercises.exercise import Answer, Exercise
from l2s_lab.exercises.guard import Complaint
from l2s_lab.exercises.trial import UNKNOWN, cases
from l2s_lab.exercises.values import NONE, plain, same

MAX_CHARACTERS = 5_000_000  # of the results of all cases
LATER = "It is marked after you hand it in."
_CONTAINERS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}


@dataclass(eq=False, kw_only=True)
class Sealed(Exercise):
    """The students' copy of an exercise.

    Args:
        function: The name of the answer.
        parameters: The names of its parameters.
        task: Its docstring.
        results: The solution's result on each visible case, from `dumps`. An exercise without
            cases has none, since its one result is the answer.
        exact: Is any other result wrong?
    """

    function: str
    parameters: Sequence[str]
    task: str
    results: str = "[]"
    exact: bool = True

    def __post_init__(self) -> None:
        def right(*arguments: Any) -> Any:
            raise NotImplementedError

        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        signature = inspect.Signature([inspect.Parameter(name, kind) for name in self.parameters])
        right.__name__, right.__doc__ = self.function, self.task
        vars(right)["__signature__"] = signature
        self.right, self.oracle = right, lambda *arguments: UNKNOWN
        super().__post_init__()

    def source(self) -> tuple[str, str]:
        return f"def {self.function}{inspect.signature(self.right)}:", ""

    def examine(self, answer: Answer) -> Verdict:
        """The verdict on the visible cases. A result that only the grader can judge gets none."""
        visible, ours = cases(self, seed=""), loads(self.results)
        for case, result in zip(visible, ours if self.exact else ()):
            case.expected = result
        verdict = _portable(examine(self, answer, visible))
        if verdict.status != SOLVED:
            return verdict
        if not ours:
            return Verdict(NOT_CHECKED, f"Your answer runs. {LATER}")
        if None in verdict.results and None not in ours:
            return Verdict(WRONG, NONE)
        if differ := sum(not same(*pair) for pair in zip(verdict.results, ours)):
            said = f"Your result differs from ours on {differ} of {len(visible)} visible cases"
            return Verdict(NOT_CHECKED, f"{said}, but more than one result can be right. {LATER}")
        said = f"Right on all {len(visible)} visible cases."
        return Verdict(SOLVED, f"{said} The mark also depends on private cases.")

    def report(self, answer: Answer, visible: Verdict) -> tuple[Verdict, str]:
        """For the grader: the verdict so far, and any results on the private cases.

        If a visible case failed, the results are on the visible ones, so that the grader can name
        the mistake.
        """
        if visible.stopped:
            return visible, ""
        on = cases(self, seed="") if visible.status == WRONG else cases(self)
        again = _portable(examine(self, answer, on))
        if again.status == SOLVED:
            return visible, dumps(again.results)
        return visible if visible.status == WRONG else again, ""


def dumps(results: Sequence[Any]) -> str:
    """Results as JSON, which unlike a pickle cannot run code in whoever reads it."""
    text = json.dumps(list(map(_encoded, results)), separators=(",", ":"))
    if len(text) > MAX_CHARACTERS:
        raise Complaint("The results are too big to check.")
    return text


def loads(text: str) -> list[Any]:
    def decoded(tagged: dict[str, Any]) -> Any:
        [(kind, parts)] = tagged.items()
        return Fraction(*map(int, parts)) if kind == "fraction" else _CONTAINERS[kind](parts)

    return json.loads(text, object_hook=decoded)


def _encoded(value: Any) -> Any:
    value = plain(value)
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Fraction):
        return {"fraction": [value.numerator, value.denominator]}
    if isinstance(value, Mapping):
        return {"dict": [list(map(_encoded, item)) for item in value.items()]}
    for kind in (list, tuple, frozenset, Set):
        if isinstance(value, kind):
            return {kind.__name__.lower(): list(map(_encoded, value))}
    raise Complaint(
        f"A result holds a `{type(value).__name__}`, but must be made of numbers, strings, "
        "tuples, lists, sets and dicts."
    )


def _portable(verdict: Verdict) -> Verdict:
    """The verdict, unless its results could not be sent to the grader."""
    try:
        dumps(verdict.results)
    except (Complaint, RecursionError, ValueError) as error:
        return Verdict(WRONG, str(error))
    return verdict
