"""The verdicts on a learner's notebook, for `l2s-lab check` and the grader alike.

A verdict is what the exercise's check says after Restart and Run All. So every code cell up to the
last check is run as it stands, and saved outputs decide nothing.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from l2s_lab.course.grading.running import Code, Outputs, failure, run
from l2s_lab.course.notebooks import cells_of
from l2s_lab.exercises.checker import NOT_ATTEMPTED, NOT_CHECKED, SOLVED, WRONG
from l2s_lab.exercises.feedback import VERDICT_MIME

OUR_SECONDS = 600  # for a check, or a cell that is as it was handed out
WORST_TO_BEST = [NOT_ATTEMPTED, NOT_CHECKED, WRONG, SOLVED]
# The learner may have a function called `check`, so our checks neither use that name nor set it.
_CHECK = "__import__('l2s_lab.exercises').exercises.check({!r}, {})"
_USUAL_NAME = "eval(__import__('l2s_lab.exercises').exercises.exercise.find({!r}).right.__name__)"
_CALL = re.compile(r"""^check\(\s*["']([a-z0-9-]+)["']\s*,\s*([\w.]+)[\s,]*\)""", re.MULTILINE)


class Row(NamedTuple):
    exercise: str
    status: str
    note: str = ""


class Check(NamedTuple):
    exercise: str
    function: str  # the answer's name, or "" if only the kernel can tell
    cell: NotebookNode


class CheckedCells:
    """A learner's cells, with a check of ours wherever they have one, and for every exercise.

    `functions` names each exercise's answer. Our check takes the place of the learner's, or follows
    it if that cell holds other code too. Checks of other exercises are dropped.
    """

    def __init__(self, cells: Sequence[NotebookNode], functions: Mapping[str, str]) -> None:
        self.cells: list[NotebookNode] = []
        self.checks: list[Check] = []
        for cell in cells:
            if not (calls(cell) and _CALL.fullmatch(cell.source.strip())):
                self.cells.append(cell)
            for exercise, function in calls(cell).items():
                if exercise in functions:
                    self._add_check(len(self.cells), exercise, function)
        for exercise, function in functions.items():
            if not any(check.exercise == exercise for check in self.checks):
                self._add_check(self._end_of_answer(exercise, function), exercise, function)

    def run(self, folder: Path, timeout: float, handed_out: Collection[str], **env: str) -> None:
        """Give the cells their outputs. `timeout` is for those whose source was not handed out."""
        code = [cell for cell in self.cells if cell.cell_type == "code"]
        last = max((code.index(check.cell) for check in self.checks), default=-1)
        ours = [*handed_out, *(check.cell.source for check in self.checks)]
        seconds = dict.fromkeys(ours, max(timeout, OUR_SECONDS))
        to_run = [Code(cell.source, seconds.get(cell.source, timeout)) for cell in code[: last + 1]]
        env["NBGRADER_EXECUTION"] = "autograde"  # Checks then draw nothing.
        for cell, outputs in zip_longest(code, run(to_run, folder, env)):
            cell.outputs = outputs or []

    def best(self, exercise: str) -> tuple[Row, NotebookNode]:
        """An exercise's best verdict once the cells have run, with the last check that gave it."""
        rows = [(self._row(one), one.cell) for one in self.checks if one.exercise == exercise]
        return max(reversed(rows), key=lambda pair: WORST_TO_BEST.index(pair[0].status))

    def answers(self, exercise: str, function: str) -> list[NotebookNode]:
        """The cells that define the function, or were handed out as the exercise's answer."""
        return [c for c in self.cells if _defines(c, function) or _tagged(c, exercise, "answer")]

    def _add_check(self, at: int, exercise: str, function: str) -> None:
        cell = new_code_cell(_CHECK.format(exercise, function or _USUAL_NAME.format(exercise)))
        self.cells.insert(at, cell)
        self.checks.append(Check(exercise, function, cell))

    def _end_of_answer(self, exercise: str, function: str) -> int:
        """The place after an answer and the code that directly follows it, or else the end."""
        own = self.answers(exercise, function)
        own += [cell for cell in self.cells if _tagged(cell, exercise, "check")]
        at = max(map(self.cells.index, own), default=len(self.cells) - 1) + 1
        while at < len(self.cells) and self.cells[at].cell_type == "code":
            at += 1
        return at

    def _row(self, check: Check) -> Row:
        exercise, function, at = check.exercise, check.function, self.cells.index(check.cell)
        below = any(_defines(cell, function) for cell in self.cells[at:])
        misplaced = f"`{function}` is defined below its check: move that cell above it." * below
        if verdict := shown(check.cell.outputs, VERDICT_MIME):
            status, notes = verdict["status"], {SOLVED: "", NOT_ATTEMPTED: misplaced}
            return Row(exercise, status, notes.get(status, verdict["message"]))
        said = failure(check.cell.outputs) or "It gave no verdict."
        if not said.startswith("NameError"):
            stopped = said.startswith(("LeftOut", "Timeout"))
            return Row(exercise, WRONG if stopped else NOT_CHECKED, f"Its check failed. {said}")
        answers = [cell for cell in self.answers(exercise, function) if cell in self.cells[:at]]
        if cause := failure([output for cell in answers for output in cell.get("outputs", ())]):
            return Row(exercise, WRONG, f"The answer cell failed. {cause}")
        if not any(answer.source.strip() for answer in answers):
            return Row(exercise, NOT_ATTEMPTED, misplaced or "Its answer cell is missing or empty.")
        return Row(exercise, WRONG, f"{said}. A code cell above the check must define it.")


def calls(cell: NotebookNode) -> dict[str, str]:
    """The exercises that a cell checks, each with the name of the function that it passes."""
    return dict(_CALL.findall(cell.source)) if cell.cell_type == "code" else {}


def exercises_in(notebook: NotebookNode) -> list[str]:
    """The exercises that a notebook's cells are tagged with, or that they check."""
    called = [exercise for cell in notebook.cells for exercise in calls(cell)]
    return [*cells_of(notebook, "answer"), *cells_of(notebook, "check"), *called]


def shown(outputs: Outputs, mime: str) -> NotebookNode | None:
    """The last display of this type. That is the check's, even if the answer displays one too."""
    return next(filter(None, (output.get("data", {}).get(mime) for output in outputs[::-1])), None)


def _defines(cell: NotebookNode, function: str) -> bool:
    head = rf"^\s*def\s+{re.escape(function)}\b|^{re.escape(function)}\s*="
    return bool(function and cell.cell_type == "code" and re.search(head, cell.source, re.M))


def _tagged(cell: NotebookNode, exercise: str, tag: str) -> bool:
    """Was this cell handed out as the exercise's "answer" or "check", or copied from that?"""
    ours = cell.metadata.get("exercise") == exercise and tag in cell.metadata.get("tags", ())
    return ours or cell.id == f"{tag}-{exercise}"
