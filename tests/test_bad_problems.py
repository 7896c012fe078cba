"""A user's mistakes and awkward spaces: each is handled, or refused with the method and state."""

import math
import tracemalloc
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, SGDRegressor
from test_cycles import Walk, Walked

from l2s_lab import LOLS, SEARN, DAgger, LaSO
from l2s_lab.learning import LinearScorer, deviations, reference_policy
from l2s_lab.learning.scorers import ExactScorer
from l2s_lab.search import (
    Example,
    NoGoal,
    Problem,
    Step,
    TooLarge,
    beam,
    check_example,
    decode,
    search,
    state_graph,
)
from l2s_lab.search.problem import limited_steps
from l2s_lab.views import explain

IMITATORS = [SEARN, DAgger, LOLS]
LEARNERS = [LaSO, *IMITATORS]


class Bits(Problem):
    initial = ()

    def __init__(self, x):
        self.x = x

    def actions(self, state):
        return (0, 1)

    def result(self, state, action):
        return (*state, action)

    def is_goal(self, state):
        return len(state) == len(self.x)

    def state_features(self, state):
        return {f"x is {self.x[len(state)]}": 1}


class Copied(Example):
    def __init__(self, problem):
        self.problem, self.gold = problem, list(problem.x)

    def loss(self, state):
        return sum(a != b for a, b in zip(state, self.gold))


def copies(problem=None, example=None, inputs=((0, 1, 1), (1, 0, 1), (1, 1, 0))):
    """Examples whose problem and example have these methods in place of the usual ones."""
    kind, gold = type("Mine", (Bits,), problem or {}), type("Gold", (Copied,), example or {})
    return [gold(kind(x)) for x in inputs]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "form",
    [
        lambda bit: np.eye(2)[bit],
        lambda bit: {"v": np.eye(2, dtype=np.uint8)[bit]},
        lambda bit: [float(bit), 1.0 - bit],
        lambda bit: (float(bit), 1.0 - bit),
        lambda bit: {"side": ["left", "right"][bit]},
        lambda bit: {("side", 1): ["left", "right"][bit]},
        lambda bit: {"on": np.bool_(bit), "off": np.bool_(not bit)},
        lambda bit: {"on": np.uint8(200 * bit), "off": np.uint8(200 - 200 * bit)},
        lambda bit: [f"bit {bit}"],
    ],
)
def test_features_may_take_any_of_the_taggers_forms(learner, form):
    train = copies({"state_features": lambda self, state: form(self.x[len(state)])})
    assert learner().fit(train).score(train) == 0


def test_small_integers_do_not_wrap_around():
    (example,) = copies({"features": lambda self, s, a: {a: np.uint8(200)}}, inputs=[(1, 1)])
    assert decode(example.problem, LinearScorer(), beam(1)).phi() == {0: 400}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("method", ["features", "state_features"])
@pytest.mark.parametrize("value", [math.nan, math.inf, np.array([1, np.nan]), object()])
def test_a_feature_that_is_no_number_is_refused_where_it_arises(learner, method, value):
    def features(self, state, *action):
        return {("ok", *action): 1} | ({"bad": value} if len(state) == 1 else {})

    with pytest.raises((ValueError, TypeError), match=rf"Mine.{method}, at \(\(\d,\)\).*'bad"):
        learner().fit(copies({method: features}))


@pytest.mark.parametrize("learner", LEARNERS)
def test_features_set_on_the_object_train_as_the_method_does(learner):
    def features(problem, state, action):
        return {"copies": int(action == problem.x[len(state)])}

    by_object = copies()
    for example in by_object:
        example.problem.features = partial(features, example.problem)
    by_class = learner().fit(copies({"features": features})).scorer_.weights
    assert learner().fit(by_object).scorer_.weights == by_class and by_class["copies"] > 0


@pytest.mark.parametrize("name", ["state_feature", "get_features", "stateFeatures"])
def test_a_misspelt_feature_method_is_named(name):
    neither = {"state_features": Problem.state_features}
    assert DAgger().fit(copies(neither)).scorer_.weights
    with pytest.raises(TypeError, match=f"Mine has {name}, but"):
        DAgger().fit(copies(neither | {name: Bits.state_features}))


