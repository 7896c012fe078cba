"""What a problem, a scorer or a classifier of one's own can rely on."""

import copy
import pickle
from collections import Counter
from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import SGDRegressor

from l2s_lab import LOLS, SEARN, DAgger, LaSO
from l2s_lab.learning import (
    Classifier,
    CostExample,
    CostPerceptron,
    LinearScorer,
    Network,
    Scorer,
    deviations,
    random_policy,
    reference_policy,
)
from l2s_lab.search import Example, Problem, TooLarge, beam, check_example, decode, search
from l2s_lab.tasks import AnyOrderLabelling, Labelled, Labelling, abc
from l2s_lab.tasks.labelling import gold_is_best

LETTERS = "abcdefgh"


class Cipher(Problem):
    """Each output letter is the input letter shifted by one."""

    initial = ()

    def __init__(self, word):
        self.name, self.calls = word, Counter()

    def actions(self, state):
        return LETTERS

    def result(self, state, action):
        return (*state, action)

    def is_goal(self, state):
        return len(state) == len(self.name)

    def state_features(self, state):
        self.calls[state] += 1
        return {self.name[len(state)]: 1, ("after", *state[-1:]): 0.3, "bias": 0.1}


class OneAtATime(Cipher):
    def features(self, state, action):
        return {(name, action): value for name, value in self.state_features(state).items()}


class Ciphered(Example):
    def __init__(self, problem):
        super().__init__(problem)
        self.gold = tuple(LETTERS[(LETTERS.index(c) + 1) % 8] for c in problem.name)

    def loss(self, state):
        return sum(a != b for a, b in zip(state, self.gold))

    def is_good(self, state):
        return state == self.gold[: len(state)]

    def reference(self, state):
        return [self.gold[len(state)]]


def examples(n, seed=0, kind=Cipher):
    rng = Random(seed)
    return [Ciphered(kind("".join(rng.choices(LETTERS, k=3)))) for _ in range(n)]


def weights(learner):
    kept = [learner.scorer_] if isinstance(learner, LaSO) else learner.classifiers_
    found = [getattr(model, "scorer", model).weights for model in kept]
    return [{name: round(w, 9) for name, w in ws.items() if round(w, 9)} for ws in found]


@pytest.mark.parametrize(
    "learner",
    [LaSO(3), LaSO(2, update="mean", margin=1), DAgger(classifier="regression"), SEARN(), LOLS()],
)
def test_state_features_learn_the_same_weights_as_features(learner):
    learner.set_params(epochs=2)
    paired = weights(learner.fit(examples(12)))
    assert paired[0] and paired == weights(learner.fit(examples(12, kind=OneAtATime)))


def test_decoding_computes_a_states_features_once_and_scores_a_beam_in_one_call():
    batches = []

    class Counting(LinearScorer):
        def score_actions(self, problem, states):
            batches.append(len(states))
            return super().score_actions(problem, states)

    problem = Cipher("abcdef")
    decode(problem, Counting(), beam(4), level=True)
    assert batches == [1, 4, 4, 4, 4, 4] and set(problem.calls.values()) == {1}


@given(st.randoms(), st.integers(1, 5), st.booleans(), st.booleans())
def test_building_only_the_best_children_changes_no_step(rng, width, level, any_order):
    problem = abc("ABC", any_order=any_order).problem
    scorer = LinearScorer({f"{x}{y}": rng.randint(-1, 1) for x, y in product("pqr", "ABC")})

    def trace(enqueue):
        steps = list(search(problem, scorer, enqueue, level=level))
        assert all(set(s.after) <= set(s.before + s.children) for s in steps)
        return [[(n.rank, n.g) for n in step.children + step.after] for step in steps]

    assert trace(beam(width)) == trace(lambda queue, children: beam(width)(queue, children))


