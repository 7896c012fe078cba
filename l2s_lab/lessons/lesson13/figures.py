"""Pictures for lesson 13: graphs of boards, learned weights, and solvers side by side."""

from collections.abc import Mapping
from itertools import product
from math import isqrt
from typing import Any

import networkx as nx
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from l2s_lab.learning import Scorer
from l2s_lab.lessons.lesson13.plans import board_explorer, play
from l2s_lab.lessons.lesson13.solvers import Solver
from l2s_lab.search import state_graph
from l2s_lab.tasks.boards import AWAY, FRAME, HOME, INK, Board, as_text
from l2s_lab.tasks.puzzle import Puzzle, Shortest, feature_names
from l2s_lab.views import Explorer, Picture, Stepper
from l2s_lab.views.figures import STYLES
from l2s_lab.views.spaces import GREEN, GREY

__all__ = ["draw_boards", "draw_trade_off", "draw_weights", "race"]


def race(solvers: Mapping[str, Solver], puzzle: Puzzle) -> Explorer:
    """Play each solver's plan, on a board that the reader may change."""
    return board_explorer(lambda chosen: play_solvers(solvers, chosen), puzzle)


def play_solvers(solvers: Mapping[str, Solver], puzzle: Puzzle) -> Stepper:
    results = {name: solver(puzzle.initial) for name, solver in solvers.items()}
    plans = {f"{name} ({n:,} expanded)": plan for name, (plan, n) in results.items()}
    return play(puzzle, plans)


def draw_boards(example: Shortest) -> Picture:
    """A 2 by 2 puzzle's whole space; for a 3 by 3, its y-good boards. Columns are depths."""
    puzzle = example.problem
    graph = state_graph(puzzle) if puzzle.size == 2 else _shortest_ways(example)
    depths = nx.single_source_shortest_path_length(graph, puzzle.initial)
    if puzzle.size == 2:  # a ring: its two halves go above and below the start
        first = next(iter(graph[puzzle.initial]))
        upper = nx.single_source_shortest_path_length(nx.Graph(graph), first)
        depths = nx.single_source_shortest_path_length(nx.Graph(graph), puzzle.initial)
        side = {b: (d % 6 > 0) * (0.5 if upper[b] < d else -0.5) for b, d in depths.items()}
    else:
        levels = [[b for b in graph if depths[b] == d] for d in range(example.moves + 1)]
        side = {b: (len(level) - 1) / 2 - i for level in levels for i, b in enumerate(level)}
    places = {board: (depths[board], side[board]) for board in graph}
    columns, top = max(depths.values()) + 1, max(map(abs, side.values())) + 0.55
    inch = 1.05 if puzzle.size == 2 else 0.72
    figure = Figure(figsize=(columns * inch, 2 * top * inch))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, columns - 0.5), ylim=(-top, top))
    axes.set_axis_off()
    wide, good = 0.56 if puzzle.size == 2 else 0.68, set(filter(example.is_good, graph))
    onward = [(a, b) for a, b in graph.edges if {a, b} <= good and depths[b] > depths[a]]
    for edges, colour, width in (graph.edges - onward, GREY, 0.9), (onward, GREEN, 2):
        nx.draw_networkx_edges(
            graph,
            places,
            list(edges),
            ax=axes,
            edge_color=colour,
            width=width,
            node_shape="s",
            node_size=(wide * inch * 72) ** 2 * 0.72,
            connectionstyle=f"arc3,rad={0.22 * (puzzle.size == 2)}",
            arrowsize=9,
        )
    for board, (x, y) in places.items():
        _board(axes, board, x, y, wide, 10 if puzzle.size == 2 else 8)
        name = {puzzle.initial: "start", puzzle.goal: "goal"}.get(board, "")
        label = f"{'✓' * (board in good and puzzle.size == 2)} {name}".strip()
        axes.text(x, y + wide / 2 + 0.04, label, ha="center", va="bottom", color=GREEN, size=9)
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(-top, top + 0.05))
    ticked = ", ".join(as_text(board) for board in graph if board in good)
    return Picture(figure, f"A graph of {len(graph)} boards. These are y-good: {ticked}.")


