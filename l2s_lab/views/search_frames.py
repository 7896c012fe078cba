"""Frames for a search: the explored graph, the pseudocode and the queue."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice, pairwise

import networkx as nx

from l2s_lab.learning import Update
from l2s_lab.search import Node, Problem, SearchStep
from l2s_lab.search.problem import State
from l2s_lab.views.graphs import GraphPanel, Look, bracketed, name_of
from l2s_lab.views.panels import Drawing, Frame, Row, Table, listing, reworded, state_panels, text
from l2s_lab.views.stepper import opening

MAX_ROWS, MAX_PIXELS = 10, 700
FATES = {"sibling": "siblings", "active": "popped", "live": "queued", "dropped": "pruned"}
PRIORITY = [*FATES, "past"]
CODE = {
    "queue ← [initial node]": "",
    "loop:": "",
    "  node ← pop the front of the queue": "pop goal",
    "  if node is a goal: return it": "goal",
    "  children ← expand(node)": "expand",
    "  queue ← enqueue(queue, children)": "expand",
}
FOR_LEVEL = {  # how pseudocode is reworded for a level beam
    "pop the front of": "the front of",
    "expand(node)": "expand(whole queue)",
    "enqueue(queue, children)": "enqueue([], children)",
    "node + queue": "queue",
}


def search_frames(
    problem: Problem, steps: Iterable[SearchStep], *, level: bool = False
) -> list[Frame]:
    """Two frames for each step of `search`, of the kinds "pop" and "expand".

    The last is a "goal", or "stopped" if the search fails or is too long to show.
    `level` words the pseudocode for a level beam, which at width 1 the steps do not reveal.
    """
    steps, stopped = opening(steps)
    scene, frames = Scene(problem, steps, "Algorithm", CODE, level), []
    for step in steps:
        if problem.is_goal(step.node.state):
            frames.append(scene.pop("goal", step, "it is a goal, so the search returns it"))
        else:
            frames.append(scene.pop("pop", step, "no goal is in front, so the search goes on"))
            frames.append(scene.expand(step))
    return frames + stopped


class Scene:
    """What a run has explored so far. Search and LaSO make their frames with it.

    The `code` is reworded for a level beam if `level`, or if some step pops several nodes.
    """

    def __init__(
        self,
        problem: Problem,
        steps: Sequence[SearchStep | Update],
        title: str,
        code: Mapping[str, str],
        level: bool,
        is_good: Callable[[Node], bool] | None = None,
    ) -> None:
        level = level or any(isinstance(s, SearchStep) and len(s.popped) > 1 for s in steps)
        self.problem, self.is_good = problem, is_good
        self.title, self.code = title, reworded(code, FOR_LEVEL if level else {})
        self.actions = cache(lambda state: list(problem.actions(state)))
        self.past: dict[State, Look] = {}
        self.edges: set[tuple[State, State]] = set()
        nodes = [n for s in steps for n in s.before + s.after]
        nodes += [n for s in steps for n in (s.siblings if isinstance(s, Update) else s.children)]
        self.tag_length = max((len(text(node.g)) for node in nodes), default=1)
        self.whole = None  # the whole run in one picture, if that can be read
        if nodes and max(node.depth for node in nodes) <= 6:
            panel = GraphPanel(problem, self._paths(nodes), self.tag_length)
            self.whole = panel if max(panel.width, panel.height) <= MAX_PIXELS else None

    def name(self, node: Node) -> str:
        return bracketed(self.problem, node.state)

    def order(self, node: Node) -> list[int]:
        """A key that sorts nodes as their actions are listed, first step first."""
        return [self.actions(a.state).index(b.action) for a, b in pairwise(node.path())]

    def names(self, nodes: Sequence[Node]) -> str:
        if len(nodes) > 3:
            return f"{self.name(nodes[0])}, {self.name(nodes[1])} and {len(nodes) - 2} more"
        *most, last = map(self.name, nodes) if nodes else ["nothing"]
        return f"{', '.join(most)} and {last}" if most else last

    def picture(self, node: Node, title: str = "Popped") -> list[Drawing]:
        return state_panels(self.problem, node.state, title)

    def frame(self, kind: str, caption: str, drawings: list[Drawing], *tables: Table) -> Frame:
        return Frame(caption, [*drawings, listing(self.title, self.code, kind), *tables], kind=kind)

    def popping(self, step: SearchStep | Update) -> str:
        """Which node is popped, and why that one."""
        node, rest = step.node, step.before[1:]
        if isinstance(step, SearchStep) and len(step.popped) > 1:
            return f"Pop the whole beam, {self.names(step.popped)}"
        if not rest:
            return f"Pop {self.name(node)}, the only node in the queue"
        ours, best = node.g + node.h, max(other.g + other.h for other in rest)
        why = "is the highest" if ours > best else "ties for the highest (the tie rule picks it)"
        why = why if ours >= best else "is not the highest, but the queue has it in front"
        measure = "g + h" if any(other.h for other in step.before) else "g"
        return f"Pop {self.name(node)}, whose {measure} = {text(ours)} {why}"

    def pop(self, kind: str, step: SearchStep, verdict: str, *tables: Table) -> Frame:
        """The frame in which this step pops, with the `verdict` on what it finds."""
        roles = {node: "active" if node in step.popped else "live" for node in step.before}
        drawings, queue = [*self.picture(step.node), self.graph(roles)], self.table("Queue", roles)
        return self.frame(kind, f"{self.popping(step)}; {verdict}.", drawings, queue, *tables)

    def expand(self, step: SearchStep, *tables: Table) -> Frame:
        """The frame in which this step expands what it popped, and enqueues the children."""
        kept = {node.state for node in step.after}
        skipped = {(node.parent, node.state) for node in step.repeats}
        repeats = [node for node in step.children if (node.parent, node.state) in skipped]
        new = [node for node in step.children if node not in repeats]
        self.edges |= {(node.parent.state, node.state) for node in new if node.parent}
        offered = [node for node in step.before if node not in step.popped] + new
        dropped = sorted((n for n in offered if n.state not in kept), key=lambda n: -(n.g + n.h))
        merged = len(offered) - len({node.state for node in offered})
        roles = dict.fromkeys(step.after, "live") | dict.fromkeys(dropped, "dropped")
        children = "1 child" if len(step.children) == 1 else f"{len(step.children)} children"
        caption = f"Expand {self.names(step.popped)} into {children}; "
        caption += f"skip {self.names(repeats)}, expanded before; " if repeats else ""
        caption += f"enqueue merges {merged} reached twice, " if merged else "enqueue "
        caption += f"keeps {self.names(step.after)}"
        caption += f", and prunes {self.names(dropped)}." if dropped else ", and prunes nothing."
        graph = self.graph(dict.fromkeys(step.popped, "past") | roles)
        drawings = [*self.picture(step.node), graph]
        return self.frame("expand", caption, drawings, self.table("Queue", roles), *tables)

    def graph(self, roles: Mapping[Node, str]) -> Drawing:
        """The explored graph, in which these nodes have these roles now."""
        for node, role in roles.items():
            path = node.path()[-5:]
            self.edges |= {(a.state, b.state) for a, b in pairwise(path)}
            for ancestor in path[:-1]:
                if ancestor.state not in self.past:
                    self.past[ancestor.state] = self._look(ancestor, "past")
            self.past[node.state] = self._look(node, "dropped" if role == "dropped" else "past")
        # Of two nodes with one state, the one in the queue is drawn.
        ranked = sorted(roles, key=lambda node: PRIORITY.index(roles[node]))
        looks = self.past | {node.state: self._look(node, roles[node]) for node in ranked[::-1]}
        key = "▶ popped · bold: queued · dashed: pruned · number: g"
        key = f"✓ y-good · ★ sibling · {key}" if self.is_good else key
        if self.whole:
            return self.whole.draw("Explored so far", looks, key, self.edges)
        siblings = [node for node in ranked if roles[node] == "sibling"]
        others = [node for node in ranked if roles[node] not in ("sibling", "past")]
        window = self._paths(others[:MAX_ROWS] + siblings[:3], 3)
        key += ". Only the ends of the paths are drawn"
        left_out = Counter(FATES[roles[n]] for n in siblings + others if n.state not in window)
        if left_out:
            key += f". Left out: {', '.join(f'{n} {fate}' for fate, n in left_out.items())}"
        panel = GraphPanel(self.problem, window, self.tag_length)
        return panel.draw("The front of the search", looks, f"{key}.")

    def restart(self) -> None:
        """The weights changed, so the scores drawn so far are out of date."""
        self.past = {state: look._replace(tag="") for state, look in self.past.items()}

    def table(self, title: str, roles: Mapping[Node, str]) -> Table:
        rows = []
        for node, role in islice(roles.items(), MAX_ROWS):
            cells = [name_of(self.problem, node.state), node.g, node.h, node.g + node.h]
            if self.is_good:
                cells.append("✓ yes" if self.is_good(node) else "no")
            mark = role if role in ("active", "dropped") else ""
            rows.append(Row([*cells, FATES.get(mark, "")], mark))
        columns = ["node", "g", "h", "g+h", *(["y-good"] if self.is_good else []), "fate"]
        hidden = len(roles) - MAX_ROWS
        return Table(title, columns, rows, f"and {hidden} more" if hidden > 0 else "")

    def _look(self, node: Node, role: str) -> Look:
        return Look(role, bool(self.is_good and self.is_good(node)), text(node.g))

    def _paths(self, nodes: Sequence[Node], levels: int | None = None) -> nx.DiGraph:
        """The nodes and their ancestors; with `levels`, only those at the last few depths."""
        first = max(max(node.depth for node in nodes) + 1 - levels, 0) if levels and nodes else 0
        paths = [node.path()[first:] or [node] for node in nodes]
        drawn = {node for path in paths for node in path}
        graph = nx.DiGraph()
        for node in sorted(drawn, key=lambda node: (node.depth, self.order(node))):
            if node.state not in graph:
                graph.add_node(node.state, depth=node.depth)
        for path in paths:
            nx.add_path(graph, [node.state for node in path])
        return graph
