"""Sliding puzzles in the stepper: plans that play side by side, on a board of your choice."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from l2s_lab.tasks.boards import Board, as_svg, as_text, manhattan, neighbours
from l2s_lab.tasks.puzzle import Puzzle, random_puzzles
from l2s_lab.views.controls import Explorer, typed
from l2s_lab.views.panels import Drawing, Frame
from l2s_lab.views.stepper import Stepper

MAX_MOVES, WIDTH = 300, 250


def play(puzzle: Puzzle, plans: Mapping[str, Sequence[Board] | None]) -> Stepper:
    """Play each named plan, a move to a frame. A plan is a list of boards, or None if it failed."""
    longest = max((len(plan) - 1 for plan in plans.values() if plan), default=0)
    if not plans or longest > MAX_MOVES:
        raise ValueError(f"Give at least one plan, and none of more than {MAX_MOVES} moves.")
    cell = 168 // puzzle.size

    def panel(name: str, plan: Sequence[Board] | None, move: int) -> Drawing:
        board, note = puzzle.initial, "No plan was found."
        if plan:
            move, last = min(move, len(plan) - 1), len(plan) - 1
            board, note = plan[move], f"{_moves(last)} to go."
            if move:
                note = f"Move {move} of {last}: {_slide(puzzle, plan[move - 1], board)}."
            note += f" Manhattan distance {manhattan(board)}."
            if puzzle.is_goal(board):
                note = f"Solved in {_moves(move)}."
        body = as_svg(board, cell)
        return Drawing(name, WIDTH, cell * puzzle.size + 6, body, as_text(board), note)

    frames = []
    for move in range(longest + 1):
        caption = f"After {_moves(move)}." if move else "The start."
        caption += " Dark tiles are on their home squares."
        frames.append(Frame(caption, [panel(*item, move) for item in plans.items()], kind="move"))
    return Stepper(frames, seconds=0.25)


def board_explorer(draw: Callable[[Puzzle], Stepper], puzzle: Puzzle) -> Explorer:
    """`draw(puzzle)`, with a box to type another board in, and a button that scrambles it."""
    box, seeds = typed("Board", puzzle.name, 130 + 20 * puzzle.size**2), count(1_000)
    explorer = Explorer(lambda board: draw(Puzzle(board)), board=box)

    def scramble() -> None:
        box.value = random_puzzles(1, seed=next(seeds), size=puzzle.size)[0].name

    explorer.add_button("Scramble", scramble)
    return explorer


def _moves(n: int) -> str:
    return f"{n} move{'s' * (n != 1)}"


def _slide(puzzle: Puzzle, before: Board, after: Board) -> str:
    for action, square in neighbours(puzzle.size)[before.index(0)].items():
        if puzzle.result(before, action) == after:
            return f"{before[square]} {action}"
    raise ValueError("Each board of a plan must be one move from the board before.")
