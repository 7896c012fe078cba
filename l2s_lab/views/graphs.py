"""Lay out a graph of states by depth, and draw it for a stepper."""

from collections.abc import Container, Mapping
from html import escape
from math import atan2, degrees
from typing import NamedTuple

import networkx as nx

from l2s_lab.search.problem import Problem, State
from l2s_lab.views.panels import CHAR, COLOURS, Drawing, svg_text


class Look(NamedTuple):
    """How one state is drawn. `role` is a key of OUTLINES; `tag` follows the state's name."""

    role: str
    good: bool = False
    tag: str = ""


OUTLINES = {
    "past": 'stroke="#888"',
    "live": 'stroke="currentColor" stroke-width="2"',
    "active": f'stroke="{COLOURS["active"]}" stroke-width="3.5"',
    "sibling": f'stroke="{COLOURS["good"]}" stroke-width="3.5"',
    "dropped": 'stroke="#888" stroke-dasharray="3 3"',
}
PREFIXES = {"active": "▶", "sibling": "★"}


def name_of(problem: Problem, state: State, limit: int = 28) -> str:
    """A state's name. A long one keeps the part that was decided last."""
    name = problem.describe(state)
    if len(name) <= limit:
        return name
    while name.endswith(" - -"):
        name = name[:-2]
    tail = name[1 - limit :]
    return name if len(name) <= limit else "…" + tail[max(tail.find(" "), 0) :]


def bracketed(problem: Problem, state: State) -> str:
    """A state's name for a sentence, such as (A B -). A tuple has its brackets already."""
    name = name_of(problem, state)
    return name if name[:1] in ("(", "…") and name.endswith(")") else f"({name})"


def layout(graph: nx.DiGraph) -> tuple[dict[State, tuple[int, float]], int]:
    """Each state's column and its height from 0 to 1; and how many the fullest column holds."""
    layers: dict[int, list[State]] = {}
    for state, depth in sorted(graph.nodes(data="depth"), key=lambda pair: pair[1]):
        layers.setdefault(depth, []).append(state)
    places = {  # Each column fills the height, which puts a parent beside its children.
        state: (column, (row + 0.5) / len(states))
        for column, states in enumerate(layers.values())
        for row, state in enumerate(states)
    }
    return places, max(map(len, layers.values()))


class GraphPanel:
    """A fixed layout on which each frame shows some of the states.

    To draw a state in two places, give the graph two nodes with that `state` attribute.
    """

    def __init__(self, problem: Problem, graph: nx.DiGraph, tag_length: int = 5) -> None:
        self.graph = graph
        self.names = {
            n: name_of(problem, data.get("state", n), 18) for n, data in graph.nodes.items()
        }
        self.divider = CHAR * (max(map(len, self.names.values())) + 2) + 16
        self.box = self.divider + CHAR * tag_length + 12
        places, rows = layout(graph)
        self.height = max(rows * 25, min(rows * 44, 190))
        self.xy = {s: (2 + c * (self.box + 24), y * self.height) for s, (c, y) in places.items()}
        self.width = max(x for x, _ in self.xy.values()) + self.box + 3
        self.width += 18 * any(self.xy[a][0] == self.xy[b][0] for a, b in graph.edges)

    def draw(
        self, title: str, looks: Mapping[State, Look], note: str, edges: Container | None = None
    ) -> Drawing:
        """The states that have a look, and the edges between them: all, or those in `edges`."""
        parts = [
            self._arrow(a, b, looks[a].good and looks[b].good, skips)
            for a, b, skips in self.graph.edges(data="skips")
            if a in looks and b in looks and (edges is None or (a, b) in edges)
        ]
        for state, (x, y) in self.xy.items():
            if look := looks.get(state):
                parts.append(self._box(x, y, self.names[state], look))
            else:  # a faint box keeps the place of a state that is still to come
                parts.append(
                    f'<rect x="{x:.0f}" y="{y - 10:.0f}" rx="5" width="{self.box:.0f}" '
                    'height="20" fill="#888" fill-opacity="0.08"/>'
                )
        active = [self.names[s] for s in self.xy if s in looks and looks[s].role == "active"]
        alt = f"{title}: a graph of states, drawn from left to right by depth."
        alt += f" Highlighted: {', '.join(active)}." if active else ""
        return Drawing(title, self.width, self.height, "".join(parts), alt, note)

    def _arrow(self, parent: State, child: State, good: bool, skips: bool) -> str:
        (x1, y1), (x2, y2) = self.xy[parent], self.xy[child]
        if x2 > x1:
            x1 += self.box
            bend = (x1 + x2) / 2, (y1 + y2) / 2
        elif x2 == x1:  # within one column, the arrow bends out to the right
            x1 = x2 = x1 + self.box
            bend, good = (x1 + 34, (y1 + y2) / 2), False
        else:  # a backward arrow passes below any forward one
            x2, y1, y2 = x2 + self.box, y1 + 6, y2 + 6
            bend, good = ((x1 + x2) / 2, (y1 + y2) / 2 + 8), False
        colour, angle = COLOURS["good"] if good else "#888", atan2(y2 - bend[1], x2 - bend[0])
        style = f'stroke="{colour}" stroke-width="{2 if good else 1}" fill="none"'
        style += ' stroke-dasharray="2 3"' if skips else ""
        return (
            f'<path d="M{x1:.0f} {y1:.0f}Q{bend[0]:.0f} {bend[1]:.0f} {x2:.0f} {y2:.0f}" {style}/>'
            f'<path d="M0 0l-7 -3v6z" fill="{colour}" '
            f'transform="translate({x2:.0f} {y2:.0f}) rotate({degrees(angle):.0f})"/>'
        )

    def _box(self, x: float, y: float, name: str, look: Look) -> str:
        fill = f'fill="{COLOURS["good"]}" fill-opacity="0.22"' if look.good else 'fill="none"'
        signs = PREFIXES.get(look.role, "") + ("✓" if look.good else "")
        divider = f'<path d="M{x + self.divider:.0f} {y - 9:.0f}v18" stroke="#888"/>'
        return (
            f'<g><title>{escape(name)}</title><rect x="{x:.0f}" y="{y - 10:.0f}" rx="5" '
            f'width="{self.box:.0f}" height="20" {fill} {OUTLINES[look.role]}/>'
            + svg_text(x + 2 * CHAR + 6, y + 4, signs, 'text-anchor="end"')
            + svg_text(x + 2 * CHAR + 10, y + 4, name)
            + svg_text(x + self.box - 5, y + 4, look.tag, 'text-anchor="end" font-style="italic"')
            + (divider if look.tag else "")
            + "</g>"
        )
