"""Mark one student's files. nbgrader and Gradescope both get their marks here."""

import hmac
import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from l2s_lab.course.building.build import YOUR_ANSWER
from l2s_lab.course.grading.finding import Found, find_work
from l2s_lab.course.grading.private import judge
from l2s_lab.course.grading.project import is_project, mark_project
from l2s_lab.course.grading.running import error
from l2s_lab.course.grading.verdicts import CheckedCells, calls
from l2s_lab.course.grading.written import gather_written
from l2s_lab.course.handout import handout
from l2s_lab.course.notebooks import cells_of, read
from l2s_lab.course.saved.editions import is_released, recognise
from l2s_lab.course.saved.folders import files_in, is_notebook
from l2s_lab.course.saved.imports import mend_imports
from l2s_lab.course.saved.migrate import modernised
from l2s_lab.exercises.checker import NOT_CHECKED, SOLVED
from l2s_lab.exercises.exercise import YOUR_CODE

_SOLUTION = re.compile(r"### BEGIN SOLUTION.*### END SOLUTION", re.DOTALL)


class Marked(NamedTuple):
    """A student's notebook, with the instructor's checks and their verdicts."""

    file: str  # where in the student's folder it was found
    notebook: NotebookNode
    shares: dict[str, float]  # the part of its points that each cell earned, if the grader can tell


@dataclass(frozen=True)
class Assignment:
    """The instructor's two folders, and the settings that affect a mark."""

    name: str
    source: Path
    private: Path
    seed: str = ""
    solutions: bool = True  # does the feedback show them?
    timeout: float = 120
    replaceable: Sequence[str] = ()  # the instructor's files that a student may replace

    def notebooks(self) -> dict[str, NotebookNode]:
        return {path.name: read(path) for path in sorted(self.source.glob("*.ipynb"))}

    def find(self, folder: Path) -> dict[str, Found | str]:
        return find_work(folder, {name: _blank(ours) for name, ours in self.notebooks().items()})

    def mark(self, folder: Path) -> dict[str, Marked | str]:
        """For each notebook's name, the student's version marked, or else why there is none."""
        return {
            name: found if isinstance(found, str) else self._mark(name, found, folder)
            for name, found in self.find(folder).items()
        }

    def _mark(self, name: str, found: Found, folder: Path) -> Marked:
        ours, (file, theirs) = recognise(read(self.source / name)), found
        # Students' code can read the kernel's seed, so it gets one derived from the course's.
        private = sorted(self.private.glob("*.py"))
        key = self.seed.encode() or b"".join(map(Path.read_bytes, private))
        seed = hmac.digest(key, f"source/{self.name}/{name}".encode(), "sha256").hex() * bool(key)
        if is_project(ours):
            cells, shares = mark_project(theirs, ours, int(seed[:10] or "0", 16))
        else:
            cells, shares = self._mark_lesson(theirs, ours, seed, (folder / file).parent)
        if seed:
            cells = nbformat.from_dict(json.loads(json.dumps(cells).replace(seed, "(private)")))
        return Marked(file, new_notebook(cells=cells, metadata=ours.metadata), shares)

    def _mark_lesson(
        self, theirs: NotebookNode, ours: NotebookNode, seed: str, folder: Path
    ) -> tuple[list[NotebookNode], dict[str, float]]:
        # Their unedited cells give way to the installed lesson's, or to the instructor's latest.
        edition = None if is_released(ours) else _blank(ours)
        if not handout(theirs):
            theirs.metadata.l2s_lab = ours.metadata.get("l2s_lab", {})
        theirs = modernised(theirs, edition)
        metadata = gather_written(theirs, ours)
        functions = {name: calls(cell)[name] for name, cell in cells_of(ours, "check").items()}
        checked = CheckedCells([c for c in theirs.cells if c.cell_type != "raw"], functions)

        hidden = any(self.private.glob("*.py")) or not self.solutions
        env = {"L2S_LAB_SEED": seed, "L2S_LAB_NO_SOLUTIONS": "1" * hidden}
        handed_out = [cell.source for cell in modernised(_blank(ours), edition).cells]
        with _scratch({folder: (), self.source: self.replaceable}) as scratch:
            checked.run(scratch, self.timeout, handed_out, **env)
        with _scratch({self.private: ()}) as scratch:
            judge(checked.checks, scratch, env)
        return checked.cells, _award(checked, ours, metadata)


def _award(
    checked: CheckedCells, ours: NotebookNode, metadata: dict[str, NotebookNode]
) -> dict[str, float]:
    """Label the cells for nbgrader, and return the share of its points that each one earned.

    `metadata` is that of the written answers, by cell id. Whatever the student's cells had is lost.
    """
    unanswered = (c.id for c in checked.cells if c.id in metadata and c.source == YOUR_ANSWER)
    shares = {metadata[cell_id].nbgrader.grade_id: 0.0 for cell_id in unanswered}
    our_checks, our_answers = cells_of(ours, "check"), cells_of(ours, "answer")
    for exercise, model in our_checks.items():
        row, check = checked.best(exercise)
        metadata[check.id] = NotebookNode(nbgrader=model.metadata.nbgrader)
        check.outputs = [output for output in check.outputs if output.output_type == "display_data"]
        if row.status != SOLVED:
            check.outputs.append(error(row.status.capitalize(), row.note or exercise))
        if row.status != NOT_CHECKED:  # That verdict says nothing about the answer.
            shares[model.metadata.nbgrader.grade_id] = float(row.status == SOLVED)
        # nbgrader lets an instructor comment on one cell as the answer.
        for cell in reversed(checked.answers(exercise, calls(model)[exercise])):
            if cell.cell_type == "code" and cell.id not in metadata:
                metadata[cell.id] = our_answers[exercise].metadata
                break
    for exercise, _, check in checked.checks:
        check.source = our_checks[exercise].source
    for cell in checked.cells:
        cell.metadata = NotebookNode(metadata.get(cell.id, {}))
    return shares


def copy_files(folder: Path, target: Path, *but: str) -> None:
    """Copy all but notebooks and these patterns, without permissions such as read-only."""
    target.mkdir(parents=True, exist_ok=True)
    for name in files_in(folder):
        if not is_notebook(name) and not any(map(Path(name).match, but)):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, target / name)


@contextmanager
def _scratch(folders: Mapping[Path, Sequence[str]]) -> Iterator[Path]:
    """Merge copies of folders, leaving out the files listed for each, and update old imports."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for folder, but in folders.items():
            copy_files(folder, Path(scratch), *but)
        for module in filter(Path.is_file, Path(scratch).glob("*.py")):
            text = module.read_text("utf-8", "surrogateescape")
            module.write_text(mend_imports(text), "utf-8", "surrogateescape")
        yield Path(scratch)


def _blank(ours: NotebookNode) -> NotebookNode:
    """The instructor's notebook as students get it."""
    blank = deepcopy(ours)
    for cell in cells_of(blank, "answer").values():
        cell.source = _SOLUTION.sub(f"{YOUR_CODE}\n    raise NotImplementedError", cell.source)
    for cell in cells_of(blank, "written").values():
        cell.source = YOUR_ANSWER
    return blank
