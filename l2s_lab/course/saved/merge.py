"""Put a learner's work into a folder's notebooks, in memory, and say what became of it."""

from pathlib import Path
from textwrap import shorten

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from l2s_lab.course.handout import Given, digests, handout, lesson_of
from l2s_lab.course.notebooks import METADATA, holds_work, without_outputs
from l2s_lab.course.saved.draft import Draft
from l2s_lab.course.saved.edits import carry_edits
from l2s_lab.course.saved.imports import mend_cells, mend_imports
from l2s_lab.course.saved.names import supply_names
from l2s_lab.course.saved.pieces import Piece, Place, Work, course_cells, is_rearranged

SPARE = "other-answers.ipynb"  # holds the work that belongs to no lesson in the folder
SPARE_TITLE = "# Answers to exercises that no lesson here has"
OUTCOMES = {
    "whole": "Back as you left them, cell for cell",
    "restored": "Restored",
    "cells": "Added and edited cells restored in",
    "same": "Already here",
    "moved": "Now in another lesson",
    "differs": "Different from the answer here, so kept in a cell below it",
    "aside": "Could not be merged, so kept nearby in a cell that does not run",
    "mended": "Imports of the library brought up to date in",
    "supplied": "Used by your code but no longer in the lesson, so defined in a new cell above it",
    "gone": "Used by your code but no longer in the course, so define these yourself",
    "rearranged": "The course's cells that you moved or deleted were not moved or deleted in",
    "spare": f"In no lesson here, so kept in {SPARE}",
}
Outcomes = list[tuple[str, str]]  # each a key of OUTCOMES, and what it befell


def merge(
    works: list[Work], notebooks: dict[str, NotebookNode], folder: Path
) -> tuple[list[str], list[str]]:
    """Put each work into the notebook of its name. Returns those that changed, and a report.

    An untouched notebook of the same edition becomes the saved one. Any other takes its pieces.
    """
    before = {name: contents(notebook) for name, notebook in notebooks.items()}
    said: Outcomes = []
    rest = [work for work in works if not _put_whole(work, notebooks.get(work.name), said)]
    # A lesson's own answer goes before the one in a copy of it, such as 01-name-Copy1.ipynb.
    for work in sorted(rest, key=lambda work: work.name not in notebooks):
        _Merger(work, notebooks, said).put_pieces()
    changed = [name for name in notebooks if contents(notebooks[name]) != before.get(name)]
    if SPARE in changed and SPARE not in before and (folder / SPARE).exists():
        raise ValueError(
            f"{SPARE} is damaged or read-only. Move it away and try again. Nothing changed."
        )
    lists = {kind: dict.fromkeys(what for k, what in said if k == kind) for kind in OUTCOMES}
    return changed, [f"{OUTCOMES[k]}: {', '.join(lists[k])}." for k in lists if lists[k]]


def contents(notebook: NotebookNode) -> list[tuple[str, str, object]]:
    return [(c.cell_type, c.source, c.get("attachments") or None) for c in notebook.cells]


def empty_answer(given: Given) -> NotebookNode:
    """A cell to take the answer to an exercise that the notebook does not have."""
    metadata = {"tags": ["answer"], "exercise": given.exercise}
    return new_code_cell("", id=given.id, metadata=metadata)


def _put_whole(work: Work, here: NotebookNode | None, said: Outcomes) -> bool:
    """Replace an empty or untouched notebook. Returns False if the work must go in as pieces."""
    if work.notebook is None or here is None:
        return False
    saved = without_outputs(work.notebook)
    mended = mend_cells(saved)
    if contents(here) in (contents(saved), contents(work.notebook)):
        said.append(("same", work.name))
        return True
    untouched = handout(here) and handout(here) == handout(saved) and not holds_work(here)
    if here.cells and not untouched:
        return False
    if holds_work(saved) or not here.cells:
        here.cells = saved.cells
        said.append(("mended" if mended else "whole", work.name))
    said += [("restored", piece.exercise) for piece in work.pieces if piece.exercise]
    return True


