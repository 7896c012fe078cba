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
from l2s_lab.course.grading.submission import (
    answers_in,
    calls,
    checked_by,
    execute,
    verdicts,
    with_checks,
)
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
        ours = recognise(read(self.source / name))
        # Students' code can read the kernel's seed, so it gets one derived from the course's.
        private = sorted(self.private.glob("*.py"))
        key = self.seed.encode() or b"".join(map(Path.read_bytes, private))
        seed = hmac.digest(key, f"source/{self.name}/{name}".encode(), "sha256").hex() * bool(key)
        if is_project(ours):
            return Marked(
                found.file, *mark_project(found.notebook, ours, int(seed[:10] or "0", 16))
            )

        # Their unedited cells give way to the installed lesson's, or to the instructor's latest.
        edition = None if is_released(ours) else _blank(ours)
        if not handout(found.notebook):
            found.notebook.metadata.l2s_lab = ours.metadata.get("l2s_lab", {})
        cells = _with_our_checks(modernised(found.notebook, edition), ours)
        hidden = bool(private) or not self.solutions
        settings = {"L2S_LAB_SEED": seed, "L2S_LAB_NO_SOLUTIONS": "1" * hidden}
        trusted = {cell.source for cell in modernised(_blank(ours), edition).cells}
        with _scratch({(folder / found.file).parent: (), self.source: self.replaceable}) as scratch:
            execute(cells, scratch, self.timeout, trusted, settings)
        with _scratch({self.private: ()} if private else {}) as scratch:
            judge(cells, sorted(scratch.glob("*.py")), settings)
        for cell in cells:
            if cell.cell_type == "code" and seed:
                text = json.dumps(cell.outputs).replace(seed, "(private)")
                cell.outputs = nbformat.from_dict(json.loads(text))
        return Marked(found.file, new_notebook(cells=cells, metadata=ours.metadata), _shares(cells))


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


def _with_our_checks(theirs: NotebookNode, ours: NotebookNode) -> list[NotebookNode]:
    """A submission's cells, with the instructor's checks and metadata in place of its own."""
    checks, answers = cells_of(ours, "check"), cells_of(ours, "answer")
    functions = {exercise: calls(cell)[exercise] for exercise, cell in checks.items()}
    metadata = gather_written(theirs, ours)
    cells = with_checks([cell for cell in theirs.cells if cell.cell_type != "raw"], functions)
    for exercise, function in functions.items():
        own = [cell for cell in cells if checked_by(cell) == exercise]
        for cell in own:
            cell.source, metadata[cell.id] = checks[exercise].source, cell.metadata
        own[0].metadata.nbgrader = checks[exercise].metadata.nbgrader
        # nbgrader lets an instructor comment on one cell as the answer.
        for cell in reversed(answers_in(cells, exercise, function)):
            if cell.cell_type == "code" and cell.id not in metadata:
                metadata[cell.id] = answers[exercise].metadata
                break
    for cell in cells:
        cell.metadata = NotebookNode(metadata.get(cell.id, {}))
    return cells


def _shares(cells: list[NotebookNode]) -> dict[str, float]:
    """Move each exercise's points to its best check, and say which points are earned."""
    written = (cell for cell in cells if "written" in cell.metadata.get("tags", ()))
    shares = {c.metadata.nbgrader.grade_id: 0.0 for c in written if c.source == YOUR_ANSWER}
    for row, check in verdicts(cells).values():
        first = next(cell for cell in cells if checked_by(cell) == row.exercise)
        check.metadata.nbgrader = first.metadata.pop("nbgrader")
        check.outputs = [output for output in check.outputs if output.output_type == "display_data"]
        if row.status != SOLVED:
            check.outputs.append(error(row.status.capitalize(), row.note or row.exercise))
        if row.status != NOT_CHECKED:  # That verdict says nothing about the answer.
            shares[check.metadata.nbgrader.grade_id] = float(row.status == SOLVED)
    return shares
