"""A notebook that is receiving a learner's work. The work that it holds is never changed."""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from nbformat import NotebookNode

from l2s_lab.course.handout import Given, handout
from l2s_lab.course.lenient import new_cell
from l2s_lab.course.notebooks import is_added
from l2s_lab.course.saved.pieces import Place, course_cells, is_changed

_LABEL = re.compile(r"\A(# |\*)Restored, but .*\n")
_DEFINITION = re.compile(r"^(?:def +|class +|(?=\w+ *=(?!=)))(\w+)", re.MULTILINE)


class Received(NamedTuple):
    """What went into a cell that took new work."""

    saved: NotebookNode  # the learner's cell
    replaced: NotebookNode | None  # the course's cell as it stood, unless this cell is new


class Draft:
    """Takes the cells of one saved notebook, in their order.

    The course's cells divide the notebook into gaps. A gap is known by the id of the cell above it,
    or by "" at the top.
    """

    def __init__(self, notebook: NotebookNode, *, match_ours: bool) -> None:
        """With `match_ours`, a cell that equals one of the course's is not added either."""
        self.cells, self.given = notebook.cells, course_cells(notebook)
        self.received: dict[str, Received] = {}
        # The course's cells, by the ids that they were handed out with.
        unrecorded = not handout(notebook)
        ours = [c for c in self.cells if c.id in self.given or (unrecorded and not is_added(c))]
        self.ours = {self.given.get(cell.id, cell).id: cell for cell in ours}
        self._gap_above = dict(zip([*self.ours, ""], ["", *self.ours]))  # "" is the end
        self._last = dict(self.ours)  # the cell that the next one in each gap must follow
        self._present: dict[str, list[NotebookNode]] = defaultdict(list)
        self._defined: set[str] = set()
        for cell in self.cells:
            # A cell that only resembles ours may be work that an earlier restore added.
            if self.is_work(cell) or match_ours or cell.id not in self.ours:
                self._present[_content(cell)].append(cell)
            if self.is_work(cell):
                self._defined |= _definitions(cell)

    def is_work(self, cell: NotebookNode) -> bool:
        return is_changed(cell, self.given.get(cell.id))

    def role(self, cell: NotebookNode) -> str:
        """Whether the course handed a cell out as an "answer", a "check" or a plain "cell"."""
        return self.given.get(cell.id, cell).id.partition("-")[0]

    def redefines(self, cell: NotebookNode) -> bool:
        """Would running this cell replace something that the work here defines?"""
        return bool(self._defined & _definitions(cell))

    def overwrite(self, given: Given, cell: NotebookNode, source: str) -> None:
        """Give one of the course's cells this text, with the type and attachments of `cell`."""
        ours = self.ours[given.id]
        if ours.id in self.given:
            self.given[given.id] = self.given.pop(ours.id)
        ours.id = given.id  # since the new text may not identify it
        self.received[ours.id] = Received(cell, NotebookNode(ours))
        _become(ours, _copy(cell, source, id=ours.id, metadata=ours.metadata))

    def add(self, cell: NotebookNode, place: Place, aside: str = "") -> bool:
        """Add a copy of a cell, unless it is here already. `aside` says why it must not run."""
        anchor = "" if place.side == "end" else place.cell
        gap = anchor if place.side == "below" else self._gap_above[anchor]
        if same := self._present[_content(cell)]:
            self._last[gap] = same.pop(0)
            return False
        if aside:
            new = _labelled(cell, aside)
        else:
            new = _copy(cell, cell.source, metadata=cell.metadata)
            self.received[new.id] = Received(cell, None)
        self.cells.insert(self.cells.index(self._last[gap]) + 1 if gap in self._last else 0, new)
        self._last[gap] = new
        return True

    def set_aside(self, cell: NotebookNode, why: str) -> None:
        """Keep a cell's new work from running. A cell of ours goes back to how it was."""
        saved, replaced = self.received[cell.id]
        new = _labelled(saved, why)
        if replaced and _content(new) not in self._present:
            self.cells.insert(self.cells.index(cell) + 1, new)
        _become(cell, replaced or new)


def _become(cell: NotebookNode, other: NotebookNode) -> None:
    cell.clear()
    cell.update(other)


def _definitions(cell: NotebookNode) -> set[str]:
    return set(_DEFINITION.findall(cell.source)) if cell.cell_type == "code" else set()


def _labelled(cell: NotebookNode, why: str) -> NotebookNode:
    """A copy that does not run, and says why."""
    if cell.cell_type == "markdown":
        return _copy(cell, f"*Restored, but set aside, since {why}:*\n\n{cell.source}")
    return _copy(cell, f"# Restored, but not run, since {why}:\n{cell.source}", "raw")


def _copy(cell: NotebookNode, source: str, kind: str = "", **fields: Any) -> NotebookNode:
    return new_cell(kind or cell.cell_type, source, attachments=cell.get("attachments"), **fields)


def _content(cell: NotebookNode) -> str:
    """What makes two cells the same work, even if one of them has been set aside."""
    return json.dumps([_LABEL.sub("", cell.source).strip(), cell.get("attachments") or {}])
