"""Two runs of one algorithm, side by side, with their differences marked."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from l2s_lab.views.panels import Drawing, Frame, Row, Table, text


def side_by_side(
    yours: Sequence[Frame], correct: Sequence[Frame], about: str = ""
) -> tuple[list[Frame], int | None]:
    """The paired frames, and the index of the first pair that differs, if any does.

    `about`, such as the gold, goes into both headings.
    """
    ended, about = Frame("This run has ended.", []), f" · {about}" if about else ""
    pairs = list(zip_longest(yours, correct, fillvalue=ended))
    parting = next((i for i, (a, b) in enumerate(pairs) if _facts(a) != _facts(b)), None)
    frames = []
    for i, (a, b) in enumerate(pairs):
        status = " · the runs part here (≠)" if i == parting else ""
        beside = _marked(b, a, f"The correct run{about}")
        frames.append(replace(_marked(a, b, f"Your code{about}{status}"), beside=beside))
    return frames, parting


def _facts(frame: Frame) -> tuple[str, list[list[list[str]]]]:
    """A frame's caption and tables. Drawings are not compared, since their layouts may differ."""
    return frame.caption, [_cells(panel) for panel in frame.panels if isinstance(panel, Table)]


def _cells(table: Table) -> list[list[str]]:
    return [[text(cell) for cell in row.cells] for row in table.rows]


def _name(table: Table) -> str:
    """A title up to its colon, so that "Queue: type 1 error" is compared with "Queue"."""
    return table.title.partition(":")[0]


def _marked(frame: Frame, other: Frame, heading: str) -> Frame:
    """The frame with its differing tables first, and without pseudocode.

    A row is marked unless the facing table has a row of that name and those values, in any place.
    """
    theirs = {_name(p): _cells(p) for p in other.panels if isinstance(p, Table)}
    differing: list[Table] = []
    rest: list[Table | Drawing] = []
    for panel in frame.panels:
        if isinstance(panel, Table) and not panel.columns:
            continue
        if isinstance(panel, Drawing) or _cells(panel) == theirs.get(_name(panel), []):
            rest.append(panel)
        else:
            ours, facing = _cells(panel), theirs.get(_name(panel), [])
            rows = [r if c in facing else Row(r.cells, "differs") for r, c in zip(panel.rows, ours)]
            order = "The same rows, in another order. " if sorted(ours) == sorted(facing) else ""
            differing.append(replace(panel, rows=rows, note=(order + panel.note).strip()))
    return replace(frame, panels=[*differing, *rest], heading=heading)
