"""Exercises for lesson 11: parsing."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from random import Random
from string import ascii_lowercase
from typing import Any

from l2s_lab.data.trees import check_heads
from l2s_lab.exercises.exercise import Answer, Exercise, Run
from l2s_lab.learning import random_policy, run
from l2s_lab.tasks.parsing import (
    LEFT,
    RIGHT,
    SHIFT,
    Configuration,
    Parsed,
    Parsing,
    arcs_lost,
    is_projective,
)
from l2s_lab.views import Drawing, Stepper
from l2s_lab.views.parsing import Move, draw_tree, follow, parsing_frames

Words = list[int]
Gold = dict[int, int]
GIFT = Parsed(Parsing(["she", "gave", "him", "a", "book"], ["_"] * 5), (2, 0, 2, 5, 2))


def _problem(n: int) -> Parsing:
    return Parsing(list(ascii_lowercase[:n]), ["_"] * n)


def _wander(rng: Random, n: int) -> list[Configuration]:
    """The states of a random parse. Its last one holds a random projective tree."""
    return run(_problem(n), random_policy(rng.randrange(2**32)))


def _tree_picture(heads: Any) -> Drawing:
    return draw_tree(_problem(len(heads)).words, list(heads))


def _stack_and_buffer(rng: Random, n: int, front: int) -> tuple[Words, Words]:
    """A state in which most of the words before `front` are still on the stack."""
    stack = [word for word in range(1, front) if rng.random() < 0.75]
    return [0, *stack], list(range(front, n + 1))


def _state_and_move(rng: Random, size: int) -> tuple[Any, ...]:
    if size == 5:
        stack, buffer = _stack_and_buffer(rng, 16, rng.randint(2, 14))
        return stack, buffer, rng.choice([SHIFT, LEFT, RIGHT] if stack[1:] else [SHIFT])
    state = rng.choice(_wander(rng, size + 1)[:-1])
    return list(state.stack), list(state.buffer), rng.choice(_problem(1).actions(state))


def _by_the_library(stack: Words, buffer: Words, action: str) -> Any:
    n = max(stack + buffer)
    after = _problem(n).result(Configuration(tuple(stack), tuple(buffer), (None,) * n), action)
    arcs = [(head, word) for word, head in enumerate(after.heads, 1) if head is not None]
    return list(after.stack), list(after.buffer), arcs


def _moved_by(answer: Answer, example: Parsed) -> Iterator[Move]:
    """The moves that build the gold tree, as the answer carries them out."""
    state = example.problem.initial
    for right in follow(example.problem, lambda _, s: example.reference(s)[0], example.costs):
        stack, buffer, arcs = answer(list(state.stack), list(state.buffer), right.action)
        new = {word: head for head, word in arcs}
        if not {*stack, *buffer, *new, *new.values()} <= set(range(len(example.gold) + 1)):
            raise ValueError("it holds something that is not the number of a word")
        heads = tuple(new.get(word, head) for word, head in enumerate(state.heads, 1))
        after = Configuration(tuple(stack), tuple(buffer), heads)
        yield right._replace(state=state, after=after)
        state = after


def _gold_of(example: Parsed) -> str:
    return f"gold heads {list(example.gold)}"


def _gift_frames(moves: Any) -> Any:
    return parsing_frames(GIFT.problem, moves, GIFT.gold)


transitions = Exercise(
    "11-transitions",
    "Write the transitions",
    case=_state_and_move,
    oracle=_by_the_library,
    stepped=lambda answer, rng, size: Run(_moved_by(answer, GIFT), _gift_frames, _gold_of(GIFT)),
    twins=[Parsing.result],
    reveal=lambda answer: [
        "Here is your code, building a tree.",
        Stepper(_gift_frames(_moved_by(answer, GIFT))),
    ],
    hints=[
        "Slices make new lists: `stack[:-1]` is the stack without its top, and `buffer[1:]` the "
        "buffer without its front.",
        "LEFT and RIGHT change the stack in the same way, and leave the buffer alone. They differ "
        "only in the head.",
    ],
)


@transitions.solution
def move(stack: Words, buffer: Words, action: str) -> Any:
    """Return (new stack, new buffer, new arcs) after a legal "SHIFT", "LEFT" or "RIGHT".

    Both lists hold word numbers; stack[-1] is the top, and buffer[0] the front. Leave them
    unchanged. The new arcs are a list of (head, dependent): either empty, or with one pair.
    """
    if action == "SHIFT":
        return stack + buffer[:1], buffer[1:], []
    head = buffer[0] if action == "LEFT" else stack[-2]
    return stack[:-1], buffer, [(head, stack[-1])]


@transitions.mistake("Your arcs point backwards. The word that leaves the stack is the dependent.")
def _backwards(stack: Words, buffer: Words, action: str) -> Any:
    stack, buffer, arcs = move(stack, buffer, action)
    return stack, buffer, [arc[::-1] for arc in arcs]


@transitions.mistake("After LEFT, the head still needs a head of its own, so it must stay in play.")
def _head_consumed(stack: Words, buffer: Words, action: str) -> Any:
    stack, buffer, arcs = move(stack, buffer, action)
    return stack, buffer[action == LEFT :], arcs


@transitions.mistake("A word that has its head is finished. Left on the stack, it could get two.")
def _not_popped(stack: Words, buffer: Words, action: str) -> Any:
    return (
        move(stack, buffer, action)
        if action == SHIFT
        else (stack, *move(stack, buffer, action)[1:])
    )


@transitions.alternative
def _on_copies(stack: Words, buffer: Words, action: str) -> Any:
    stack, buffer = list(stack), list(buffer)
    if action == SHIFT:
        stack.append(buffer.pop(0))
        return tuple(stack), tuple(buffer), ()
    word = stack.pop()
    return tuple(stack), tuple(buffer), [[stack[-1] if action == RIGHT else buffer[0], word]]


@cache
def _fewest_wrong(state: Configuration, gold: tuple[int, ...]) -> int:
    """The fewest wrong heads among the words still in play, over every sequence of moves."""
    return min(_losses(state, gold).values(), default=0)


def _losses(state: Configuration, gold: tuple[int, ...]) -> dict[str, int]:
    problem, blank, losses = _problem(len(gold)), (None,) * len(gold), {}
    for action in problem.actions(state):
        after = problem.result(state._replace(heads=blank), action)
        wrong = sum(head not in (None, y) for head, y in zip(after.heads, gold))
        losses[action] = wrong + _fewest_wrong(after._replace(heads=blank), gold)
    return losses


def _can_be_built(heads: Sequence[int]) -> bool:
    return _fewest_wrong(_problem(len(heads)).initial, tuple(heads)) == 0


def _unbuildable(heads: Any) -> str | None:
    if not isinstance(heads, list | tuple) or not 1 <= len(heads) <= 8:
        return "Return a list of 1 to 8 heads, one for each word."
    try:
        check_heads(heads)
    except ValueError as error:
        return f"That is no tree. {error}"
    return "Some sequence of moves builds exactly that tree." if _can_be_built(heads) else None


impossible = Exercise(
    "11-break-trees",
    "A tree that no moves build",
    kind="break",
    judge=_unbuildable,
    reveal=lambda answer: _tree_picture(list(answer())),
    hints=[
        "When an arc is built, every word between its two ends has already left the stack.",
        "So let a word between the ends of one arc need a head, or a dependent, outside them.",
    ],
    moral="Two of your arcs cross.",
)


@impossible.solution
def impossible_tree() -> Any:
    """Return the heads of words 1, 2, ... (at most 8), such as [2, 0, 2]. The root is 0."""
    return [3, 0, 2]


@impossible.mistake(
    "Heads that go round in a circle never reach the root. The claim is about trees."
)
def _cycle() -> Any:
    return [2, 1]


@impossible.mistake("Our root may take several dependents: RIGHT attaches each in its turn.")
def _two_roots() -> Any:
    return [0, 0]


@impossible.alternative
def _four_words() -> Any:
    return (0, 1, 1, 2)


def _any_tree(rng: Random, size: int) -> tuple[Any, ...]:
    """A projective tree, or one that differs from it in a single head, so that few arcs cross."""
    n = rng.randint(1, 3) if size == 1 else size + 3
    heads: Any = list(_wander(rng, n)[-1].heads)
    changed = [[*heads[:i], head, *heads[i + 1 :]] for i in range(n) for head in range(n + 1)]
    crossed = [tree for tree in changed if _is_tree(tree) and not is_projective(tree)]
    if not crossed or rng.random() < 0.3:
        return (heads,)
    return (min(rng.choices(crossed, k=3), key=_crossings),)


def _is_tree(heads: Words) -> bool:
    try:
        check_heads(heads)
    except ValueError:
        return False
    return True


def _crossings(heads: Words) -> int:
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return sum(a < c < b < d for a, b in arcs for c, d in arcs)


crossing = Exercise(
    "11-projective",
    "Do any arcs cross?",
    case=_any_tree,
    oracle=_can_be_built,
    twins=[is_projective],
    picture=_tree_picture,
    hints=[
        "Direction does not matter to a crossing. Write each arc as (left end, right end).",
        "Two arcs cross if one starts strictly inside the other, and ends strictly beyond it.",
    ],
    moral="The check never looked for a crossing: it tried every sequence of moves, and it agrees.",
)


@crossing.solution
def projective(heads: Words) -> Any:
    """Return True if no two arcs cross, the root's arcs included.

    heads[i - 1] is the head of word i. The root is 0, and stands to the left of word 1.
    """
    arcs = [sorted((head, word)) for word, head in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


def _none_cross(arcs: list[Any]) -> bool:
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


@crossing.mistake("The arc from the root is an arc like any other, and can be crossed too.")
def _rootless(heads: Words) -> Any:
    return _none_cross([sorted(arc) for arc in enumerate(heads, 1) if arc[1]])


@crossing.mistake("You assume that a head stands to the left of its dependent. It need not.")
def _unsorted(heads: Words) -> Any:
    return _none_cross([(head, word) for word, head in enumerate(heads, 1)])


@crossing.mistake("Words count from 1, so `heads[0]` belongs to word 1. The root has no head.")
def _from_zero(heads: Words) -> Any:
    return _none_cross([sorted(arc) for arc in enumerate(heads)])


@crossing.alternative
def _nothing_escapes(heads: Words) -> Any:
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return all(a <= heads[word - 1] <= b for a, b in arcs for word in range(a + 1, b))


def _regrets(stack: Words, buffer: Words, gold: Gold) -> dict[str, int]:
    state = Configuration(tuple(stack), tuple(buffer), (None,) * len(gold))
    losses = _losses(state, tuple(gold.values()))
    return {action: loss - min(losses.values()) for action, loss in losses.items()}


def _see_the_costs(_: Answer) -> Stepper:
    def hasty(problem: Any, state: Configuration) -> str:
        return SHIFT if 2 in state.buffer else GIFT.reference(state)[0]

    return Stepper(_gift_frames(follow(GIFT.problem, hasty, GIFT.costs)), 2)


predict = Exercise(
    "11-predict-costs",
    "Predict the costs",
    kind="predict",
    oracle=lambda: _regrets([0, 1, 2], [3, 4, 5], dict(enumerate(GIFT.gold, 1))),
    reveal=_see_the_costs,
    hints=[
        "First cross out the gold arcs that are lost already. Can `gave` still get the root as "
        "its head?",
        "A word that leaves the stack gets no more dependents. Which ones is `gave` waiting for?",
    ],
    moral="A move pays for the arcs that it loses, and not for the arc that it builds.",
)


@predict.solution
def predicted_costs() -> Any:
    """Return the three costs, as in {"SHIFT": 5, "LEFT": 5, "RIGHT": 5}."""
    return {"SHIFT": 0, "LEFT": 2, "RIGHT": 2}


@predict.mistake("You charge for the head of `gave`, but an earlier move lost that arc already.")
def _charged_twice() -> Any:
    return {"SHIFT": 0, "LEFT": 3, "RIGHT": 3}


@predict.mistake("You count the wrong arc that is built. Count the gold arcs that are lost.")
def _wrong_arcs() -> Any:
    return {"SHIFT": 0, "LEFT": 1, "RIGHT": 1}


@predict.mistake("Those are the final losses. A cost is a regret, so the best move costs 0.")
def _final_losses() -> Any:
    return {"SHIFT": 2, "LEFT": 4, "RIGHT": 4}


@predict.alternative
def _zero_left_out() -> Any:
    return {"RIGHT": 2, "LEFT": 2}


def _state_and_gold(rng: Random, size: int) -> tuple[Any, ...]:
    n = size + 1 if size < 3 else size + 3
    trees: Any = [_wander(rng, n)[-1].heads for _ in range(1 if size < 3 else 8)]
    heads, front = trees[0], rng.randint(2, n)
    if size > 2:  # A random state seldom has a long arc at stake, so stop at one end of one.
        way = rng.choice([-1, 1])
        arcs = [(way * (h - w), w, h, tree) for tree in trees for w, h in enumerate(tree, 1) if h]
        _, *ends, heads = max(arcs)
        front = rng.choice([min(ends) + 1, max(ends)])
    stack, buffer = _stack_and_buffer(rng, n, front)
    if rng.random() < 0.4:  # An earlier mistake has popped the head of the buffer's front.
        stack = [word for word in stack if not word or word != heads[front - 1]]
    return stack if stack[1:] else [0, front - 1], buffer, dict(enumerate(heads, 1))


def _costed_by(answer: Answer, example: Parsed, policy: Answer) -> Iterator[Move]:
    """A policy's parse, with the answer's costs wherever there is a choice."""
    for step in follow(example.problem, policy, example.costs):
        if len(step.values) > 1:
            stack, buffer, _ = step.state
            found = answer(list(stack), list(buffer), dict(enumerate(example.gold, 1)))
            step = step._replace(values={a: found.get(a, 0) for a in step.values})
        yield step


def _costed_run(answer: Answer, rng: Random, size: int) -> Run:
    """A parse that passes through the state of a case, and goes on at random."""
    stack, buffer, gold = _state_and_gold(rng, size)
    example, onward = Parsed(_problem(len(gold)), [*gold.values()]), random_policy(size)

    def policy(problem: Parsing, state: Configuration) -> str:
        if state.stack[-1] < buffer[0] and state.stack[-1] not in stack:
            return LEFT
        return SHIFT if len(state.buffer) > len(buffer) else onward(problem, state)

    draw = partial(parsing_frames, example.problem, gold=example.gold)
    return Run(_costed_by(answer, example, policy), draw, _gold_of(example))


oracle = Exercise(
    "11-dynamic-oracle",
    "Write the dynamic oracle",
    case=_state_and_gold,
    oracle=_regrets,
    picture=lambda stack, buffer, gold: _tree_picture(gold.values()),
    stepped=_costed_run,
    twins=[arcs_lost, Parsed.costs],
    reveal=lambda answer: [
        "Here are your costs along a random parse. They add up to its number of wrong heads.",
        Stepper(_gift_frames(_costed_by(answer, GIFT, random_policy(0)))),
    ],
    hints=[
        "LEFT and RIGHT affect only the arcs of the stack's top, and SHIFT only those of the "
        "buffer's front. For each, think of that word's head, then of its dependents.",
        "A popped word loses its dependents in the buffer. It loses its head only if that head "
        "was within reach, and is not the one that this move gives it.",
        "Once shifted, a word can take no dependent from the stack, and only one word on the "
        "stack can be its head.",
    ],
    moral="A few counts give exactly what trying every sequence of moves gives.",
)


@oracle.solution
def move_costs(stack: Words, buffer: Words, gold: Gold) -> Any:
    """Return the cost of each move, as in {"SHIFT": 1, "LEFT": 0, "RIGHT": 2}.

    All three moves are legal. gold[word] is that word's head in a projective tree.
    The root, 0, is at the bottom of the stack; it has no head, so there is no gold[0].
    """
    below, top, front = stack[-2], stack[-1], buffer[0]
    # Your code here.
    orphans = sum(gold[word] == top for word in buffer)
    return {
        "SHIFT": sum(gold[word] == front for word in stack[1:]) + (gold[front] in stack[:-1]),
        "LEFT": orphans + (gold[top] == below or gold[top] in buffer[1:]),
        "RIGHT": orphans + (gold[top] in buffer),
    }


def _changed(stack: Words, buffer: Words, gold: Gold, **by: int) -> dict[str, int]:
    return {a: cost + by.get(a, 0) for a, cost in move_costs(stack, buffer, gold).items()}


@oracle.mistake("You count heads alone. A word that is popped can get no more dependents.")
def _no_orphans(stack: Words, buffer: Words, gold: Gold) -> Any:
    orphans = sum(gold[word] == stack[-1] for word in buffer)
    return _changed(stack, buffer, gold, LEFT=-orphans, RIGHT=-orphans)


@oracle.mistake(
    "You charge for every wrong head. If the right one was out of reach already, an earlier move "
    "has paid for it."
)
def _sunk(stack: Words, buffer: Words, gold: Gold) -> Any:
    lost = gold[stack[-1]] not in [stack[-2], *buffer]
    return _changed(stack, buffer, gold, LEFT=lost, RIGHT=lost)


@oracle.mistake("LEFT pays for the top's head even when that arc was out of reach already.")
def _sunk_left(stack: Words, buffer: Words, gold: Gold) -> Any:
    return _changed(stack, buffer, gold, LEFT=gold[stack[-1]] not in [stack[-2], *buffer])


@oracle.mistake("After SHIFT, the old top lies just beneath the new one. It can still be its head.")
def _top_too(stack: Words, buffer: Words, gold: Gold) -> Any:
    return _changed(stack, buffer, gold, SHIFT=gold[buffer[0]] == stack[-1])


@oracle.mistake("SHIFT pays for the front's head even when that word has left the stack already.")
def _sunk_shift(stack: Words, buffer: Words, gold: Gold) -> Any:
    head = gold[buffer[0]]
    return _changed(stack, buffer, gold, SHIFT=head < stack[-1] and head not in stack)


@oracle.mistake("SHIFT builds no arc, but it can put arcs out of reach.")
def _free_shift(stack: Words, buffer: Words, gold: Gold) -> Any:
    return move_costs(stack, buffer, gold) | {SHIFT: 0}


@oracle.alternative
def _by_reach(stack: Words, buffer: Words, gold: Gold) -> Any:
    def within_reach(stack: Words, buffer: Words, arcs: list[Any]) -> int:
        waiting = sum(gold[word] in [below, *buffer] for below, word in zip(stack, stack[1:]))
        coming = sum(gold[word] in stack + buffer for word in buffer)
        return waiting + coming + sum(gold[word] == head for head, word in arcs)

    before = within_reach(stack, buffer, [])
    return {a: before - within_reach(*move(stack, buffer, a)) for a in (SHIFT, LEFT, RIGHT)}
