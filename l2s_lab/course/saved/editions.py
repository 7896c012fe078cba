"""Tell which lesson, of which edition, a notebook began as."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from nbformat import NotebookNode

from l2s_lab.course.handout import digests, handout, lesson_of, parse
from l2s_lab.course.notebooks import LESSONS, holds_work, mark_blanks, read

# The record of each released lesson's cells. The first release's notebooks carry none of their
# own, and tools such as jupytext drop it.
RELEASED = Path(__file__).with_name("released.json")


def todays(lesson: str) -> NotebookNode | None:
    """This edition's blank notebook of a lesson, if it has that lesson."""
    source = {f"{path.stem}.ipynb": path for path in LESSONS.glob("source/*.py")}.get(lesson)
    if source is None:
        return None
    with suppress(OSError, ValueError):
        if handout(notebook := read(LESSONS / lesson)) and not holds_work(notebook):
            return notebook
    from l2s_lab.course.building.build import build  # on Binder, that file is the learner's

    return mark_blanks(build(source))


def is_released(notebook: NotebookNode) -> bool:
    """Did this begin as one of the course's lessons, and not as an instructor's version of it?"""
    about = notebook.metadata.get("l2s_lab", {})
    return "edition" in about or (about.get("lesson"), about.get("cells")) in _known()


def recognise(notebook: NotebookNode) -> NotebookNode:
    """If a notebook has no record, add the record of the lesson that it most resembles, if any."""
    if handout(notebook):
        return notebook
    texts = {digests(cell.source) for cell in notebook.cells}
    answers = {cell.id for cell in notebook.cells if cell.id.startswith("answer-")}

    def share(known: tuple[str, list[str]]) -> float:
        """The share of a lesson's cells that are here, plus 1 if the notebook names that lesson."""
        lesson, given = known[0], parse(known[1])
        left = sum(one.lines in texts or one.id in answers for one in given) / len(given)
        return left + (lesson == lesson_of(notebook))

    if share(best := max(_known(), key=share)) > 1 / 3:
        notebook.metadata.setdefault("l2s_lab", NotebookNode())
        notebook.metadata.l2s_lab.update(lesson=best[0], cells=list(best[1]))
    return notebook


@cache
def _known() -> list[tuple[str, list[str]]]:
    """Each lesson's name and record, in this edition and then in each release."""
    known = []
    for path in sorted(LESSONS.glob("*.ipynb")):
        with suppress(OSError, ValueError):  # on Binder these are the learner's files
            if handout(notebook := read(path)):
                known.append((lesson_of(notebook), notebook.metadata.l2s_lab.cells))
    return known + [
        one for old in json.loads(RELEASED.read_bytes()).values() for one in old.items()
    ]
