"""Sliding puzzles: the 8-puzzle, the 15-puzzle, and their smaller and larger kin.

A state is a board: a tuple of the tiles, row by row, with 0 for the gap. An action is the
direction in which a tile slides into the gap. Every move can be undone, so the space has cycles.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import pairwise
from math import factorial, isqrt

import numpy as np

from l2s_lab.search import Example
from l2s_lab.search.arguments import require_whole
from l2s_lab.search.problem import Features, Problem
from l2s_lab.tasks.boards import (
    Board,
    as_svg,
    as_text,
    distances,
    is_solvable,
    manhattan,
    neighbours,
    read_board,
    solved,
    swapped,
)

__all__ = [
    "Plan",
    "Puzzle",
    "Shortest",
    "distances",
    "examples",
    "manhattan",
    "random_puzzles",
    "scrambles",
]

MAX_SCRAMBLE = 2_000


class Puzzle(Problem):
    """One board to solve, given as numbers or as text such as "1 2 3 / 4 _ 6 / 7 5 8".

    A board's features say which tile is on each square and, with `pairs`, which two tiles are on
    each two adjacent squares. Columns are a, b, c from the left, and rows 1, 2, 3 from the top.
    """

    def __init__(self, tiles: str | Iterable[int], *, pairs: bool = True) -> None:
        self.initial, self.pairs = read_board(tiles), pairs
        self.size, self.name = isqrt(len(self.initial)), as_text(self.initial)
        self.goal = solved(self.size)

    def actions(self, state: Board) -> list[str]:
        return list(neighbours(self.size)[state.index(0)])

    def result(self, state: Board, action: str) -> Board:
        gap = state.index(0)
        return swapped(state, gap, neighbours(self.size)[gap][action])

    def is_goal(self, state: Board) -> bool:
        return state == self.goal

    def board_features(self, board: Board) -> Features:
        """ψ(board), with names such as "5 on b2" and "5 6 on b2 c2"."""
        return {
            names[board[a]][board[b]]: 1 for a, b, names in feature_names(self.size, self.pairs)
        }

    def features(self, state: Board, action: str) -> Features:
        """ψ(child) − ψ(state), so that the sum along a path depends only on its two ends."""
        gap = state.index(0)
        square, touched = _move(self.size, self.pairs, gap, action)
        child, change = swapped(state, gap, square), {}
        for a, b, names in touched:
            change[names[child[a]][child[b]]] = 1
            change[names[state[a]][state[b]]] = -1
        return change

    def describe(self, state: Board) -> str:
        return as_text(state)

    def picture(self, state: Board) -> str:
        return as_svg(state)

    def count_states(self) -> int:
        return factorial(self.size**2) // 2


class _FewestMoves(Example):
    problem: Puzzle
    step_loss = 1

    def loss(self, state: Board) -> float:
        """There is only one goal, so all that counts is the moves, each of which costs 1."""
        return 0


class Shortest(_FewestMoves):
    """A puzzle with a perfect teacher, who knows every board's distance. Up to 3 by 3."""

    def __init__(self, problem: Puzzle) -> None:
        self.problem, self.moves = problem, distances(problem.size)[problem.initial]

    def is_good(self, state: Board) -> bool:
        """Is the board on a shortest way from the start to the goal?"""
        return state in self._on_the_way

    def reference(self, state: Board) -> list[str]:
        """The moves that bring the goal nearer."""
        puzzle, distance = self.problem, distances(self.problem.size)
        moves = puzzle.actions(state)
        return [a for a in moves if distance[puzzle.result(state, a)] < distance[state]]

    @cached_property
    def _on_the_way(self) -> set[Board]:
        level, found = {self.problem.initial}, set()
        while level:
            found |= level
            level = {self.problem.result(s, a) for s in level for a in self.reference(s)}
        return found