@pytest.mark.parametrize("given", [[3, 5], (3, 5), [0, 0], {"place": [3, 5]}])
def test_whole_numbers_that_may_be_a_vector_or_names_are_refused(given):
    with pytest.raises(ValueError, match=r"Mine.state_features.*array if it is a vector"):
        DAgger().fit(copies({"state_features": lambda self, state: given}))


@pytest.mark.parametrize(
    ("given", "read"), [({3, 5}, {3: 1, 5: 1}), (np.array([3, 5]), {"[0]": 3, "[1]": 5})]
)
def test_a_set_of_whole_numbers_is_names_and_an_array_is_a_vector(given, read):
    problem = copies({"state_features": lambda self, state: given})[0].problem
    assert problem.features((), 0) == {(name, 0): value for name, value in read.items()}


@pytest.mark.parametrize("learner", IMITATORS)
@pytest.mark.parametrize("answer", [1, "1", [], [7], None])
def test_a_malformed_reference_is_refused(learner, answer):
    with pytest.raises(ValueError, match=r"Gold.reference, at \(\(.*legal actions.*\[0, 1\]"):
        learner().fit(copies(example={"reference": lambda self, state: answer}))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("wrong", [np.True_, math.inf, np.float32(2)])
def test_a_loss_may_be_infinite_or_a_numpy_number(learner, wrong):
    train = copies(example={"loss": lambda self, state: wrong if [*state] != self.gold else 0})
    model = learner().fit(train)
    assert model.score(train) == 0 and all(map(math.isfinite, model.top_features().values()))


@pytest.mark.parametrize("loss", [math.nan, None, "1"])
def test_a_loss_that_is_no_number_is_refused(loss):
    with pytest.raises(ValueError, match="Gold.loss, at"):
        LOLS(roll_out="learned").fit(copies(example={"loss": lambda self, state: loss}))


@pytest.mark.parametrize("learner", [*LEARNERS, lambda: LOLS(max_actions=2)])
def test_actions_may_be_an_array(learner):
    train = copies({"actions": lambda self, state: np.arange(3)})
    assert learner().fit(train).score(train) == 0


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_corrected_gold_is_learned(learner):
    (example,) = copies(inputs=[(0, 0)])
    before = set(vars(example))
    assert example.reference(()) == [0]
    assert learner().fit([example]).predict([example.problem]) == [(0, 0)]
    assert example.reference(()) == [0]
    example.gold[:] = 1, 1
    assert example.reference(()) == [1]
    assert learner().fit([example]).predict([example.problem]) == [(1, 1)]
    assert set(vars(example)) == before


def test_an_example_may_be_a_frozen_dataclass():
    @dataclass(frozen=True)
    class Frozen(Example):
        problem: Problem

        def loss(self, state):
            return state != self.problem.x

    assert LaSO().fit([Frozen(Bits((1, 0)))]).predict([Bits((0, 1))]) == [(0, 1)]


def test_problems_with_no_name_get_their_own_draws():
    model = SEARN(epochs=2).fit(copies())
    model.classifiers_ = [lambda problem, state: 0, lambda problem, state: 1]
    problems = [Bits([i]) for i in range(300)]
    outputs = model.predict(problems)
    assert outputs.count((1,)) == pytest.approx(200, abs=25) and model.predict(problems) == outputs
    problems[0].name = 7
    assert model.predict(problems[:1])[0] in outputs


class Queens(Problem):
    initial = ()

    def actions(self, state):
        taken = [(c, c + len(state) - r, c - len(state) + r) for r, c in enumerate(state)]
        return [c for c in range(4) if not any(c in attacked for attacked in taken)]

    def result(self, state, action):
        return (*state, action)

    def is_goal(self, state):
        return len(state) == 4


class Placed(Example):
    def loss(self, state):
        return 0


@pytest.mark.parametrize("learner", LEARNERS)
def test_dead_ends_are_learned_around(learner):
    assert learner().fit([Placed(Queens())]).predict([Queens()])[0] in [(1, 3, 0, 2), (2, 0, 3, 1)]
    assert not issubclass(NoGoal, TooLarge)


def test_a_dead_end_is_worse_than_any_goal():
    example = Placed(Queens())
    first = next(deviations(example, reference_policy(example), reference_policy(example)))
    assert first.regrets == (1, 0, 0, 1)


