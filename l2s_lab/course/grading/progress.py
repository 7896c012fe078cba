"""`l2s-lab check`: run a notebook, and say how each of its exercises stands."""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import shorten

from l2s_lab.course.commands import complain, say
from l2s_lab.course.grading.commands import check_timeout, matches
from l2s_lab.course.grading.running import failure
from l2s_lab.course.grading.verdicts import CheckedCells, Row, exercises_in
from l2s_lab.course.handout import digests, handout, lesson_of
from l2s_lab.course.notebooks import holds_work, read
from l2s_lab.course.saved.editions import recognise
from l2s_lab.course.saved.folders import files_in, is_notebook, lessons_folder
from l2s_lab.course.saved.migrate import modernised
from l2s_lab.exercises.checker import NOT_ATTEMPTED, SOLVED, WRONG
from l2s_lab.exercises.exercise import find


def check(args: Namespace) -> int:
    check_timeout(args.timeout)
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


def _notebooks(paths: list[Path]) -> Iterator[tuple[str, Path]]:
    """Each notebook, with the name to show for it."""
    for path in matches(paths):
        if path.is_dir():
            names = filter(is_notebook, files_in(path))
            yield from ((name.rpartition(".")[0], path / name) for name in names)
        else:
            yield path.stem, path


def progress(path: Path, timeout: float) -> tuple[list[Row], list[str]]:
    """A row for each exercise, and a sentence on each other cell that failed."""
    notebook = recognise(read(path))
    exercises = [one.exercise for one in handout(notebook) if one.exercise]
    exercises = list(dict.fromkeys(exercises or exercises_in(notebook)))
    if not exercises or not holds_work(notebook):
        return [Row(exercise, NOT_ATTEMPTED) for exercise in exercises], []
    notebook = modernised(notebook)
    given = {one.lines for one in handout(notebook)}
    handed_out = [cell.source for cell in notebook.cells if digests(cell.source) in given]
    checked = CheckedCells(notebook.cells, {name: _function(name) for name in exercises})
    checked.run(path.parent, timeout, handed_out)
    rows = [checked.best(exercise)[0] for exercise in exercises]
    failures = [
        f"The cell that begins `{cell.source.strip().splitlines()[0][:40]}` failed. {said}"
        for cell in checked.cells
        if cell in notebook.cells and (said := failure(cell.get("outputs", [])))
        if not any(said in row.note for row in rows)
    ]
    return rows, failures


def _function(exercise: str) -> str:
    """The name of the answer, or "" for an author's exercise, which only the kernel imports."""
    with suppress(ValueError):
        return find(exercise).right.__name__
    return ""