@pytest.mark.parametrize(
    "change",
    [
        "w['a', 'c'] = 5",
        "w['a', 'b'] += 1",
        "del w['a', 'b']",
        "w.pop(('a', 'b'))",
        "w.popitem()",
        "w.clear()",
        "w.update({('bias', 'h'): 2})",
        "w.setdefault(('a', 'd'), 3)",
        "scorer.weights = {('a', 'e'): 1}",
        "scorer.add({('a', 'f'): 1})",
    ],
)
@pytest.mark.parametrize("twin", [copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))])
def test_scores_follow_every_change_of_the_weights(change, twin):
    scorer, problem = twin(LinearScorer({("a", "b"): 1})), Cipher("a")
    before = [list(scorer.score_actions(problem, [()])[0]) for _ in range(3)][-1]
    exec(change, {"w": scorer.weights, "scorer": scorer})
    after = list(scorer.score_actions(problem, [()])[0])
    assert before != after == [scorer(problem.features((), action)) for action in LETTERS]


def test_overridden_methods_are_not_bypassed():
    class Contrary(Scorer):
        def __call__(self, features):
            return -LinearScorer(self.weights)(features)

        def gradient(self, features):
            return {feature: -value for feature, value in features.items()}

    class LastScores(Classifier):
        fit = None

        def scores(self, problem, state):
            return list(range(8))

    class Recording(CostPerceptron):
        def update(self, options, costs):
            self.seen = options

    problem, recording = Cipher("a"), Recording()
    assert decode(problem, Contrary({("a", "c"): -1}), beam(1)).state == ("c",)
    assert LastScores().choose_all(problem, [()]) == [LastScores()(problem, ())] == ["h"]
    recording.learn(CostExample(problem, (), range(8)))
    assert list(recording.seen) == [problem.features((), action) for action in LETTERS]


def test_a_labelling_may_give_state_features_alone():
    class Own(Labelling):
        def state_features(self, state):
            return {"mine": 2}

    assert Own("p", "AB").features((None,), "B") == {("mine", "B"): 2}


@pytest.mark.parametrize("h", [lambda state: 9 * state.count("h"), lambda _, s: 9 * s.count("h")])
def test_laso_ranks_by_g_plus_h_in_training_and_prediction(h):
    agrees, misleads = Ciphered(Cipher("gg")), Ciphered(Cipher("a"))
    assert LaSO(epochs=1).fit([agrees]).updates_ != [0]
    learner = LaSO(h=h, epochs=1).fit([agrees])
    assert learner.updates_ == [0] and learner.predict([agrees.problem]) == [("h", "h")]
    learner = LaSO(h=h, average=False).fit([misleads])
    assert learner.updates_[:2] == [1, 1] and learner.mean_loss([misleads]) == 0


@pytest.mark.parametrize("kind", [SEARN, DAgger, LOLS])
@pytest.mark.parametrize(
    "classifier", [Network(), SGDRegressor(learning_rate="constant", eta0=0.1)]
)
def test_networks_and_online_regressors_serve_every_imitation_learner(kind, classifier):
    learner = kind(classifier=classifier, epochs=2).fit(examples(25))
    assert learner.mean_loss(examples(10, seed=1)) < 1  # guessing gets 2.6


def test_an_unusable_classifier_is_told_what_to_subclass():
    with pytest.raises(ValueError, match="Classifier or Scorer"):
        DAgger(classifier=object()).fit(examples(1))


def test_a_scorer_that_keeps_its_own_weights_is_warned_that_they_are_not_averaged():
    class Own(Scorer):
        __call__, gradient = lambda self, features: 0, lambda self, features: features

        def add(self, delta):
            self.last = delta

    with pytest.warns(UserWarning, match="not averaged"):
        LaSO(scorer=Own(), epochs=1).fit(examples(2))


def test_random_roll_outs_share_their_draws():
    example = abc("ABCABC")
    first = next(deviations(example, reference_policy(example), random_policy(0)))
    assert len({path[-1][1:] for path in first.paths}) == 1


@pytest.mark.parametrize("kind", [SEARN, LOLS, lambda **s: DAgger(roll_out="reference", **s)])
def test_sampled_actions_and_short_roll_outs_do_less_work_and_still_learn(kind):
    counts = Counter()

    class Counting(Ciphered):
        def loss(self, state):
            counts["goals"] += 1
            return super().loss(state)

        def estimate_loss(self, state):
            counts["estimates"] += 1
            return super().loss(state)

    train = [Counting(example.problem) for example in examples(30)]
    learner = kind(max_actions=3, horizon=1, epochs=2).fit(train)
    assert counts == {"estimates": 2 * 30 * 3, "goals": 2 * 30 * 3 * 2}
    assert learner.mean_loss(examples(10, seed=1)) < 1


