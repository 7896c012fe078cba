"""`l2s-lab check`: run a notebook, and say how each of its exercises stands."""

import re
from argparse import Namespace
from collections import Counter
from contextlib import suppress
from pathlib import Path
from textwrap import shorten

from nbformat import NotebookNode

from l2s_lab.course.commands import complain, say
from l2s_lab.course.grading.submission import (
    Row,
    calls,
    checked_by,
    execute,
    failure,
    verdicts,
    with_checks,
)
from l2s_lab.course.handout import digests, handout, lesson_of
from l2s_lab.course.notebooks import cells_of, holds_work, read
from l2s_lab.course.saved.editions import recognise
from l2s_lab.course.saved.folders import files_in, lessons_folder
from l2s_lab.course.saved.migrate import modernised
from l2s_lab.exercises.checker import NOT_ATTEMPTED, SOLVED, WRONG
from l2s_lab.exercises.exercise import find


def check(args: Namespace) -> int:
    if not 0 < args.timeout <= 86_400:
        raise ValueError("--timeout is a number of seconds, above 0 and at most a day.")
    status, counts = 0, Counter({SOLVED: 0, WRONG: 0, NOT_ATTEMPTED: 0})
    for name, path in _notebooks(args.paths or [lessons_folder(None)]):
        try:
            rows, failures = progress(path, args.timeout)
        except (OSError, ValueError) as error:
            status = complain(error)
            continue
        solved = sum(row.status == SOLVED for row in rows)
        print(f"{name}: {solved} of {len(rows)} solved" if rows else f"{name}: {_unchecked(path)}")
        say([f"  {r.exercise:<30} {r.status:<14} {shorten(r.note, 200)}".rstrip() for r in rows])
        say([f"  {shorten(failure, 250)}" for failure in failures] + [""])
        counts.update(row.status for row in rows)
        status = max(status, int(solved < len(rows) or bool(failures)))
    if not counts.total() and not status:
        raise ValueError("There are no exercises in those notebooks.")
    print("In all:", ", ".join(f"{count} {name}" for name, count in counts.items()))
    return status


def _unchecked(path: Path) -> str:
    """What to say of a notebook with no exercises."""
    if project := re.fullmatch(r"project-(.+)\.ipynb", lesson_of(read(path))):
        return f'a project; to score it, run l2s-lab score {project[1]} "{path}"'
    return "no exercises"


def _notebooks(paths: list[Path]) -> list[tuple[str, Path]]:
    """Each notebook, with the name to show for it."""
    found = []
    for path in paths:
        if path.is_dir():
            names = [name for name in files_in(path) if name.endswith(".ipynb")]
            found += [(name.removesuffix(".ipynb"), path / name) for name in names]
        else:  # Windows leaves a * to the program
            files = sorted(path.parent.glob(path.name)) if "*" in path.name else []
            found += [(file.stem, file) for file in files or [path]]
    return found


def progress(path: Path, timeout: float) -> tuple[list[Row], list[str]]:
    """A row for each exercise, and a sentence on each other cell that failed."""
    notebook = recognise(read(path))
    exercises = _exercises(notebook)
    if not exercises or not holds_work(notebook):
        return [Row(exercise, NOT_ATTEMPTED) for exercise in exercises], []
    notebook = modernised(notebook)
    cells = with_checks(notebook.cells, {exercise: _function(exercise) for exercise in exercises})
    given = {one.lines for one in handout(notebook)}
    execute(cells, path.parent, timeout, {c.source for c in cells if digests(c.source) in given})
    found = verdicts(cells)
    rows = [found[exercise][0] for exercise in exercises]
    failures = [
        f"The cell that begins `{cell.source.strip().splitlines()[0][:40]}` failed. {said}"
        for cell in cells
        if (said := failure(cell)) and not checked_by(cell)
        if not any(said in row.note for row in rows)
    ]
    return rows, failures


def _exercises(notebook: NotebookNode) -> list[str]:
    """The exercises in a notebook's record or, if it has none, those that it tags or checks."""
    given = [one.exercise for one in handout(notebook) if one.exercise]
    tagged = [*cells_of(notebook, "answer"), *cells_of(notebook, "check")]
    called = [exercise for cell in notebook.cells for exercise in calls(cell)]
    return list(dict.fromkeys(given or tagged + called))


def _function(exercise: str) -> str:
    """The name of the answer, or "" for an author's exercise, which only the kernel imports."""
    with suppress(ValueError):
        return find(exercise).right.__name__
    return ""
