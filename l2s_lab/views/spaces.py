"""A state space, or as much of it as can be read, drawn with networkx and matplotlib."""

from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Any

import networkx as nx
from matplotlib.figure import Figure

from l2s_lab.search import Example, Problem, TooLarge, state_graph
from l2s_lab.search.problem import Action, State
from l2s_lab.tasks.labelling import AnyOrderLabelling, Labelled, Labelling
from l2s_lab.views.controls import Explorer, choice, typed
from l2s_lab.views.explorers import ORDERS, problem_of
from l2s_lab.views.figures import Picture
from l2s_lab.views.graphs import layout, name_of

MAX_ROWS, MAX_COLUMNS = 36, 12
MAX_COUNTED = 2_000  # how far a space of unknown size is explored, to count it
GREEN, GREY = "#117a4d", "#8f8f8f"


def draw_space(
    subject: Problem | Example, *, marked: Collection[State] = (), title: str = ""
) -> Picture:
    """Draw every state of a problem; given an example, tick the y-good ones.

    `marked` states get a pointer. If the space is too big to read, an example is drawn as its
    y-good states and their children, and a problem as its first levels; a note says which.
    """
    problem = problem_of(subject)
    is_good, notes = _goodness(subject)
    counts = _counts(problem, is_good)
    part, shown = _legible_part(problem, is_good)
    notes += [f"Too many to read: showing {shown}"] if shown else []
    if missing := [state for state in marked if state not in part]:
        notes.append(f"Marked but not drawn: {', '.join(name_of(problem, s) for s in missing)}")
    good = set(filter(is_good, part))
    goals = set(filter(problem.is_goal, part))
    signs = {  # what each sign means, and the states that have it
        "▶": ("", set(marked)),
        "✓": ("", good),
        "✗": ("a dead end", {s for s in part if s not in goals and not problem.actions(s)}),
        "↺": ("an action stays here", set(nx.nodes_with_selfloops(part))),
    }
    key = ["black, square outline: a goal"] if goals else []
    key += [f"{sign} {meaning}" for sign, (meaning, states) in signs.items() if meaning and states]
    if any(len(actions) > 1 for *_, actions in part.edges(data="actions")):
        key.append("a labelled arrow: several actions")
    labels = {
        s: " ".join([*(sign for sign in signs if s in signs[sign][1]), name_of(problem, s)])
        for s in part
    }

    places, rows = layout(part)
    columns = 1 + max(column for column, _ in places.values())
    widest = max(map(len, labels.values()))
    column_width = 0.075 * widest + (0.9 if rows > 9 else 0.6)
    heading = list(filter(None, [title, counts, *notes, " · ".join(key)]))
    width = max(columns * column_width, 5, 0.078 * max(map(len, heading)))
    height = max(rows * 0.225, min(rows * 0.45, 2.5), 1) + 0.2 * len(heading) + 0.2
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.set_axis_off()
    axes.set_title("\n".join(heading), fontsize=10, loc="left")  # in sight if the picture scrolls
    # If steps count, only a shortest way is y-good, and it goes one column on at each step.
    steps_count = isinstance(subject, Example) and good and subject.loss_per_step()
    any_way = not steps_count and nx.is_directed_acyclic_graph(part)
    for a, b, edge in part.edges(data=True):
        edge["good"] = {a, b} <= good and (any_way or places[b][0] > places[a][0])
    _draw_edges(axes, part, places, (0.036 * widest + 0.03) / width * columns)
    for state, label in labels.items():
        box = {"boxstyle": "round,pad=0.22", "fc": "white", "ec": "#777777", "lw": 0.8}
        box |= {"fc": "#cdeedd", "ec": GREEN} if state in good else {}
        box |= {"boxstyle": "square,pad=0.22", "ec": "black", "lw": 1.4} if state in goals else {}
        box |= {"ec": "#b3400f", "lw": 2} if state in marked else {}
        named = {state: label.center(widest)}
        nx.draw_networkx_labels(
            part, places, named, ax=axes, font_size=8.5, font_family="monospace", bbox=box
        )
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(1, 0))
    ticked = ", ".join(name_of(problem, state) for state in part if state in good)
    said = [f"{title} A state space; {counts}", *notes, *([f"Ticked: {ticked}"] if good else [])]
    return Picture(figure, f"{'. '.join(said)}.".strip())


def _draw_edges(axes: Any, part: nx.DiGraph, places: dict[State, Any], half: float) -> None:
    """Arrows from the side of one box to another's. `half` is half a box's width, in columns."""
    ports = {(s, side): (x + side * half, y) for s, (x, y) in places.items() for side in (1, -1)}
    arrows: dict[tuple[bool, float], nx.DiGraph] = defaultdict(nx.DiGraph)  # a graph for each style
    for a, b, edge in part.edges(data=True):
        if a == b:
            continue
        ahead = places[b][0] - places[a][0]
        start, end = (a, 1 if ahead >= 0 else -1), (b, -1 if ahead > 0 else 1)
        arrows[edge["good"], 0 if ahead > 0 else 0.25].add_edge(start, end)
        if len(actions := edge["actions"]) > 1:
            names = ", ".join(map(str, actions))
            names = names if len(names) <= 10 else f"{len(actions)} actions"
            middle = [(p + q) / 2 for p, q in zip(ports[start], ports[end])]
            patch = {"fc": "white", "ec": "none", "pad": 1}
            axes.text(*middle, names, size=8, ha="center", va="center", bbox=patch)
    for (on_path, bend), alike in sorted(arrows.items()):
        nx.draw_networkx_edges(
            alike,
            ports,
            ax=axes,
            edge_color=GREEN if on_path else GREY,
            width=2 if on_path else 0.6,
            connectionstyle=f"arc3,rad={bend}",
            arrowsize=7,
            node_size=0,
            min_target_margin=7 if bend else 0,  # clear of the arrows that leave there
        )


