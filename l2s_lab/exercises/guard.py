"""Run a learner's code so that an endless loop or a crash cannot take the kernel with it.

The code runs in a thread that is interrupted from outside, which needs no signals and so works
on every system. One call into C that never returns, such as sum(itertools.count()), is beyond it.
"""

import builtins
import ctypes
import io
import linecache
import os
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any
from unittest.mock import patch

import psutil

MAX_BYTES, MAX_PRINTED = 200_000_000, 2_000
ENDLESS = "Your code calls itself without end. Does every call get closer to a base case?"
_process = cache(psutil.Process)


@dataclass
class Outcome:
    """What came of a call: a value, or a `problem` in plain words."""

    value: Any = None
    problem: str = ""
    error: type[BaseException] | None = None
    where: str = ""  # the learner's own lines of the traceback
    printed: str = ""
    stopped: bool = False
    said: str = ""  # the exception, as Python prints it
    blank: str = ""  # another function of the learner's, which was called but is not yet written


class Complaint(Exception):
    """Raised by an exercise's own code to fail an answer. The learner is told its message."""


class _Stop(BaseException):
    """Raised inside a thread that has run for too long."""


class _Park(BaseException):
    """The last resort against a loop that catches every exception: creating it blocks for ever."""

    def __init__(self) -> None:
        threading.Event().wait()


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MAX_PRINTED - self.tell(), 0)])
        return len(text)


def guarded(call: Callable[[], Any], answer: object = None, seconds: float = 3) -> Outcome:
    """Run `call`, which uses the learner's `answer`, for at most this much processor time."""
    outcome, printed = Outcome(), _Printed()

    def work() -> None:
        nonlocal outcome
        try:
            outcome.value = call()
        except BaseException as error:
            outcome = _failure(error, answer)

    worker, process = threading.Thread(target=work, daemon=True), _process(os.getpid())
    memory, cpu, clock = process.memory_info().rss, time.process_time(), time.monotonic()
    reason = ""
    with redirect_stdout(printed), redirect_stderr(printed), patch.object(builtins, "input", _ask):
        worker.start()
        try:
            while not reason:
                worker.join(0.02)
                if not worker.is_alive():
                    break
                if process.memory_info().rss - memory > MAX_BYTES:
                    reason = "kept taking more memory"
                elif time.process_time() - cpu > seconds or time.monotonic() - clock > 5 * seconds:
                    reason = "ran for too long"
        finally:  # The worker must also end if the learner interrupts the kernel.
            for exception in (_Stop, _Park):
                if worker.is_alive():
                    thread = ctypes.c_ulong(worker.ident or 0)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(exception))
                    worker.join(0.5)
    if reason:
        problem = f"Your code {reason}, so it was stopped. Is there a loop that never ends?"
        return Outcome(None, problem, _Stop, outcome.where, printed.getvalue(), stopped=True)
    outcome.printed = printed.getvalue()
    return outcome


def _ask(prompt: object = "") -> str:
    raise RuntimeError("an answer takes its input from its arguments, not from input()")


def _failure(error: BaseException, answer: object) -> Outcome:
    said = "".join(traceback.format_exception_only(error)).strip()[:400]
    outcome = Outcome(problem=f"Your code raised {said}", error=type(error), said=said)
    frames = list(traceback.walk_tb(error.__traceback__))
    namespace = getattr(answer, "__globals__", {})
    lines = [_line(frame.f_code, at) for frame, at in frames if frame.f_globals is namespace]
    outcome.where = "\n".join(list(dict.fromkeys(lines))[-4:])
    match error:
        case Complaint():
            outcome.problem = str(error) or outcome.problem
        case RecursionError():
            outcome.problem = ENDLESS
        case SystemExit():
            outcome.problem = "Your code tried to exit Python. Use `return` to give the result."
        case NotImplementedError():
            last, _ = frames[-1]
            name = last.f_code.co_name
            if last.f_globals is namespace and namespace.get(name, answer) is not answer:
                outcome.blank = name
    return outcome


def _line(code: CodeType, number: int | None) -> str:
    text = linecache.getline(code.co_filename, number or 0).strip()
    return f"line {number}, in {code.co_name}:  {text}"
