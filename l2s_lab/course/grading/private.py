"""Judge private homework. The instructor's modules never enter a student's kernel."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

from nbformat import NotebookNode
from nbformat.v4 import new_output

from l2s_lab.course.building.publish import import_exercises
from l2s_lab.course.grading.homework import is_own
from l2s_lab.course.grading.verdicts import Check, shown
from l2s_lab.exercises.checker import NOT_CHECKED, SOLVED, WRONG, Verdict, broken, judged
from l2s_lab.exercises.exercise import Exercise, find
from l2s_lab.exercises.feedback import RESULTS_MIME, VERDICT_MIME, bundle
from l2s_lab.exercises.sealed import loads


def judge(checks: Sequence[Check], folder: Path, env: Mapping[str, str]) -> None:
    """Give each sealed exercise's check the verdict of the modules in `folder` on its results."""
    if not any(folder.glob("*.py")):
        if any(shown(check.cell.outputs, RESULTS_MIME) for check in checks):
            raise FileNotFoundError("This homework's modules are missing from the folder private.")
        return
    with _imported(folder), patch.dict(os.environ, env):
        for name, _, cell in checks:
            if is_own(exercise := find(name)):
                verdict = _verdict(exercise, cell, env["L2S_LAB_SEED"])
                dropped = {RESULTS_MIME, VERDICT_MIME} if verdict else {RESULTS_MIME}
                cell.outputs = [o for o in cell.outputs if not dropped & set(o.get("data", ()))]
                if verdict:
                    cell.outputs.append(new_output("display_data", bundle(exercise, verdict)))


def _verdict(exercise: Exercise, check: NotebookNode, seed: str) -> Verdict | None:
    """The verdict on the reported results, or None to keep the failure that the check shows."""
    visible, report = shown(check.outputs, VERDICT_MIME), shown(check.outputs, RESULTS_MIME)
    if not visible:
        return None
    if not (report and report.get("text")):
        no_results = Verdict(NOT_CHECKED, "The check gave no results on the private cases.")
        return no_results if visible["status"] == SOLVED else None
    failed = visible["status"] == WRONG  # Then the results are those on the visible cases.
    try:
        verdict = judged(exercise, loads(report["text"]), "" if failed else seed)
    except Exception as error:
        return broken(error)
    return None if failed and verdict.status == SOLVED else verdict


@contextmanager
def _imported(folder: Path) -> Iterator[None]:
    """Import the modules, and forget them afterwards: another assignment may reuse their names."""
    files, before = sorted(folder.glob("*.py")), set(sys.modules)
    try:
        with patch.object(sys, "path", list(sys.path)), chdir(folder):
            for file in files:
                import_exercises(file.name)
            yield
    finally:
        for name in {file.stem for file in files} - before:
            sys.modules.pop(name, None)
