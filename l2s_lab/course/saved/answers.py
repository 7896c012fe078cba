"""Save the work in a folder's notebooks to one file, and restore it."""

from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from l2s_lab.course.handout import handout, lesson_of
from l2s_lab.course.notebooks import holds_work, without_outputs, write
from l2s_lab.course.saved import answers_file
from l2s_lab.course.saved.editions import is_released, todays
from l2s_lab.course.saved.folders import files_in, is_notebook, locked, read_folder
from l2s_lab.course.saved.merge import SPARE, merge
from l2s_lab.course.saved.pieces import Work, course_cells, work_in


class Saved(NamedTuple):
    text: str  # of the answers file
    report: list[str]
    left_out: list[str]  # sentences on what the file does not hold


def save(folder: Path) -> Saved:
    """An answers file for all the notebooks in a folder."""
    notebooks, damaged = read_folder(folder)
    left_out = [f"NOT SAVED: {name} is damaged or cannot be read." for name in damaged]
    saved, report = {}, []
    for name, notebook in notebooks.items():
        pieces = work_in(name, notebook).pieces
        if holds_work(notebook) if handout(notebook) else pieces:
            saved[name] = without_outputs(notebook)
            answers = sum(bool(piece.exercise) for piece in pieces)
            others = len(pieces) - answers
            report.append(
                f"Saved {name}. Answers: {answers}. Other cells added or edited: {others}."
            )
    if not saved:
        raise ValueError(" ".join(left_out) or "There are no answers to save yet.")
    return Saved(answers_file.dumps(saved), report, left_out + _other_files(folder))


def _other_files(folder: Path) -> list[str]:
    """A sentence on the files that are not notebooks, but for lesson sources and answers files."""
    names = [n for n in files_in(folder) if not is_notebook(n) and not n.startswith("source/")]
    names = [name for name in names if not answers_file.is_one(folder / name)]
    listed = ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
    advice = "The file holds only notebooks, so keep a copy yourself."
    return [f"NOT SAVED: {listed}. {advice}"] if names else []


def restore(folder: Path, content: bytes, name: str = "") -> tuple[list[str], list[str]]:
    """Put an answers file, or a notebook called `name`, into a folder's notebooks.

    Returns those that changed, and a report.
    """
    works = answers_file.loads(content, name)
    with locked(folder):
        notebooks, damaged = read_folder(folder)
        taken = {work.name for work in works}
        works = [work._replace(name=_target(work, notebooks, taken, folder)) for work in works]
        changed, report = merge(works, notebooks, folder)
        changed = [name for name in notebooks if name in changed or not (folder / name).exists()]
        for name in changed:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write(folder / name, notebooks[name])
    skipped = [f"{name} is damaged or cannot be read, so it was left alone." for name in damaged]
    return changed, skipped + report


def _target(work: Work, notebooks: dict[str, NotebookNode], taken: set[str], folder: Path) -> str:
    """The name of the notebook for some work. If the folder lacks one, it joins `notebooks`."""
    name, saved = work.name, work.notebook
    if saved is None or name == SPARE:
        return name
    lesson = lesson_of(saved)
    while _is_another(name, lesson, notebooks, folder):
        name = str(PurePosixPath(name).with_stem(f"{PurePosixPath(name).stem}-restored"))
    if name in notebooks:
        return name
    if name == lesson:
        renamed = [n for n in notebooks if lesson_of(notebooks[n]) == lesson and n not in taken]
        if renamed:
            return renamed[0]
        answers = {given.id for given in course_cells(saved).values() if given.exercise}
        others = (notebook for notebook in notebooks.values() if lesson_of(notebook) != lesson)
        if any(given.id in answers for notebook in others for given in handout(notebook)):
            return name  # the lesson has left the course, and other lessons have its exercises
    blank = notebooks.get(lesson)
    if not blank or not handout(blank) or holds_work(blank):
        blank = todays(lesson) if is_released(saved) else None
    if blank and handout(blank) != handout(saved):
        notebooks[name] = without_outputs(blank)
    else:
        notebooks[name] = new_notebook(metadata=deepcopy(saved.metadata))
    return name


def _is_another(name: str, lesson: str, notebooks: dict[str, NotebookNode], folder: Path) -> bool:
    """Is this name in use for another lesson, or for a file that cannot be read?"""
    if name not in notebooks:
        return (folder / name).exists()
    return bool(lesson) and lesson_of(notebooks[name]) != lesson