def _shortest_ways(example: Shortest) -> nx.DiGraph:
    graph, boards = nx.DiGraph(), [example.problem.initial]
    graph.add_nodes_from(boards)
    for board in boards:  # the list grows as it is read
        children = [example.problem.result(board, a) for a in example.reference(board)]
        boards += [child for child in children if child not in graph]
        graph.add_edges_from((board, child) for child in children)
    return graph


def draw_weights(scorer: Scorer, n: int = 8) -> Picture:
    """The `n` highest and lowest weights of the 8-puzzle's features for two numbered tiles."""
    features = {
        names[s][t]: tuple({a: s, b: t}.get(square, 0) for square in range(9))
        for a, b, names in feature_names(3, True)
        for s, t in product(range(1, 9), repeat=2)
        if a != b and s != t
    }
    ranked = sorted(features, key=scorer.weight)
    rows = {"Highest": ranked[::-1][:n], "Lowest": ranked[:n]}
    figure = Figure(figsize=(0.9 * (n + 1), 2.2))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1.5, n - 0.5), ylim=(-1.9, 0.55))
    axes.set_axis_off()
    for row, (title, names) in enumerate(rows.items()):
        axes.text(-0.55, -1.2 * row, title, ha="right", va="center")
        for x, name in enumerate(names):
            _board(axes, features[name], x, -1.2 * row, 0.8, 9)
            weight = f"{scorer.weight(name):+.0f}".replace("-", "−")
            axes.text(x, -1.2 * row - 0.46, weight, ha="center", va="top", size=9)
    return Picture(figure, " ".join(f"{k} weights: {'; '.join(v)}." for k, v in rows.items()))


def _board(axes: Any, board: Board, x: float, y: float, wide: float, font: float) -> None:
    size = isqrt(len(board))
    cell = wide / size
    for square, tile in enumerate(board):
        left, low = x - wide / 2 + square % size * cell, y + wide / 2 - (square // size + 1) * cell
        face, ink = (HOME, "white") if tile == square + 1 else (AWAY if tile else "white", INK)
        axes.add_patch(Rectangle((left, low), cell, cell, fc=face, ec=FRAME, lw=0.6, zorder=3))
        if tile:
            middle = left + cell / 2, low + cell * 0.46
            axes.text(*middle, str(tile), ha="center", va="center", color=ink, size=font)


def draw_trade_off(
    curves: Mapping[str, Mapping[str, Mapping[str, float]]], shortest: float
) -> Picture:
    """Moves against work, for `{solver: {setting: measures}}`. Failures are noted at the point."""
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes, said = figure.subplots(), []
    for (name, points), (colour, marker, dashes) in zip(curves.items(), STYLES):
        xs, ys = ([p[key] for p in points.values()] for key in ("nodes expanded", "moves"))
        axes.plot(xs, ys, color=colour, marker=marker, ls=dashes, label=name)
        for (setting, point), x, y in zip(points.items(), xs, ys):
            label = setting + f" ({point['solved, %']:g}% solved)" * (point["solved, %"] < 100)
            axes.annotate(label, (x, y), (5, 5), textcoords="offset points", size=8.5)
            said.append(f"{name}, {label}: {y:.1f} moves, {x:.0f} nodes")
    axes.axhline(shortest, color="#555555", ls=":", lw=1.2, label="the shortest plans")
    axes.set(xscale="log", xlabel="nodes expanded for a board", ylabel="moves in a plan")
    axes.set_xticks([30, 100, 300, 1000], ["30", "100", "300", "1,000"])
    axes.margins(x=0.1, y=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=9, loc="upper left")
    return Picture(figure, f"Moves against nodes expanded. {'. '.join(said)}.")
