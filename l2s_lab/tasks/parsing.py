"""Arc-hybrid dependency parsing, with its dynamic oracle.

Words count from 1, and 0 is the root, which stays at the bottom of the stack and may take several
dependents. In a sequence of heads, `heads[i - 1]` belongs to word i.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from l2s_lab.data.trees import DependencyTree, check_heads
from l2s_lab.search import Example
from l2s_lab.search.problem import Action, Features, Problem, State
from l2s_lab.tasks.parsing_features import step_features

__all__ = [
    "LEFT",
    "RIGHT",
    "SHIFT",
    "Configuration",
    "Parsed",
    "Parsing",
    "examples",
    "is_projective",
    "uas",
]

SHIFT, LEFT, RIGHT = "SHIFT", "LEFT", "RIGHT"
MAX_WORDS = 1000


class Configuration(NamedTuple):
    """A parser's state. The stack's top is its last item, and the buffer's front is its first."""

    stack: tuple[int, ...]
    buffer: tuple[int, ...]
    heads: tuple[int | None, ...]  # None until the word leaves the stack


class Parsing(Problem):
    """Find the head of every word, in 2n steps.

    SHIFT moves the buffer's front onto the stack. LEFT and RIGHT pop the stack's top and give it
    a head: the buffer's front for LEFT, the word beneath it for RIGHT.
    """

    def __init__(self, words: Sequence[str], tags: Sequence[str]) -> None:
        if isinstance(words, str) or isinstance(tags, str):
            raise TypeError("Give a list of words and a list of tags, not a string.")
        self.words, self.tags, n = tuple(words), tuple(tags), len(words)
        self.name = " ".join(self.words)
        if not 1 <= n <= MAX_WORDS:
            raise ValueError(f"A sentence has 1 to {MAX_WORDS:,} words; this one has {n:,}.")
        if len(self.tags) != n:
            raise ValueError(f"{self.name!r} has {n} words but {len(self.tags)} tags.")
        self.initial = Configuration((0,), tuple(range(1, n + 1)), (None,) * n)
        # Indexed by word; the last entry, at -1, stands for a word that is not there.
        self._words = ("<root>", *(word.lower() for word in self.words), "<none>")
        self._tags = ("<root>", *self.tags, "<none>")

    def actions(self, state: State) -> Sequence[Action]:
        if len(state.stack) > 1:
            return (SHIFT, LEFT, RIGHT) if state.buffer else (RIGHT,)
        return (SHIFT,) if state.buffer else ()

    def result(self, state: State, action: Action) -> State:
        stack, buffer, heads = state
        if action not in self.actions(state):
            raise ValueError(f"{action!r} is not legal in {self.describe(state)}.")
        if action == SHIFT:
            return Configuration(stack + buffer[:1], buffer[1:], heads)
        word, head = stack[-1], buffer[0] if action == LEFT else stack[-2]
        return Configuration(stack[:-1], buffer, heads[: word - 1] + (head,) + heads[word:])

    def is_goal(self, state: State) -> bool:
        return len(state.stack) == 1 and not state.buffer

    def features(self, state: State, action: Action) -> Features:
        """Words and tags around the stack's top and the buffer's front; none for a forced move."""
        if len(state.stack) == 1 or not state.buffer:
            return {}
        return step_features(self._words, self._tags, state)[action]

    def describe(self, state: State) -> str:
        """Stack | buffer | arcs from head to dependent, as in "0 2 | 3 4 | 2→1"."""
        stack, buffer, heads = state
        arcs = [f"{head}→{word}" for word, head in enumerate(heads, 1) if head is not None]
        return " | ".join(" ".join(map(str, part)) or "-" for part in (stack, buffer, arcs))

    def __repr__(self) -> str:
        return f"Parsing({self.words!r}, {self.tags!r})"


