"""Sliding puzzles, against networkx and exhaustive search."""

from collections import Counter
from itertools import pairwise, permutations

import networkx as nx
import pytest

from l2s_lab import LOLS, SEARN, DAgger, LaSO
from l2s_lab.learning.scorers import difference
from l2s_lab.search import check_example, expand, root, siblings, state_graph
from l2s_lab.tasks.boards import is_solvable
from l2s_lab.tasks.puzzle import (
    Plan,
    Puzzle,
    Shortest,
    distances,
    examples,
    manhattan,
    random_puzzles,
    scrambles,
)


def test_an_action_names_the_way_that_a_tile_slides():
    puzzle = Puzzle("123/4_5/786")
    after = {a: puzzle.describe(puzzle.result(puzzle.initial, a)) for a in ["up", "left"]}
    assert after == {"up": "123/485/7_6", "left": "123/45_/786"}
    assert puzzle.actions(puzzle.goal) == ["down", "right"]


def test_the_distances_match_the_published_counts():
    counts = Counter(distances(3).values())
    assert (counts.total(), max(counts), counts[31], counts[24]) == (181_440, 31, 2, 24_047)
    assert distances(3)[Puzzle("867/254/3_1").initial] == 31
    assert Puzzle("867/254/3_1").count_states() == 181_440


def test_a_board_is_solvable_if_moves_reach_it():
    assert {b for b in permutations(range(4)) if is_solvable(b)} == set(distances(2))
    for board in list(permutations(range(9)))[::101]:
        assert is_solvable(board) == (board in distances(3))
    for size in (4, 5):
        for board in scrambles(1, 200, seed=0, size=size)[0]:
            assert is_solvable(board)
            assert not is_solvable(tuple({1: 2, 2: 1}.get(tile, tile) for tile in board))


def test_manhattan_distance_never_overestimates():
    assert manhattan(Puzzle("867/254/3_1").initial) == 3 + 2 + 4 + 2 + 0 + 2 + 4 + 4
    assert all(manhattan(b) <= d for b, d in list(distances(3).items())[::7])


@pytest.mark.parametrize(
    "tiles",
    ["123/4_6/758", "123406758", "1 2 3\n4 0 6\n7 5 8", "[[1,2,3],[4,0,6],[7,5,8]]"]
    + [[1, 2, 3, 4, 0, 6, 7, 5, 8]],
)
def test_a_board_can_be_written_in_many_ways(tiles):
    assert Puzzle(tiles).initial == (1, 2, 3, 4, 0, 6, 7, 5, 8)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_a_name_reads_back(size):
    for puzzle in random_puzzles(20, seed=0, size=size):
        assert Puzzle(puzzle.name).initial == puzzle.initial != puzzle.goal


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Puzzle("213/456/78_"), "No moves can solve"),
        (lambda: Puzzle([*range(1, 14), 15, 14, 0]), "No moves can solve"),
        (lambda: Puzzle(""), "4, 9, 16 or 25 squares"),
        (lambda: Puzzle("1 2 3 4 5 6 7 8"), "got 8"),
        (lambda: Puzzle("123/456/78"), "got 8"),
        (lambda: Puzzle("1 2 3 4 5 6 7 7 _"), "Missing: 8"),
        (lambda: Puzzle("123/456/789"), "Missing: the gap"),
        (lambda: Puzzle("1 2 x _"), "'x' is not a tile"),
        (lambda: Puzzle([1, 2, 3.5, 0]), "'3.5' is not a tile"),
        (lambda: examples(1, seed=0, size=4), "too many boards"),
        (lambda: examples(-1, seed=0), "n must be"),
        (lambda: random_puzzles(1, seed=0, size=60), "from 2 to 5"),
        (lambda: scrambles(1, 10**9, seed=0), "moves must be .* from 0 to 2,000"),
        (lambda: Plan(None), "got none"),
        (lambda: Plan(scrambles(1, 5, seed=0)[0]), "must end at the goal"),
        (lambda: Plan(scrambles(1, 6, seed=0)[0][::-2]), "one move from"),
    ],
)
def test_bad_input_gets_a_plain_message(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("pairs", [False, True])
def test_a_step_has_the_features_that_it_changes(size, pairs):
    for board in scrambles(1, 60, seed=1, size=size)[0]:
        puzzle = Puzzle(board, pairs=pairs)
        before = puzzle.board_features(board)
        assert len(before) == size**2 + pairs * 2 * size * (size - 1)
        for action in puzzle.actions(board):
            after = puzzle.board_features(puzzle.result(board, action))
            assert puzzle.features(board, action) == difference(after, before)


def test_the_teacher_agrees_with_exhaustive_search():
    for example in examples(30, seed=0, size=2):
        assert check_example(example)
    assert len(state_graph(Puzzle("_3/21"))) == 12


def test_the_siblings_are_the_boards_on_shortest_ways():
    near = [board for board, distance in distances(3).items() if distance <= 14]
    puzzle, graph = Puzzle(near[0]), nx.Graph()
    graph.add_edges_from((b, puzzle.result(b, a)) for b in near for a in puzzle.actions(b))
    widest = 0
    for board in near[-400::10]:
        example = Shortest(Puzzle(board))
        ways = list(nx.all_shortest_paths(graph, board, puzzle.goal))
        node = root(example.problem)
        for depth in range(1, example.moves + 1):
            node = expand(example.problem, node)[0]
            found = {sibling.state for sibling in siblings(example, node)}
            assert found == {way[depth] for way in ways}
            widest = max(widest, len(found))
    assert widest > 1


def test_a_plan_loses_its_detours():
    out = scrambles(1, 8, seed=0, size=4)[0]
    plan = Plan([*out[5:], *out[-2::-1]])  # three moves out, and all the way back
    assert plan.boards == out[5::-1]
    for board, after in pairwise(plan.boards):
        (action,) = plan.reference(board)
        assert plan.problem.result(board, action) == after
    assert plan.is_good(out[0]) and not plan.is_good(out[6])
    with pytest.raises(ValueError, match="never visits"):
        plan.reference(out[6])
    for walk in (scrambles(1, moves, seed=0, size=2)[0] for moves in range(30)):
        boards = Plan(walk[::-1]).boards
        assert len(set(boards)) == len(boards) and (boards[0], boards[-1]) == (walk[-1], walk[0])


def test_a_scramble_never_undoes_a_move():
    walks = scrambles(20, 30, seed=0, size=4)
    assert walks[:5] == scrambles(5, 30, seed=0, size=4) != scrambles(5, 30, seed=1, size=4)
    assert all(len(walk) == 31 and all(a != b for a, b in zip(walk, walk[2:])) for walk in walks)


@pytest.mark.parametrize("learner", [LaSO, SEARN, DAgger, LOLS])
def test_every_learner_works_with_its_defaults(learner):
    train = examples(30, seed=0, size=2)
    puzzles = [example.problem for example in train]
    assert learner().fit(train).predict(puzzles, max_steps=12) == [(1, 2, 3, 0)] * 30
    assert learner(epochs=2).fit(examples(3, seed=0)).epochs_ == 2