def _goodness(subject: Problem | Example) -> tuple[Callable[[State], bool], list[str]]:
    """Which states to tick, and a note if that cannot be worked out."""
    if not isinstance(subject, Example):
        return lambda _: False, []
    try:
        subject.is_good(subject.problem.initial)
    except TooLarge:
        return lambda _: False, ["No ticks: in a space this large, the example must define is_good"]
    return cache(subject.is_good), []


def _counts(problem: Problem, is_good: Callable[[State], bool]) -> str:
    size = problem.count_states()
    with suppress(TooLarge):
        graph = state_graph(problem, MAX_COUNTED) if size is None else state_graph(problem)
        counts = f"states: {len(graph):,} · edges: {graph.number_of_edges():,}"
        actions = sum(len(problem.actions(s)) for s in graph if not problem.is_goal(s))
        counts += f" · actions: {actions:,}" if actions > graph.number_of_edges() else ""
        good = sum(map(is_good, graph))
        return counts + (f" · y-good (✓): {good:,}" if good else "")
    if size is not None and size < 10**15:
        counts = f"states: {size:,}"
    else:
        counts = f"states: over {MAX_COUNTED if size is None else 10**15 - 1:,}"
    return counts + (" · ✓ y-good" if is_good(problem.initial) else "")


def _legible_part(problem: Problem, is_good: Callable[[State], bool]) -> tuple[nx.DiGraph, str]:
    """The largest part that can be read, and a phrase for it unless it is the whole space."""

    @cache
    def children(state: State) -> dict[State, list[Action]]:
        """Each child, with the actions that lead to it."""
        found: dict[State, list[Action]] = {}
        for action in () if problem.is_goal(state) else problem.actions(state):
            found.setdefault(problem.result(state, action), []).append(action)
        return found

    def levels(follow: Callable[[State], Any]) -> list[list[State]]:
        """The states by depth, up to the first depth that is too deep or too full."""
        found, seen = [[problem.initial]], {problem.initial}
        while len(found) <= MAX_COLUMNS and len(found[-1]) <= MAX_ROWS:
            level = list(dict.fromkeys(c for s in found[-1] for c in follow(s) if c not in seen))
            if not level:
                break
            found.append(level)
            seen.update(level)
        return found

    what, found = "", levels(children)
    if is_good(problem.initial) and (len(found) > MAX_COLUMNS or len(found[-1]) > MAX_ROWS):
        what = "the y-good states and their children"
        found = levels(lambda s: children(s) if is_good(s) else ())
        if len(found[-1]) > MAX_ROWS:
            what, found = "the y-good states", levels(lambda s: filter(is_good, children(s)))
    if len(found) == 2 and len(found[1]) > MAX_ROWS:
        what = f"{MAX_ROWS} of the {len(found[1]):,} {'y-good ' * bool(what)}states at depth 1"
        found[1] = found[1][:MAX_ROWS]
    elif len(found) > MAX_COLUMNS or len(found[-1]) > MAX_ROWS:
        found.pop()
        what = f"{what} at depths 0 to {len(found) - 1}".removeprefix(" at ")
    part = nx.DiGraph()
    for depth, level in enumerate(found):
        part.add_nodes_from(level, depth=depth)
    edges = [(a, b, {"actions": names}) for a in part for b, names in children(a).items()]
    part.add_edges_from(edge for edge in edges if edge[1] in part)
    return part, what


def space_explorer(
    gold: str | None = "ABC", *, slots: int = 3, any_order: bool = False
) -> Explorer:
    """Choose a labelling space by its size and order and, unless `gold` is None, a gold output."""

    def draw(slots: int, labels: int, any_order: bool, gold: str | None = None) -> Picture:
        order = AnyOrderLabelling if any_order else Labelling
        problem = order("pqrstuvw"[:slots], "ABCD"[:labels])
        if gold is None:
            return draw_space(problem)
        # The gold is cut or repeated to fit, so that the size can be changed by itself.
        given = [label for label in gold.upper() if label.isalnum()]
        if not given:
            raise ValueError("Type the gold labels, such as ABC.")
        fitted = (given * slots)[:slots]
        title = f"Gold: {' '.join(fitted)}"
        if fitted != given:
            how = "cut" if len(given) > slots else "repeated"
            title += f" ({''.join(given)}, {how} to fit {slots} slot{'s' * (slots > 1)})"
        return draw_space(Labelled(problem, fitted), title=title)

    controls = {
        "slots": choice("Slots", range(1, 9), slots),
        "labels": choice("Labels", {"A B": 2, "A B C": 3, "A B C D": 4}, 3),
        "any_order": choice("Order", ORDERS, any_order),
    }
    if gold is not None:
        controls["gold"] = typed("Gold", gold, 150)
    return Explorer(draw, **controls)
