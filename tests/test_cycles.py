"""Spaces with cycles, against networkx's shortest paths."""

from functools import partial

import networkx as nx
import pytest
from conftest import code_blocks
from hypothesis import assume, given
from hypothesis import strategies as st

from l2s_lab import LOLS, SEARN, DAgger, LaSO
from l2s_lab.learning import LinearScorer, deviations, reference_policy, run
from l2s_lab.learning.roll_outs import roll_outs
from l2s_lab.search import (
    Example,
    NoGoal,
    Problem,
    beam,
    check_example,
    decode,
    search,
)


class Walk(Problem):
    """An action names the next state."""

    def __init__(self, graph, start, goals):
        self.graph, self.initial, self.goals = graph, start, goals

    def actions(self, state):
        return list(self.graph[state])

    def result(self, state, action):
        return action

    def is_goal(self, state):
        return state in self.goals


class Walked(Example):
    def loss(self, state):
        return self.problem.goals[state]


def line():
    return Walked(Walk(nx.path_graph(3), 0, {2: 0}))


def maze():
    grid = nx.grid_2d_graph(4, 4)
    grid.remove_nodes_from([(1, 1), (2, 1), (1, 3)])
    return Walked(Walk(grid, (0, 0), {(3, 3): 0}))


@st.composite
def cyclic(draw):
    """A ring with chords and two goals, and the graph of the moves that can be made."""
    n = draw(st.integers(5, 9))
    graph = nx.cycle_graph(n).to_directed()
    graph.add_edges_from(draw(st.lists(st.tuples(*[st.integers(0, n - 1)] * 2), max_size=5)))
    goals = draw(st.dictionaries(st.integers(2, n - 1), st.integers(0, 1), min_size=1, max_size=2))
    moves = nx.DiGraph((a, b) for a, b in graph.edges if a not in goals)
    assume(all(goal in moves and nx.has_path(moves, 0, goal) for goal in goals))
    return Walked(Walk(graph, 0, goals)), moves


@given(cyclic())
def test_y_good_is_on_a_shortest_way_to_a_best_goal(case):
    example, moves = case
    goals = example.problem.goals
    ways = [way for goal in goals for way in nx.all_shortest_paths(moves, 0, goal)]
    best = min((goals[way[-1]], len(way)) for way in ways)
    ways = [way for way in ways if (goals[way[-1]], len(way)) == best]
    good = {state for state in nx.descendants(moves, 0) | {0} if example.is_good(state)}
    assert good == {state for way in ways for state in way}
    assert run(example.problem, reference_policy(example)) in ways
    assert check_example(example)


@given(cyclic(), st.randoms(), st.sampled_from([1, 2, None]), st.booleans())
def test_a_state_is_expanded_again_only_with_a_better_score(case, rng, width, level):
    example, moves = case
    scorer, best = LinearScorer({edge: rng.randint(-3, 3) for edge in moves.edges}), {}
    try:
        for step in search(example.problem, scorer, beam(width), level=level):
            for node in step.popped:
                assert width or node.g > best.get(node.state, -1000)
                assert len({n.state for n in node.path()}) == node.depth + 1
                best[node.state] = node.g
    except NoGoal as error:
        assert width and "ran empty" in str(error)


@given(cyclic(), st.randoms())
def test_uniform_cost_search_finds_the_cheapest_way(case, rng):
    example, moves = case
    nx.set_edge_attributes(moves, {edge: rng.randint(1, 9) for edge in moves.edges}, "weight")
    scorer = LinearScorer({(a, b): -cost for a, b, cost in moves.edges(data="weight")})
    costs = nx.single_source_dijkstra_path_length(moves, 0)
    cheapest = min(costs[goal] for goal in example.problem.goals)
    assert decode(example.problem, scorer, beam()).g == -cheapest


def test_the_reference_does_not_step_back():
    assert line().reference(1) == [2]


@pytest.mark.parametrize("learner", [DAgger(), SEARN(), LOLS(), DAgger(roll_out="reference")])
@pytest.mark.parametrize(("make", "steps"), [(line, 2), (maze, 6)])
def test_every_policy_learns_a_shortest_way(learner, make, steps):
    problem = make().problem
    assert len(run(problem, learner.fit([make()]).policy(problem))) == steps + 1


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("settings", [{}, {"search": "best-first"}, {"update": "max-violation"}])
def test_laso_learns_a_shortest_way_even_where_every_state_is_on_one(width, settings):
    grid = nx.Graph(sorted(nx.grid_2d_graph(4, 4).edges))
    example = Walked(Walk(grid, (0, 0), {(3, 3): 0}))
    learner = LaSO(width, epochs=20, average=False, **settings).fit([example])
    level = learner.search == "level"
    assert decode(example.problem, learner.scorer_, beam(width), level=level).depth == 6


def test_a_roll_out_that_goes_round_is_the_worst():
    example = line()
    _, middle = deviations(example, reference_policy(example), lambda problem, state: 1 - state)
    assert middle.paths == ((0, 1), (2,)) and middle.regrets == (1, 0)


@pytest.mark.parametrize("learner", [LaSO(), DAgger()])
def test_a_budget_reports_one_failure_and_answers_the_rest(learner):
    example, far = line(), Walk(nx.path_graph(50), 0, {49: 0})
    learner.fit([example])
    with pytest.warns(UserWarning, match="1 of 3 problems .* problem 1"):
        assert learner.predict([example.problem, far, example.problem], max_steps=2) == [2, None, 2]
    with pytest.warns(UserWarning):
        assert learner.mean_loss([example, Walked(far)], max_steps=2) == float("inf")
    with pytest.raises(NoGoal, match="Problem 1: .* max_steps"):
        learner.predict([example.problem, Walk(nx.path_graph(2), 0, {})])


def test_the_released_guides_example_learns_shortest_walks():
    names = {}
    exec(
        "".join(b for b in code_blocks("../tests/stored/5cd45d9/walk.md") if "torch" not in b),
        names,
    )
    policy = names["model"].classifiers_[-1]
    assert len(run(names["Walk"]((3, 40), (25, 2), 50), policy)) == 1 + 22 + 38


@pytest.mark.parametrize("horizon", [0, 1])
def test_a_horizon_changes_no_cost_when_the_reference_finishes_the_roll_outs(horizon):
    example = maze()
    policy, cut = reference_policy(example), partial(roll_outs, horizon=horizon)
    whole = next(deviations(example, policy, policy, teacher=True))
    short = next(deviations(example, policy, policy, teacher=True, roll_outs=cut))
    assert short.losses == pytest.approx(whole.losses) and min(whole.losses) > 0
