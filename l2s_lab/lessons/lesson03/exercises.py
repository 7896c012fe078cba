"""Exercises for lesson 03: y-good nodes."""

from functools import partial
from itertools import combinations, product
from random import Random
from typing import Any

from l2s_lab.exercises.exercise import Answer, Exercise, Run
from l2s_lab.exercises.values import plain
from l2s_lab.learning import LinearScorer, Update, best_update, laso, mean_update
from l2s_lab.learning.scorers import ExactScorer
from l2s_lab.lessons.cases import (
    as_labels,
    gold_labels,
    gold_of,
    more_labels,
    partial_state,
    read_scores,
    toy,
    toy_weights,
)
from l2s_lab.lessons.real_words import watch_laso
from l2s_lab.search import Example, Node, beam, expand, find_error, root, siblings
from l2s_lab.search.problem import State
from l2s_lab.tasks import AnyOrderLabelling, Labelled, Labelling, abc
from l2s_lab.tasks.labelling import agrees
from l2s_lab.views import Picture, Stepper, draw_space, laso_frames

FEATURES = [item + label for item, label in product("pqr", "ABC")]


def _by_reachability(state: State, gold: State) -> bool:
    """Fill the empty slots in every possible way, and look for the gold."""
    return gold in product(*(set(gold) if label is None else [label] for label in state))


def _example(gold: State, any_order: bool) -> Labelled:
    order = AnyOrderLabelling if any_order else Labelling
    usual: list[Any] = ["ABC", (0, 1, 2), tuple(dict.fromkeys(gold))]
    labels = next(labels for labels in usual if set(gold) <= set(labels))
    return Labelled(order("pqrstuvw"[: len(gold)], labels), gold)


def _space(state: State, gold: State, any_order: bool = True) -> Picture | None:
    if len(gold) > 4:
        return None  # The space is too large to be of help.
    example = _example(gold, any_order)
    return draw_space(example, marked=[state], title="▶ marks the state in this case")


def _run(steps: Any, answer: Answer, rng: Random, size: int) -> Run:
    """LaSO on a toy example. `steps` plugs the answer in, and returns the example and the run."""
    example = toy(rng, 2 + (size > 2), any_order=size % 2 == 0)
    if size == 5:  # the labels of word stress
        example = Labelled(Labelling("pqr", (0, 1, 2)), rng.sample((0, 1, 2), 3))
    scorer = ExactScorer(toy_weights(rng, example))
    seen, run = steps(answer, example, scorer, beam(2), mean_update)
    return Run(run, partial(laso_frames, seen, update="mean"), gold_of(example))


def _reward(part: str, steps: Any, answer: Answer) -> list[Any]:
    return watch_laso(part, lambda e, w: steps(answer, e, w, beam(2), best_update, level=True)[1])


def _state_and_gold(rng: Random, size: int) -> tuple[Any, ...]:
    gold = gold_labels(rng, min(size + 1, 4) if size < 5 else 7)
    state = partial_state(rng, gold, rng.randint(0, len(gold)), any_order=True)
    if size == 4:  # Every wrong label becomes 0.
        state = tuple(label if label in (None, y) else "A" for label, y in zip(state, gold))
        return _renamed((0, 1, 2), state, gold)
    if size == 5:  # At most one slot is wrong, and it can be any.
        slot = rng.randrange(len(gold))
        state = tuple(
            rng.choice("ABC") if i == slot else x and gold[i] for i, x in enumerate(state)
        )
        return _renamed(more_labels(rng), state, gold)
    return state, gold


def _renamed(labels: Any, *states: State) -> tuple[State, ...]:
    """The states with these labels in place of A, B and C."""
    names = dict(zip("ABC", labels))
    return tuple(tuple(map(names.get, state)) for state in states)


def _with_test(answer: Answer, example: Labelled, *settings: Any, **options: Any) -> Any:
    class Theirs(Labelled):
        def is_good(self, state: State) -> bool:
            return bool(answer(state, self.gold))

    seen = Theirs(example.problem, example.gold)
    return seen, laso(seen, *settings, **options)


