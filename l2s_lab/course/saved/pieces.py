"""Take a learner's work out of a notebook, as pieces that know where they belong."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from nbformat import NotebookNode

from l2s_lab.course.handout import Given, digests, handout, identify
from l2s_lab.course.notebooks import cells_of, is_blank, is_empty


class Place(NamedTuple):
    side: str  # "above" or "below" the cell, or at the "end" of its notebook
    cell: str  # the id that it was handed out with


class Piece(NamedTuple):
    """An answer, an edited cell of the course, or an added cell."""

    cell: NotebookNode
    given: Given | None  # the cell as it was handed out, or None if the learner added it
    places: list[Place]  # nearest first

    @property
    def exercise(self) -> str:
        """The exercise, if this is an answer."""
        return self.given.exercise if self.given else ""


class Work(NamedTuple):
    """The work in one notebook."""

    name: str
    pieces: list[Piece]
    notebook: NotebookNode | None = None  # None for a version 1 answers file, which has only pieces


def course_cells(notebook: NotebookNode) -> dict[str, Given]:
    """The course's cells as they were handed out, by id. Without a record, just the answers."""
    if given := handout(notebook):
        return identify(notebook, given)
    return {
        cell.id: Given(f"answer-{exercise}", "code", digests(cell.source) if is_blank(cell) else ())
        for exercise, cell in cells_of(notebook, "answer").items()
    }


def is_changed(cell: NotebookNode, given: Given | None) -> bool:
    """Is this cell the learner's work? An empty cell does not count."""
    return not is_empty(cell) and not (given and given.unchanged_in(cell))


def work_in(name: str, notebook: NotebookNode) -> Work:
    known = course_cells(notebook)
    order = _order(notebook, known)
    pieces, at = [], 0  # `order[:at]` lies above the cell
    kept = {given.id for given in known.values()}
    for cell in notebook.cells:
        if given := known.get(cell.id):
            at = order.index(given.id)
        if is_changed(cell, given):
            pieces.append(Piece(cell, given, list(_places(order[:at], order[at + bool(given) :]))))
        if given:
            at += 1
            # A cell that stands where one of ours is missing was probably typed to replace it.
            while at < len(order) and order[at] not in kept:
                at += 1
                if order[at - 1].startswith("answer-"):
                    break
    return Work(name, pieces, notebook)


def is_rearranged(notebook: NotebookNode) -> bool:
    """Has the learner moved, emptied or deleted any of the course's cells?"""
    known = identify(notebook, given := handout(notebook))
    here = [known[c.id] for c in notebook.cells if c.id in known and not is_empty(c)]
    return [one for one in here if one.lines] != [one for one in given if one.lines]


def _order(notebook: NotebookNode, known: dict[str, Given]) -> list[str]:
    """The course's cells in the learner's order, with each missing one after its predecessor."""
    order = [known[cell.id].id for cell in notebook.cells if cell.id in known]
    at = 0
    for given in handout(notebook):
        if given.id not in order:
            order.insert(at, given.id)
        at = order.index(given.id) + 1
    return order


def _places(before: list[str], after: list[str]) -> Iterator[Place]:
    """Places for a cell, nearest first. Above an answer or a check beats below its neighbour."""
    sides = [[Place("below", id) for id in reversed(before)], [Place("above", id) for id in after]]
    if after and after[0].startswith(("answer-", "check-")):
        sides.reverse()
    return filter(None, chain.from_iterable(zip_longest(*sides)))
