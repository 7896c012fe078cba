"""Lesson 13's solvers, its views, and its results on other seeds."""

from functools import cache
from itertools import pairwise
from random import Random

import pytest

from l2s_lab import LaSO
from l2s_lab.exercises.checker import SOLVED, examine
from l2s_lab.learning import LinearScorer
from l2s_lab.lessons.lesson13 import exercises
from l2s_lab.lessons.lesson13.figures import draw_boards, race
from l2s_lab.lessons.lesson13.plans import play
from l2s_lab.lessons.lesson13.solvers import Batched, a_star, level_beam, manhattan_scorer, measure
from l2s_lab.search import beam, decode
from l2s_lab.tasks.puzzle import (
    Plan,
    Puzzle,
    Shortest,
    distances,
    examples,
    feature_names,
    manhattan,
    random_puzzles,
    scrambles,
)

pytestmark = pytest.mark.slow  # These go with their lesson, which is among the slow tests.


@pytest.mark.parametrize("size", [2, 3, 4])
def test_the_batched_scores_are_the_models_own(size):
    rng = Random(size)
    names = sorted({name for *_, table in feature_names(size, True) for r in table for name in r})
    model = LinearScorer({name: rng.randint(-9, 9) for name in names})
    boards = scrambles(1, 60, seed=0, size=size)[0]
    puzzle = Puzzle(boards[-1])
    own = [[model(puzzle.features(board, a)) for a in puzzle.actions(board)] for board in boards]
    assert Batched(model, size).score_actions(puzzle, boards) == own


def test_the_beam_stops_at_a_goal_that_is_not_in_front():
    board, goal_last = Puzzle("123/4_5/786").initial, LinearScorer({"_ on c3": -9})
    plan, expanded = level_beam(goal_last, 32)(board, max_moves=2)
    assert (len(plan), expanded) == (3, 1 + 4)
    assert level_beam(goal_last, 32)(board, max_moves=1).plan is None


def test_manhattan_distance_as_weights_ranks_as_h_does():
    for puzzle in random_puzzles(5, seed=0):
        goal = decode(puzzle, LinearScorer(), beam(16), h=lambda b: -manhattan(b), level=True)
        plan = level_beam(manhattan_scorer(), 16)(puzzle.initial).plan
        assert plan == [node.state for node in goal.path()]


@pytest.mark.parametrize("weight", [1, 2])
def test_a_star_keeps_its_guarantee(weight):
    for puzzle in random_puzzles(25, seed=0):
        plan = a_star(puzzle.initial, weight).plan
        assert (plan[0], plan[-1]) == (puzzle.initial, puzzle.goal)
        assert all(b in [puzzle.result(a, x) for x in puzzle.actions(a)] for a, b in pairwise(plan))
        assert len(plan) - 1 <= weight * distances(3)[puzzle.initial]


def test_a_counter_example_that_passes_really_steers_a_beam():
    answer, distance = exercises.board_score, distances(3)
    assert examine(exercises.far_from_true, answer).status == SOLVED

    def h(board):
        return answer(distance[board])

    for puzzle in [Puzzle("867/254/3_1"), *random_puzzles(10, seed=0)]:
        for width in (1, 4):
            goal = decode(puzzle, LinearScorer(), beam(width), h=h, level=True)
            assert goal.depth == distance[puzzle.initial]


def test_a_plan_plays_move_by_move():
    puzzle = Puzzle("123/4_5/786")
    frames = play(puzzle, {"<b>": a_star(puzzle.initial).plan, "lost": None}).frames
    assert [frame.panels[0].alt for frame in frames] == [
        "123/4_5/786",
        "123/45_/786",
        "123/456/78_",
    ]
    assert frames[1].panels[0].note == "Move 1 of 2: 5 left. Manhattan distance 1."
    assert [panel.note for panel in frames[2].panels] == [
        "Solved in 2 moves.",
        "No plan was found.",
    ]
    assert "<b>" not in frames[0].panels[0].html() + frames[0].svg()


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("213/456/78_", "No moves can solve"),
        ("123", "got 3"),
        ("<i>", "&lt;i&gt;"),
        ("1_/32", "boards of 3 by 3"),
        (random_puzzles(1, seed=0, size=4)[0].name, "out of memory"),
    ],
)
def test_a_bad_board_gets_a_message_and_scramble_recovers(typed, message):
    view = race({"A*": a_star, "beam": level_beam(manhattan_scorer(), 4)}, Puzzle("123/456/78_"))
    view.controls["board"].value = typed
    assert message in view.message.value and len(view.view.frames) == 1
    view.children[0].children[-1].click()
    assert not view.message.value
    assert view.view.frames[0].panels[0].alt == view.controls["board"].value != typed


def test_the_ring_is_drawn_whole():
    alt = draw_boards(Shortest(Puzzle("31/_2"))).alt
    assert alt == "A graph of 12 boards. These are y-good: 31/_2, _1/32, 1_/32, 12/3_."


@pytest.mark.slow
def test_laso_finds_nearly_shortest_plans_for_a_fifth_of_the_work_of_a_star():
    train = examples(1000, seed=10)
    scorer, seen = LaSO(4, epochs=2).fit(train).scorer_, {e.problem.initial for e in train}
    test = [puzzle for puzzle in random_puzzles(300, seed=11) if puzzle.initial not in seen]
    ours = measure(level_beam(scorer, 4), test)
    exact = measure(a_star, test)
    assert ours["solved, %"] >= 99 and ours["moves"] <= 1.1 * exact["moves"]
    assert ours["nodes expanded"] <= exact["nodes expanded"] / 5


@pytest.mark.slow
def test_expert_iteration_learns_the_15_puzzle_from_its_own_plans():
    expert = cache(lambda model: level_beam(model, 32, size=4))
    model = exercises.expert_iteration(
        LinearScorer(),
        [scrambles(120, moves, seed=10, size=4) for moves in (5, 10, 15, 20, 30, 40, 60, 80)],
        lambda model, board, max_moves: expert(model)(board, max_moves).plan,
        lambda model, plans: LaSO(4, epochs=2, scorer=model).fit(map(Plan, plans)).scorer_,
    )
    found = measure(expert(model), random_puzzles(50, seed=11, size=4))
    assert found["solved, %"] == 100 and found["moves"] < 80