def test_a_state_is_expanded_again_if_its_child_was_pruned():
    graph = {"S": "BA", "B": "XY", "X": "A", "Y": "A", "A": "G", "G": ""}
    goal = decode(Walk(graph, "S", {"G": 0}), LinearScorer(), beam(2), level=True)
    assert goal.state == "G"
    assert LaSO(2).fit([Walked(Walk(graph, "S", {"G": 0}))]).epochs_ == 10


@given(st.randoms(), st.integers(1, 3), st.booleans())
def test_a_space_with_no_cycle_and_no_dead_end_is_always_solved(rng, width, level):
    graph = {i: rng.sample(range(i + 1, 9), rng.randint(1, min(3, 8 - i))) for i in range(8)}
    scorer = LinearScorer({edge: rng.randint(-2, 2) for edge in product(range(9), repeat=2)})
    assert decode(Walk(graph, 0, {8: 0}), scorer, beam(width), level=level).state == 8


@pytest.mark.parametrize("settings", [{}, {"max_actions": 2}, {"horizon": 1}])
def test_with_only_a_loss_the_error_gives_the_line_that_works(settings, monkeypatch):
    actions = {"actions": lambda self, state: (0, 1, 2)}
    train = copies(actions, inputs=[(0, 1, 2) * 4, (2, 2, 1, 0) * 3])
    if not settings:
        with pytest.raises(TooLarge, match=r'LOLS\(roll_out="learned"\)'):
            DAgger().fit(train)
    monkeypatch.setattr("l2s_lab.search.exhaustive.Solution", None)
    assert LOLS(roll_out="learned", **settings).fit(train).score(train) == 0


@pytest.mark.parametrize("learner", LEARNERS)
def test_features_that_ignore_the_action_are_named(learner):
    with pytest.warns(UserWarning, match="learned nothing.*must depend on the action"):
        learner(epochs=2).fit(copies({"features": lambda self, state, action: {len(state): 1}}))


def test_costs_that_always_tie_are_named():
    with pytest.warns(UserWarning, match="learned nothing.*all actions cost the same"):
        LOLS(roll_out="learned").fit(copies(example={"loss": lambda self, state: 1}))


class Anonymous:
    def __init__(self, length):
        self.length = length

    def __len__(self):
        return self.length


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"initial": [], "result": lambda self, state, a: [*state, a]}, "must be hashable"),
        ({"result": lambda self, state, a: Anonymous(len(state) + 1)}, "has no __eq__"),
        ({"result": lambda self, state, a: (*state, np.random.rand())}, "two answers"),
    ],
)
def test_a_result_that_cannot_be_searched_is_named(methods, message):
    train = copies(methods)
    finding = check_example(train[0])
    assert not finding and message in finding.message
    with pytest.raises(ValueError, match=message):
        LOLS().fit(train)


def test_a_scikit_learn_classifier_is_told_to_be_a_regressor():
    with pytest.raises(ValueError, match="regressor, such as"):
        SEARN(classifier=LogisticRegression()).fit(copies())


@pytest.mark.parametrize(
    "h", [lambda state, **options: 0, dict.fromkeys([(), (0,), (1,)], 0).__getitem__]
)
def test_any_function_of_a_state_is_a_heuristic(h):
    train = copies(inputs=[(1,)])
    assert LaSO(h=h).fit(train).score(train) == 0


def test_the_state_graph_keeps_parallel_actions():
    (example,) = copies({"result": lambda self, state, action: (0,)}, inputs=[(1,)])
    assert state_graph(example.problem).edges[(), (0,)]["actions"] == [0, 1]


def test_exact_scores_stay_exact_with_many_actions():
    (example,) = copies({"actions": lambda self, state: range(9)}, inputs=[(1, 1, 1)])
    goal = decode(example.problem, ExactScorer({("x is 1", 8): 0.1}), beam(2))
    assert goal.g * 10 == 3


def test_a_node_holds_no_more_at_a_great_depth():
    steps = list(search(Bits([0] * 2_000), LinearScorer(), beam(3), level=True))
    assert max(len(node.rank) for step in steps for node in step.after) <= 2