class _Merger:
    """Puts the pieces of one work into its own notebook, or wherever their exercises are now."""

    def __init__(self, work: Work, notebooks: dict[str, NotebookNode], said: Outcomes) -> None:
        self.work, self.notebooks, self.said = work, notebooks, said
        self.drafts: dict[str, Draft] = {}
        self.homes = self._homes()

    def say(self, outcome: str, what: str) -> None:
        self.said.append((outcome, what))

    def put_pieces(self) -> None:
        work = self.work
        for piece in work.pieces:
            if piece.given and piece.exercise and piece.given.id not in self.homes:
                self._notebook(SPARE).cells.append(empty_answer(piece.given))
                self.homes[piece.given.id] = SPARE
        for piece in map(self._mended, work.pieces):
            if not piece.given:
                if piece.cell.source != SPARE_TITLE:
                    self._add(piece.cell, piece.places)
            elif piece.exercise:
                self._answer(piece.cell, piece.given)
            else:
                self._edit(piece.cell, piece.given, piece.places)
        for name, draft in self.drafts.items():
            for outcome, what in supply_names(draft, work) if name != SPARE else ():
                self.say(outcome, f"{what} ({name})")
        if work.notebook and work.name in self.notebooks and is_rearranged(work.notebook):
            self.say("rearranged", work.name)

    def _mended(self, piece: Piece) -> Piece:
        """The piece with the learner's imports up to date. The course's own will be replaced."""
        ours = piece.given.lines if piece.given and not piece.exercise else ()
        source = mend_imports(piece.cell.source, ours)
        if piece.cell.cell_type != "code" or source == piece.cell.source:
            return piece
        self.say("mended", self.work.name)
        return piece._replace(cell=NotebookNode(piece.cell, source=source))

    def _answer(self, cell: NotebookNode, given: Given) -> None:
        name = self.homes[given.id]
        draft, outcome = self._draft(name), "same"
        here = draft.ours[given.id]
        if not draft.is_work(here):
            draft.overwrite(given, cell, cell.source)
            outcome = "restored"
        elif digests(here.source) != digests(cell.source):
            draft.add(cell, Place("below", given.id), aside="this exercise already had an answer")
            outcome = "differs"
        self.say("spare" if name == SPARE else outcome, given.exercise)
        if name not in (SPARE, self.work.name) and self.work.notebook:
            self.say("moved", f"{given.exercise} ({name})")

    def _edit(self, cell: NotebookNode, given: Given, places: list[Place]) -> None:
        """Make the edits again in the course's cell or, if that is gone, in a cell of their own."""
        name = self.homes.get(given.id, self.work.name)
        draft = self._draft(name) if name in self.notebooks else None
        here = draft.ours.get(given.id) if draft else None
        if draft is None or here is None:
            source, whole = carry_edits(given, cell.source, "")
            whole = whole and bool(source.strip()) and cell.cell_type == given.type
            if whole:
                self._add(NotebookNode(cell, source=source.strip("\n")), places)
        elif draft.is_work(here):
            own = set(digests(cell.source)) - set(given.lines)
            whole = own <= set(digests(here.source)) and here.cell_type == cell.cell_type
            whole = whole and here.get("attachments", {}) == cell.get("attachments", {})
        elif whole := here.cell_type == given.type:
            source, whole = carry_edits(given, cell.source, here.source)
            draft.overwrite(given, cell, source)
            if draft.is_work(here):
                self.say("cells", name)
        if not whole:
            places = [Place("below", given.id), *places] if here else places
            self._add(cell, places, aside="the cell that you edited has changed")

    def _add(self, cell: NotebookNode, places: list[Place], aside: str = "") -> None:
        name, place = self._nearest(places)
        draft = self._draft(name)
        if not aside and draft.redefines(cell):
            aside = "it would redefine what your work here defines"
        if not draft.add(cell, place, aside):
            return
        start = shorten(cell.source[:200], 40, placeholder="…")
        if name == SPARE:
            self.say("spare", f"the cell “{start}”")
        elif aside:
            self.say("aside", f"“{start}” in {name}")
        else:
            self.say("cells", name)

    def _nearest(self, places: list[Place]) -> tuple[str, Place]:
        """A cell follows an exercise that it touches into another lesson, or stays in its own."""
        own = self.work.name
        ours = self._draft(own).ours if own in self.notebooks else None
        for place in places:
            if place.cell in self.homes and (place is places[0] or ours is None):
                return self.homes[place.cell], place
            if ours and place.cell in ours:
                return own, place
        return SPARE if ours is None else own, Place("end", "")

    def _homes(self) -> dict[str, str]:
        """Where each answer and check goes: its own notebook, or else a lesson, a copy or SPARE."""

        def rank(name: str) -> tuple[bool, ...]:
            is_lesson = name == lesson_of(self.notebooks[name])
            return name == SPARE, name != self.work.name, not is_lesson, "-Copy" in name

        homes: dict[str, str] = {}
        for name in sorted(self.notebooks, key=rank):
            for given in course_cells(self.notebooks[name]).values():
                if given.id.startswith(("answer-", "check-")):
                    homes.setdefault(given.id, name)
        return homes

    def _draft(self, name: str) -> Draft:
        if name not in self.drafts:
            # Without a record, every saved cell counts as work, so skip those that equal ours.
            unrecorded = self.work.notebook is not None and not handout(self.work.notebook)
            self.drafts[name] = Draft(self._notebook(name), match_ours=unrecorded)
        return self.drafts[name]

    def _notebook(self, name: str) -> NotebookNode:
        if name not in self.notebooks:
            title = new_markdown_cell(SPARE_TITLE, id="cell-0")
            self.notebooks[SPARE] = new_notebook(cells=[title], metadata=METADATA)
        return self.notebooks[name]