good = Exercise(
    "03-is-good",
    "Decide y-goodness",
    case=_state_and_gold,
    oracle=_by_reachability,
    picture=_space,
    twins=[Labelled.is_good, agrees],
    stepped=partial(_run, _with_test),
    reveal=partial(_reward, "y-good test", _with_test),
    hints=[
        "An empty slot can still get any label. A filled slot can never change.",
        "`zip(state, gold)` pairs each slot with its gold label, and `all` tests every pair.",
    ],
    moral="No search was needed: one pass over the slots decides it.",
)


@good.solution
def is_good(state: State, gold: State) -> Any:
    """Return True if `state` can still be completed to `gold`, and False if not.

    Both are tuples of one length. In `state`, any of the slots may be None.
    """
    return all(label is None or label == y for label, y in zip(state, gold))


@good.mistake("Only the gold itself passes your test. A state that is on the way is y-good too.")
def _equal(state: State, gold: State) -> Any:
    return state == gold


@good.mistake("One right or empty slot is not enough. A single wrong label can never be undone.")
def _any(state: State, gold: State) -> Any:
    return any(label is None or label == y for label, y in zip(state, gold))


@good.mistake("You stop at the first empty slot, but in any-order search labels may follow it.")
def _prefix(state: State, gold: State) -> Any:
    filled = (*state, None).index(None)
    return state[:filled] == gold[:filled]


@good.mistake("Dropping the empty slots shifts the labels, so they meet the wrong gold labels.")
def _squeezed(state: State, gold: State) -> Any:
    labels = tuple(label for label in state if label is not None)
    return labels == gold[: len(labels)]


@good.mistake("A slot that holds the label 0 is not empty, though Python counts 0 as false.")
def _falsy(state: State, gold: State) -> Any:
    return all(not label or label == y for label, y in zip(state, gold))


@good.alternative
def _no_clash(state: State, gold: State) -> Any:
    return not [i for i in range(len(gold)) if state[i] not in (None, gold[i])]


def _first_error(weights: Any, width: int) -> tuple[int, Stepper]:
    """The type of the first error on gold ABC, and the run up to that moment."""
    example, steps = abc(), []
    for step in laso(example, LinearScorer(weights), beam(width), mean_update):
        steps.append(step)
        if isinstance(step, Update):
            frames = laso_frames(example, steps, weights, update="mean")
            error = [frame.kind for frame in frames].index("error")
            return step.error, Stepper(frames[: error + 1], start=-1)
    return 0, Stepper(laso_frames(example, steps, weights, update="mean"))


PRUNED = {"pA": 3, "pB": 1, "qA": 1, "qB": -1, "qC": 2, "rB": 1}

predict = Exercise(
    "03-predict-error",
    "Predict where the search goes wrong",
    kind="predict",
    use=as_labels,
    oracle=lambda: next(
        tuple(filter(None, step.node.state))
        for step in laso(abc(), LinearScorer(PRUNED), beam(2), mean_update)
        if isinstance(step, Update)
    ),
    reveal=lambda _: _first_error(PRUNED, 2)[1],
    hints=[
        "After (A - -) is expanded, which two of the four candidates does the beam keep?",
        "Is either of those two y-good? If not, there is no need to wait for a goal.",
    ],
    moral="The output is not finished, but the gold is already out of reach.",
)


@predict.solution
def first_hopeless_pop() -> Any:
    """Return the labels of the first popped node at which the gold is lost, such as "BC"."""
    return "AC"


@predict.mistake("That is the wrong goal at the end, but the gold was out of reach before that.")
def _the_goal() -> Any:
    return "ACB"


@predict.mistake("That y-good node is pruned, so it is never popped.")
def _the_pruned() -> Any:
    return "AB"


@predict.alternative
def _as_printed() -> Any:
    return "(A C -)"


def _popped_and_queue(rng: Random, size: int) -> tuple[Any, ...]:
    gold = gold_labels(rng, [2, 2, 3, 5, 6][size - 1])
    nodes = [2, 3, 3, 5, 8][size - 1]
    depths = [rng.choice([len(gold), rng.randint(1, len(gold))]) for _ in range(nodes)]
    states = [partial_state(rng, gold, depth, any_order=False) for depth in depths]
    if rng.random() < 0.5:
        states[0] = (*gold_labels(rng, depths[0]), *states[0][depths[0] :])
    popped, *queue = dict.fromkeys(states)
    if size > 3:  # At most one waiting state is y-good, and it is far back.
        right = (*gold[:-2], None, None)
        queue = [state for state in queue if not is_good(state, gold)]
        queue += [right] if right != popped and rng.random() < 0.7 else []
    return popped, queue, gold