@pytest.mark.slow
def test_the_roll_outs_of_a_long_example_take_little_memory():
    methods = {"reference": lambda self, state: [self.gold[len(state)]]}
    train = copies({"actions": lambda self, s: range(5)}, methods, [(0, 1, 2, 3, 4) * 30])
    tracemalloc.start()
    LOLS(epochs=1).fit(train)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6  # Keeping every state's roll-outs would take 40 MB.


@given(st.randoms(), st.sampled_from([3, 300]))
def test_the_array_scores_as_a_dict_of_weights_would(rng, most_columns):
    """The actions turn up a few at a time, among features that are pairs and others."""
    scorer, exact, names = LinearScorer(), ExactScorer(), ["a", "b", ("c", 1), 4]
    for _ in range(12):
        legal = rng.sample(range(6), rng.randint(1, 3))
        rows = [{name: rng.randint(-2, 2) for name in rng.sample(names, 2)} for _ in range(2)]
        methods = {"actions": lambda *_, a=legal: a, "state_features": lambda _, i, r=rows: r[i]}
        problem = copies(methods)[0].problem
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("l2s_lab.learning.weights.MAX_COLUMNS", most_columns)
            found = scorer.score_actions(problem, [0, 1])
        assert [list(row) for row in found] == exact.score_actions(problem, [0, 1])
        for delta in Step(problem, 0, legal[0]), {rng.choice(names): 1, ("a", rng.randrange(6)): 2}:
            for one in scorer, exact:
                one.add(delta)
                one.tick()
    mean, exact_mean = scorer.averaged(), exact.averaged()
    assert {f: mean.weight(f) for f in exact.weights} == pytest.approx(exact_mean.weights)


@pytest.mark.parametrize(
    ("problem", "example", "message"),
    [
        ({"actions": lambda self, state: {0, 1}}, {}, "Mine.actions.*a list or a tuple"),
        ({"actions": lambda self, state: [[0], [1]]}, {}, "Mine.actions.*hashable"),
        ({"result": lambda self, state, action: None}, {}, "Mine.result.*returns None"),
        ({}, {"is_good": lambda self, state: [*state] == self.gold}, "Gold.is_good.*says False"),
    ],
)
def test_a_newcomers_slip_is_named(problem, example, message):
    with pytest.raises((TypeError, ValueError), match=message):
        LaSO().fit(copies(problem, example))


def test_a_dev_problem_with_no_goal_does_not_hide_the_best_epoch():
    (example,), (opposite,) = copies(inputs=[(1,)]), copies(inputs=[(1,)])
    opposite.gold = [0]
    stuck = copies({"actions": lambda self, state: ()})[0]
    model = LaSO(epochs=3, average=False, scorer=LinearScorer({("x is 1", 0): 3}))
    assert model.fit([example], dev=[opposite, stuck]).epochs_ == 1
    assert model.dev_losses_ == [math.inf] * 3


def test_a_policy_that_goes_round_can_be_explained():
    model, ring = DAgger().fit(copies()), Walk({0: [1], 1: [0]}, 0, {})
    assert [decision.taken for decision in model.decisions(ring)] == [1, 0]
    assert "reaches no goal" in explain(model, ring).frames[-1].caption


def test_a_trained_regressor_is_never_discarded_in_silence():
    trained = DAgger(classifier=SGDRegressor(), epochs=1).fit(copies()).classifiers_[-1]
    with pytest.raises(ValueError, match="cannot continue"):
        SEARN(classifier=trained).fit(copies())


def test_losses_that_differ_only_by_rounding_tie():
    example = copies(example={"loss": lambda self, state: 0.3 if state[0] else 0.1 + 0.2})[0]
    policy = reference_policy(example)
    assert next(deviations(example, policy, policy)).regrets == (0, 0)


def test_laso_trains_on_the_longest_input_that_it_can_search(monkeypatch):
    monkeypatch.setitem(LaSO.steps.__globals__, "MAX_STEPS", 8)
    monkeypatch.setattr(limited_steps, "__defaults__", (8,))
    examples = copies({"state_features": lambda self, state: {len(state): 1}}, inputs=[(1,) * 8])
    assert LaSO(epochs=1).fit(examples).updates_ == [8]