def test_by_default_the_reference_finishes_a_short_roll_out():
    short, whole = (DAgger(roll_out="reference", horizon=n, epochs=1) for n in (0, None))
    assert weights(short.fit(examples(5))) == weights(whole.fit(examples(5)))


def test_mean_loss_is_the_mean_over_the_predictions():
    learner = LaSO().fit([abc("AB")])
    assert learner.mean_loss([abc("AB"), abc("CC"), abc("AC")]) == (0 + 2 + 1) / 3


@pytest.mark.parametrize(
    ("method", "wrong", "state", "message"),
    [
        ("is_good", lambda s: s[:1] in [(), ("b",)], ("b", "a"), "says True, but"),
        ("is_good", lambda s: len(s) < 2 and "b" in (*s, "b")[0], ("b", "c"), "says False, but"),
        ("reference", lambda s: ["bc"[len(s)] if "a" not in s else "h"], ("a",), "from 1 to 2"),
        ("reference", lambda s: ["z"], (), "not a legal action"),
        ("reference", lambda s: "b", (), "must return a list"),
    ],
)
def test_check_example_shows_the_first_wrong_state(method, wrong, state, message):
    example = Ciphered(Cipher("ab"))
    assert check_example(example)
    setattr(example, method, wrong)
    finding = check_example(example)
    assert not finding and finding.state == state and message in repr(finding)


def test_check_example_can_allow_one_way_of_several():
    example = abc("AB", any_order=True)
    example.is_good = lambda state: state in [(None, None), ("A", None), ("A", "B")]
    assert not check_example(example) and check_example(example, every_way=False)
    example.is_good = lambda state: state in [(None, None), ("A", None)]
    assert check_example(example, every_way=False).state == ("A", None)


@given(st.randoms(), st.sampled_from([Labelling, AnyOrderLabelling]))
def test_labelled_respects_any_loss(rng, order):
    table = {output: rng.randint(0, 3) for output in product("AB", repeat=3)}
    example = Labelled(order("pqr", "AB"), "ABA", lambda output, gold: table[output])
    for state in product([None, "A", "B"], repeat=3):
        if order is AnyOrderLabelling or state == tuple(sorted(state, key=lambda y: y is None)):
            fits = (o for o in table if all(y in (None, z) for y, z in zip(state, o)))
            assert example.is_good(state) == (min(map(table.get, fits)) == min(table.values()))
    assert check_example(example)


def test_labelled_respects_a_loss_for_each_slot_in_a_large_space():
    def only_c_matters(output, gold):
        return sum((a == "C") != (b == "C") for a, b in zip(output, gold))

    example = Labelled(Labelling(range(30), "ABC"), "BCA" * 10, only_c_matters)
    assert example.reference(example.problem.initial) == ["B", "A"]
    assert example.is_good(("A", "C", *[None] * 28)) and not example.is_good(("C", *[None] * 29))


def test_any_loss_can_be_marked_so_that_the_oracles_need_not_ask_it():
    @gold_is_best
    def never_asked(output, gold):
        raise AssertionError

    example = abc("ABC", loss=never_asked)
    assert example.reference(("C", None, None)) == ["B"]
    assert example.is_good(("A", None, None)) and not example.is_good(("C", None, None))


def test_a_subclass_with_its_own_loss_does_not_copy_the_gold():
    class Contrary(Labelled):
        def loss(self, state):
            return -super().loss(state)

    example = Contrary(Labelling("pq", "AB"), "AB")
    assert example.reference((None, None)) == ["B"] and example.is_good(("B", "A"))


def test_a_space_too_large_to_search_says_what_to_override():
    class OnlyLoss(Example):
        loss = len

    with pytest.raises(TooLarge, match="write `best_loss`"):
        OnlyLoss(Labelling(range(12), "ABC")).reference(None)