def _error_by_definition(popped: State, queue: list[State], gold: State) -> int:
    reachable = [_by_reachability(state, gold) for state in [popped, *queue]]
    return 1 if True not in reachable else 2 if None not in popped and popped != gold else 0


errors = Exercise(
    "03-error-type",
    "Recognise both errors",
    case=_popped_and_queue,
    oracle=_error_by_definition,
    twins=[find_error],
    hints=[
        "Test for type 1 first, and include the popped state among those that might be y-good.",
        "A state is a goal when `None not in state`.",
    ],
)


@errors.solution
def error_type(popped: State, queue: list[State], gold: State) -> Any:
    """Return 1 or 2 for an error of that type, and 0 for no error. If both hold, return 1.

    `popped` is the state just popped, and `queue` is a list of the states still waiting.
    """
    good = abc(gold).is_good  # good(state) is True or False
    # Your code here.
    if not any(good(state) for state in [popped, *queue]):
        return 1
    if None not in popped and not good(popped):
        return 2
    return 0


@errors.mistake(
    "The popped node has left the queue but not the search. If it is y-good, all is well."
)
def _popped_left_out(popped: State, queue: list[State], gold: State) -> Any:
    return error_type(popped, queue, gold) if any(is_good(s, gold) for s in queue) else 1


@errors.mistake("Popping a wrong partial output is only a detour while a y-good node is waiting.")
def _any_bad_pop(popped: State, queue: list[State], gold: State) -> Any:
    return error_type(popped, queue, gold) or 2 * (not is_good(popped, gold))


@errors.mistake("Both tests hold in this case, and then we report the first type.")
def _two_first(popped: State, queue: list[State], gold: State) -> Any:
    return 2 if None not in popped and popped != gold else error_type(popped, queue, gold)


@errors.alternative
def _by_cases(popped: State, queue: list[State], gold: State) -> Any:
    if is_good(popped, gold):
        return 0
    return (0 if None in popped else 2) if any(is_good(s, gold) for s in queue) else 1


def _popped_state(rng: Random, size: int) -> tuple[Any, ...]:
    any_order, gold = rng.random() < 0.5, gold_labels(rng, min(size + 1, 4) if size < 5 else 6)
    if size > 3:  # LaSO asks about wrong states only, but the task allows any.
        state = partial_state(rng, gold, rng.randint(0, len(gold)), any_order)
        return *_renamed((0, 1, 2) if size == 4 else more_labels(rng), state, gold), any_order
    while True:
        state = partial_state(rng, gold, rng.randint(1, len(gold)), any_order)
        if not is_good(state, gold):
            return state, gold, any_order


def _same_depth(state: State, gold: State, any_order: bool) -> set[State]:
    example = _example(gold, any_order)
    level = {example.problem.initial}
    for _ in range(len(state) - state.count(None)):
        level = {example.problem.result(s, a) for s in level for a in example.problem.actions(s)}
        level = set(filter(example.is_good, level))
    return level


def _with_siblings(answer: Answer, example: Labelled, *settings: Any, **options: Any) -> Any:
    problem = example.problem
    any_order = len(problem.actions(problem.initial)) > len(problem.labels)

    def node_of(state: State) -> Node:
        node = root(problem)
        while node.state != state:
            towards = [child for child in expand(problem, node) if is_good(child.state, state)]
            if not towards:
                raise ValueError(f"{state} is not a state of this space")
            node = towards[0]
        return node

    def theirs(_: Example, node: Node) -> list[Node]:
        nodes = [node_of(tuple(s)) for s in plain(answer(node.state, example.gold, any_order))]
        if not nodes:
            raise ValueError("there are no siblings to go on from")
        return sorted(nodes, key=lambda n: [x is None for x in n.state])  # A set has no order.

    return example, laso(example, *settings, siblings=theirs, **options)


