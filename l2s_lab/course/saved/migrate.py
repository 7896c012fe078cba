"""Bring one notebook of any release up to today's edition, in memory, so that it can be run."""

from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode

from l2s_lab.course.handout import handout, lesson_of
from l2s_lab.course.notebooks import without_outputs
from l2s_lab.course.saved.editions import is_released, recognise, todays
from l2s_lab.course.saved.imports import mend_cells
from l2s_lab.course.saved.merge import empty_answer, merge
from l2s_lab.course.saved.pieces import work_in


def modernised(notebook: NotebookNode, edition: NotebookNode | None = None) -> NotebookNode:
    """A new notebook: the blank `edition`, with the work that this one holds.

    The default edition is today's, if the notebook began as one of the course's. If there is no
    other edition, the cells stay where they are, and only their imports are mended.
    """
    old = recognise(deepcopy(notebook))
    if edition is None and is_released(old):
        edition = todays(lesson_of(old))
    if edition is None or not handout(old) or handout(old) == handout(edition):
        mend_cells(old)
        return old
    new = without_outputs(edition)
    ids = {given.id for given in handout(new)}
    for given in handout(old):
        if given.exercise and given.id not in ids:  # it has moved to another lesson, but was set
            new.cells.append(empty_answer(given))
            new.metadata.l2s_lab.cells.append(f"{given.id} code ")
    merge([work_in("", old)], {"": new}, Path())
    return new