def arcs_lost(state: Configuration, gold: Sequence[int]) -> dict[str, int]:
    """For each legal action, the gold arcs that it puts out of reach.

    If the gold tree is projective, that is exactly how much the action raises the best loss.
    """
    stack, buffer, _ = state
    if len(stack) == 1 or not buffer:  # no choice, so nothing to lose
        return {SHIFT: 0} if buffer else {RIGHT: 0} if len(stack) > 1 else {}
    below, top, front = stack[-2], stack[-1], buffer[0]
    head = gold[top - 1]
    orphans = gold[front - 1 :].count(top)  # the top's dependents in the buffer
    return {
        SHIFT: [gold[word - 1] for word in stack[1:]].count(front)
        + (gold[front - 1] in stack[:-1]),
        LEFT: orphans + (head == below or head > front),
        RIGHT: orphans + (head >= front),
    }


class Parsed(Example):
    """A sentence with its gold heads, which must be projective. The loss counts wrong heads."""

    problem: Parsing

    def __init__(self, problem: Parsing, gold: Sequence[int]) -> None:
        super().__init__(problem)
        self.gold = tuple(gold)
        if len(self.gold) != len(problem.words):
            raise ValueError(
                f"{problem.name!r} has {len(problem.words)} words but {len(self.gold)} gold heads."
            )
        if not is_projective(self.gold):
            raise ValueError(f"The arcs of {problem.name!r} cross, so no actions can build them.")

    def loss(self, state: State) -> float:
        return sum(head != gold for head, gold in zip(state.heads, self.gold))

    def costs(self, state: State) -> dict[str, int]:
        """Each legal action's regret: how much it raises the least loss within reach."""
        return arcs_lost(state, self.gold)

    def reference(self, state: State) -> list[Action]:
        """The dynamic oracle: every action that loses no arc."""
        return [action for action, cost in self.costs(state).items() if not cost]

    def best_loss(self, state: State) -> float:
        """The wrong arcs so far, and the gold arcs that can no longer be built."""
        stack, buffer, heads = state
        gold, front = self.gold, buffer[0] if buffer else len(heads) + 1
        wrong = sum(head is not None and head != y for head, y in zip(heads, gold))
        stuck = sum(below != gold[word - 1] < front for below, word in zip(stack, stack[1:]))
        orphaned = sum(head < front and head not in stack for head in gold[front - 1 :])
        return wrong + stuck + orphaned

    def is_good(self, state: State) -> bool:
        """Can the gold tree still be built? More than one path may lead to it."""
        return self.best_loss(state) == 0

    def __repr__(self) -> str:
        return f"Parsed({self.problem!r}, gold={self.gold!r})"


def is_projective(heads: Sequence[int]) -> bool:
    """Can the arcs, the root's among them, be drawn above the sentence without crossing?"""
    check_heads(heads)
    arcs = [(min(arc), max(arc)) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


def examples(trees: Iterable[DependencyTree]) -> list[Parsed]:
    """The projective trees as training problems. The others are left out."""
    return [Parsed(Parsing(w, tags), heads) for w, tags, heads in trees if is_projective(heads)]


def uas(predicted: Iterable[Configuration | Sequence[int]], gold: Iterable[Sequence[int]]) -> float:
    """Unlabelled attachment score: the percentage of words, punctuation too, with the right head.

    A prediction is a goal state or a sequence of heads.
    """
    outputs = [p.heads if isinstance(p, Configuration) else p for p in predicted]
    golds = list(gold)
    if len(outputs) != len(golds):
        raise ValueError(f"There are {len(outputs)} predicted sentences but {len(golds)} gold.")
    right = 0
    for i, (heads, truth) in enumerate(zip(outputs, golds)):
        if isinstance(truth, DependencyTree):
            raise TypeError("uas takes each sentence's gold heads: pass tree.heads.")
        if len(heads) != len(truth):
            raise ValueError(f"Sentence {i} has {len(heads)} heads but {len(truth)} gold ones.")
        right += sum(a == b for a, b in zip(heads, truth))
    if not any(map(len, golds)):
        raise ValueError("There is nothing to evaluate.")
    return 100 * right / sum(map(len, golds))