sibs = Exercise(
    "03-siblings",
    "Find the siblings",
    case=_popped_state,
    oracle=_same_depth,
    twins=[siblings],
    picture=_space,
    stepped=partial(_run, _with_siblings),
    reveal=partial(_reward, "siblings", _with_siblings),
    hints=[
        "All that matters about `state` is how many of its slots are filled.",
        "A y-good state is the gold with some slots emptied. Left to right, there is one choice "
        "of slots to keep; in any order, `combinations(range(len(gold)), depth)` lists them all.",
    ],
    moral="The siblings come from the gold alone, so it does not matter if the beam pruned them.",
)


@sibs.solution
def siblings_of(state: State, gold: State, any_order: bool) -> Any:
    """Return the set of all y-good states with as many filled slots as `state`.

    If `any_order` is False, the space is left to right. A list will do too.
    """
    depth = sum(label is not None for label in state)
    choices = combinations(range(len(gold)), depth) if any_order else [range(depth)]
    return {tuple(y if i in kept else None for i, y in enumerate(gold)) for kept in choices}


@sibs.mistake(
    "You look among the other children of a parent. If the parent is wrong already, none of them "
    "is y-good: here, siblings share a depth, not a parent."
)
def _by_parent(state: State, gold: State, any_order: bool) -> Any:
    last = max((i for i, label in enumerate(state) if label is not None), default=0)
    parent = (*state[:last], None, *state[last + 1 :])
    problem = _example(gold, any_order).problem
    children = [problem.result(parent, action) for action in problem.actions(parent)]
    return [child for child in children if is_good(child, gold)]


@sibs.mistake("That corrects the same slots. In any-order search, others could have been filled.")
def _same_slots(state: State, gold: State, any_order: bool) -> Any:
    return [tuple(None if label is None else y for label, y in zip(state, gold))]


@sibs.mistake("That is the gold's prefix. In any-order search, it is one sibling among several.")
def _prefix_only(state: State, gold: State, any_order: bool) -> Any:
    return siblings_of(state, gold, False)


@sibs.mistake("Left-to-right search never leaves a gap, so some of these states do not exist.")
def _always_any_order(state: State, gold: State, any_order: bool) -> Any:
    return siblings_of(state, gold, True)


@sibs.alternative
def _by_filtering(state: State, gold: State, any_order: bool) -> Any:
    found = {s for s in product(*((y, None) for y in gold)) if s.count(None) == state.count(None)}
    return [s for s in found if any_order or None not in s[: len(s) - s.count(None)]]


def _is_type_2(result: Any) -> str | None:
    weights = read_scores(result, FEATURES)
    if isinstance(weights, str):
        return weights
    steps = laso(abc(), LinearScorer(weights), beam(2), mean_update)
    error = next((step for step in steps if isinstance(step, Update)), None)
    if error is None:
        return "With these weights the search returns the gold."
    where = abc().problem.describe(error.node.state)
    return None if error.error == 2 else f"When ({where}) is popped, no y-good node is left."


second = Exercise(
    "03-break-safe-beam",
    "Lose with the gold in hand",
    kind="break",
    judge=_is_type_2,
    reveal=lambda answer: _first_error(answer(), 2)[1],
    hints=[
        "Let the search go right for two steps, so that (A B -) is expanded.",
        "The beam holds two nodes. Make the gold come second among the children of (A B -).",
    ],
    moral="That is a type 2 error alone: the gold was in the queue, but not at its front.",
)


@second.solution
def type_2_weights() -> Any:
    """Return weights for which a wrong goal is popped while a y-good node is still queued.

    Use a dict such as {"pA": 1, "rC": -2}. Weights that are left out are 0.
    """
    return {"pA": 3, "qB": 3, "rA": 2, "rC": 1}


@second.mistake("Two wrong goals push the gold out of the beam, and that is the other error.")
def _pruned() -> Any:
    return {"pA": 3, "qB": 3, "rA": 2, "rB": 2}


@second.alternative
def _left_behind() -> Any:
    return {"pB": 2, "pA": 1, "pC": -9, "qB": -9, "qC": -9, "rB": -9, "rC": -9}
