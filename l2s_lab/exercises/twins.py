"""Find out whether an answer gets its results from the library's own version of the task.

That version is called a twin. The answer runs again, and every call of the twin is given the
arguments of its first call. An answer that relies on the twin then returns wrong results. One that
only prints the twin's result, or asserts that it agrees, does not.
"""

import inspect
from collections.abc import Sequence
from types import CodeType, FrameType
from typing import Any

from l2s_lab.exercises.exercise import Answer
from l2s_lab.exercises.trial import UNKNOWN, Trial, attempt
from l2s_lab.exercises.values import same


def twin_relied_on(twins: Sequence[Answer], answer: Answer, trials: Sequence[Trial]) -> str:
    """The name of the twin without which the answer would not have passed these trials, if any."""
    names = {_code(twin): twin.__qualname__ for twin in twins}
    first_calls: dict[CodeType, dict[str, Any]] = {}
    called = ""

    def repeat_first_call(frame: FrameType, event: str, arg: object) -> None:
        nonlocal called
        code, namespace = frame.f_code, getattr(answer, "__globals__", None)
        if code not in names or not frame.f_back:
            return
        if frame.f_back.f_globals is namespace or code is getattr(answer, "__code__", None):
            called = names[code]
            # A constructor must still fill in its own `self`.
            parameters = inspect.getargs(code).args[code.co_name == "__init__" :]
            given = {name: frame.f_locals[name] for name in parameters}
            frame.f_locals.update(first_calls.setdefault(code, given))

    for case, before, _ in trials:
        _, again, fault = attempt(case, answer, trace=repeat_first_call)
        if again.stopped:
            break
        if not called or again.error:
            continue
        if fault or (case.expected is UNKNOWN and not same(again.value, before.value)):
            return called
    return ""


def _code(twin: Any) -> CodeType:
    return inspect.unwrap(twin.__init__ if inspect.isclass(twin) else twin).__code__
