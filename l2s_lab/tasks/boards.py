"""The boards of a sliding puzzle: reading, moving, measuring and drawing them."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from math import isqrt
from typing import TypeAlias

from l2s_lab.search.arguments import require_whole

Board: TypeAlias = tuple[int, ...]  # the tiles, row by row, with 0 for the gap

SIZES = (2, 3, 4, 5)
SLIDES = {"up": (1, 0), "down": (-1, 0), "left": (0, 1), "right": (0, -1)}  # from gap to tile
HOME, AWAY, FRAME, INK = "#1b6ca8", "#f3e3c3", "#4a4f57", "#222222"


def solved(size: int) -> Board:
    """The goal: the tiles in order, and then the gap."""
    require_whole("size, the length of a side,", size, min(SIZES), max(SIZES))
    return (*range(1, size * size), 0)


def read_board(tiles: str | Iterable[int]) -> Board:
    """A board that can be solved, from numbers or from text such as "1 2 3 / 4 _ 6 / 7 5 8"."""
    words = _words(tiles) if isinstance(tiles, str) else list(map(str, tiles))
    for word in words:
        if not re.fullmatch(r"[0-9]{1,3}|_", word):
            raise ValueError(f"{word[:20]!r} is not a tile. Write numbers, and _ or 0 for the gap.")
    board, size = tuple(0 if word == "_" else int(word) for word in words), isqrt(len(words))
    if size not in SIZES or len(board) != size * size:
        raise ValueError(f"A board has 4, 9, 16 or 25 squares, gap included; got {len(board)}.")
    if missing := sorted(set(solved(size)) - set(board)):
        names = ", ".join(str(tile or "the gap (_)") for tile in missing)
        raise ValueError(f"Give the gap and each of 1 to {len(board) - 1} once. Missing: {names}.")
    if not is_solvable(board):
        raise ValueError(
            "No moves can solve this board, as is true of half of all boards. "
            "Swap any two numbered tiles, and it can be solved."
        )
    return board


def _words(text: str) -> list[str]:
    words = re.findall(r"[^\s,/|()\[\]]+", text)
    joined = "".join(words)  # on a small board, "123/4_6/758" needs no spaces
    return list(joined) if re.fullmatch(r"[0-9_]{1,10}", joined) else words


def is_solvable(board: Board) -> bool:
    """Can moves lead from this board to the goal?

    Each move flips both the parity of the permutation and that of the gap's distance from home.
    Both are even at the goal, so they must agree.
    """
    size, last = isqrt(len(board)), len(board)
    inversions = sum(a > b for a, b in combinations([tile or last for tile in board], 2))
    return inversions % 2 == _steps_between(board.index(0), last - 1, size) % 2


@cache
def neighbours(size: int) -> list[dict[str, int]]:
    """For each square of the gap: each way that a tile can slide, and the square it comes from."""
    return [
        {
            slide: (row + down) * size + column + across
            for slide, (down, across) in SLIDES.items()
            if 0 <= row + down < size and 0 <= column + across < size
        }
        for row in range(size)
        for column in range(size)
    ]


def swapped(board: Board, gap: int, square: int) -> Board:
    """The board after the tile on `square` slides into the gap."""
    tiles = list(board)
    tiles[gap], tiles[square] = tiles[square], 0
    return tuple(tiles)


def manhattan(board: Board) -> int:
    """The moves needed if tiles could slide through each other: never more than the true number."""
    return sum(map(list.__getitem__, steps_home(isqrt(len(board))), board))


@cache
def steps_home(size: int) -> list[list[int]]:
    """For each square, how far from home each tile is there. The gap counts 0."""
    squares = range(size * size)
    return [[tile and _steps_between(at, tile - 1, size) for tile in squares] for at in squares]


def _steps_between(a: int, b: int, size: int) -> int:
    return abs(a // size - b // size) + abs(a % size - b % size)


@cache
def distances(size: int) -> dict[Board, int]:
    """The fewest moves that solve each board, by breadth-first search from the goal."""
    boards = [solved(size)]
    if size > 3:
        raise ValueError(
            f"A {size} by {size} puzzle has too many boards to list their distances. "
            "Find a plan for each board, and learn from `Plan` examples."
        )
    found, beside = {boards[0]: 0}, neighbours(size)
    for board in boards:  # the list grows as it is read
        gap = board.index(0)
        for square in beside[gap].values():
            if (child := swapped(board, gap, square)) not in found:
                found[child] = found[board] + 1
                boards.append(child)
    return found


def as_text(board: Board) -> str:
    """The form that `read_board` reads: "123/4_6/758", and with spaces on a larger board."""
    size = isqrt(len(board))
    space = " " * (size > 3)
    rows = (board[i : i + size] for i in range(0, len(board), size))
    return f"{space}/{space}".join(space.join(str(tile or "_") for tile in row) for row in rows)


def as_svg(board: Board, cell: int = 36) -> str:
    """A picture with squares `cell` pixels wide. A tile at home is dark, and the others light."""
    size = isqrt(len(board))
    side = size * cell + 6
    parts = [f'<rect width="{side}" height="{side}" rx="6" fill="{FRAME}"/>']
    for square, tile in enumerate(board):
        x, y = 4 + square % size * cell, 4 + square // size * cell
        face, ink = (HOME, "#fff") if tile == square + 1 else (AWAY, INK)
        if tile:
            parts.append(
                f'<rect x="{x}" y="{y}" width="{cell - 2}" height="{cell - 2}" rx="4" '
                f'fill="{face}"/><text x="{x + cell // 2 - 1}" y="{y + round(0.64 * cell)}" '
                f'fill="{ink}">{tile}</text>'
            )
    return (
        f'<svg viewBox="0 0 {side} {side}" width="{side}" height="{side}" text-anchor="middle" '
        f'font-family="sans-serif" font-weight="bold" font-size="{cell // 2}">'
        f"{''.join(parts)}</svg>"
    )
