"""One search loop. The enqueue function and the heuristic decide which search it is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeAlias

from l2s_lab.search.arguments import require_whole
from l2s_lab.search.children import Children
from l2s_lab.search.closed import Closed
from l2s_lab.search.node import Heuristic, Node, StepScore, root
from l2s_lab.search.problem import MAX_STEPS, NoGoal, Problem, State, TooLarge, limited_steps

Enqueue: TypeAlias = Callable[[list[Node], list[Node]], Sequence[Node]]

MAX_QUEUE = 5_000


def search(
    problem: Problem,
    scorer: StepScore,
    enqueue: Enqueue,
    *,
    h: Heuristic | None = None,
    level: bool = False,
    max_steps: int = MAX_STEPS,
    start: tuple[Node, ...] = (),  # a queue to go on from, in place of the root
) -> Iterator["SearchStep"]:
    """Expand the front of the queue (with `level`, the whole queue) until a goal is in front."""
    queue = start or (root(problem, h),)
    expanded = Closed(queue)
    for _ in limited_steps(max_steps):
        if problem.is_goal(queue[0].state):
            yield SearchStep(queue, popped=queue[:1])
            return
        step = advance(problem, queue, expanded, scorer, enqueue, h, level)
        yield step
        queue = step.after


@dataclass(frozen=True)
class beam:
    """The enqueue that keeps the best `width` nodes: 1 is greedy, None keeps them all."""

    width: int | None = None

    def __call__(self, queue: list[Node], children: list[Node]) -> list[Node]:
        best: dict[State, Node] = {}
        for node in sorted(queue + children, key=lambda n: (-(n.g + n.h), n.rank)):
            best.setdefault(node.state, node)  # of two paths to one state, keep the better
        return list(best.values())[: self.width]

    def __post_init__(self) -> None:
        if self.width is not None:
            require_whole("The beam width", self.width, 1)


def advance(
    problem: Problem,
    queue: tuple[Node, ...],
    expanded: Closed,
    scorer: StepScore,
    enqueue: Enqueue,
    h: Heuristic | None,
    level: bool,
) -> "SearchStep":
    """Pop, expand and enqueue, once. The popped nodes are added to `expanded`."""
    for place, node in enumerate(sorted(queue, key=attrgetter("rank"))):
        node.rank = (place,)  # The order is the same, and a rank does not grow with the depth.
    popped: list[Node] = []
    waiting: list[Node] = []
    for node in queue:
        pops = not problem.is_goal(node.state) if level else node is queue[0]
        (popped if pops else waiting).append(node)
    expanded.add(popped)
    children = Children(problem, sorted(popped, key=attrgetter("rank")), scorer, h)
    # An enqueue with a `width` keeps only so many of the best, so no more need to be built.
    width = getattr(enqueue, "width", None)
    new, repeats = expanded.sift(children.best_first() if width else children, width)
    if not new and not waiting:  # What came of the earlier visits has been pruned, so try again.
        new, repeats = expanded.without_cycles(repeats)
    return SearchStep(queue, tuple(popped), children, checked_queue(enqueue(waiting, new)), repeats)


def decode(
    problem: Problem,
    scorer: StepScore,
    enqueue: Enqueue,
    *,
    h: Heuristic | None = None,
    level: bool = False,
    max_steps: int = MAX_STEPS,
) -> Node:
    """The goal at which `search` stops."""
    for step in search(problem, scorer, enqueue, h=h, level=level, max_steps=max_steps):
        goal = step.node
    return goal


@dataclass(slots=True)
class SearchStep:
    """One turn of the loop. The last turn pops a goal and has no children."""

    before: tuple[Node, ...]  # the queue, best first
    popped: tuple[Node, ...]
    unbuilt: Iterable[Node] = ()  # the children, which are built only if they are read
    after: tuple[Node, ...] = ()
    repeats: Sequence[Node] = ()  # the children that were skipped as expanded before

    @property
    def node(self) -> Node:
        """The front of the queue."""
        return self.before[0]

    @property
    def children(self) -> tuple[Node, ...]:
        """All the children, also those that the queue drops."""
        return tuple(self.unbuilt)


def checked_queue(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """A queue that the search can go on from."""
    if not nodes:
        raise NoGoal(
            "The queue ran empty: all that it held were dead ends, or led only round a cycle. "
            "Try a wider beam."
        )
    if len(nodes) > MAX_QUEUE:
        raise TooLarge(f"The queue grew past {MAX_QUEUE:,} nodes. Use a narrower beam.")
    return tuple(nodes)