class Plan(_FewestMoves):
    """One known way to the goal, as the list of its boards. Only they are y-good.

    Where the way comes back to a board, or to one move from it, the detour is cut out.
    """

    def __init__(self, boards: Sequence[Board]) -> None:
        if boards is None or len(boards) == 0:
            raise ValueError("A plan is a list of boards, from the start to the goal; got none.")
        self.problem = puzzle = Puzzle(boards[0])
        if any(b not in _children(puzzle, a) for a, b in pairwise(boards)):
            raise ValueError("Each board of a plan must be one move from the board before.")
        if not puzzle.is_goal(boards[-1]):
            raise ValueError(f"A plan must end at the goal, not at {as_text(boards[-1])}.")
        last_visit = {board: i for i, board in enumerate(boards)}
        self.boards = [puzzle.initial]
        while not puzzle.is_goal(self.boards[-1]):
            ahead = max(last_visit.get(child, 0) for child in _children(puzzle, self.boards[-1]))
            self.boards.append(boards[ahead])
        self._next = dict(pairwise([*self.boards, None]))

    def is_good(self, state: Board) -> bool:
        """Is the board on the plan?"""
        return state in self._next

    def reference(self, state: Board) -> list[str]:
        """The plan's next move. A plan has no advice for a board that is not on it."""
        if state not in self._next:
            raise ValueError(f"The plan never visits {as_text(state)}. LaSO needs no reference.")
        puzzle = self.problem
        return [a for a in puzzle.actions(state) if puzzle.result(state, a) == self._next[state]]


def examples(n: int, *, seed: int, size: int = 3, pairs: bool = True) -> list[Shortest]:
    """`n` random puzzles with a perfect teacher. Give another `seed` for puzzles to test on."""
    puzzles = random_puzzles(n, seed=seed, size=size)
    return [Shortest(Puzzle(puzzle.initial, pairs=pairs)) for puzzle in puzzles]


def random_puzzles(n: int, *, seed: int, size: int = 3) -> list[Puzzle]:
    """`n` puzzles, drawn evenly from all the boards that can be solved and are not yet."""
    require_whole("n", n, 0)
    goal, rng = solved(size), np.random.default_rng(seed)
    puzzles: list[Puzzle] = []
    while len(puzzles) < n:
        board = tuple(rng.permutation(goal).tolist())
        if board != goal and is_solvable(board):
            puzzles.append(Puzzle(board))
    return puzzles


def scrambles(n: int, moves: int, *, seed: int, size: int = 3) -> list[list[Board]]:
    """`n` random walks of `moves` moves, each as its boards from the goal on.

    No move undoes the one before. A walk read backwards is a plan for its last board.
    """
    require_whole("n", n, 0)
    require_whole("moves", moves, 0, MAX_SCRAMBLE)
    puzzle, rng = Puzzle(solved(size)), np.random.default_rng([seed, moves])
    walks = [[puzzle.goal] for _ in range(n)]
    for walk in walks:
        for draw in rng.random(moves):
            onward = [board for board in _children(puzzle, walk[-1]) if board not in walk[-2:]]
            walk.append(onward[int(draw * len(onward))])
    return walks


def _children(puzzle: Puzzle, board: Board) -> list[Board]:
    return [puzzle.result(board, action) for action in puzzle.actions(board)]


# A pattern is (a, b, names), where names[s][t] is the feature for tile s on square a and tile t on
# square b. In the pattern of a single square, a and b are the same.
Pattern = tuple[int, int, list[list[str]]]


@cache
def feature_names(size: int, pairs: bool) -> list[Pattern]:
    """The pattern of each square and, with `pairs`, of each two adjacent squares."""
    squares = [f"{column}{row + 1}" for row in range(size) for column in "abcde"[:size]]
    tiles = [str(tile or "_") for tile in range(size * size)]
    patterns = []
    for a, beside in enumerate(neighbours(size)):
        patterns.append((a, a, [[f"{s} on {squares[a]}"] * len(tiles) for s in tiles]))
        for b in (b for b in beside.values() if pairs and b > a):
            place = f"{squares[a]} {squares[b]}"
            patterns.append((a, b, [[f"{s} {t} on {place}" for t in tiles] for s in tiles]))
    return patterns


@cache
def _move(size: int, pairs: bool, gap: int, action: str) -> tuple[int, list[Pattern]]:
    """The square that the tile leaves, and the patterns that change."""
    square = neighbours(size)[gap][action]
    return square, [p for p in feature_names(size, pairs) if {gap, square} & {p[0], p[1]}]
