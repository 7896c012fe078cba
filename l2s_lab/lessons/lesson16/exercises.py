"""Exercises for lesson 16: from scratch."""

from collections.abc import Mapping
from functools import partial, update_wrapper
from itertools import count
from random import Random
from types import SimpleNamespace
from typing import Any

import networkx as nx

from l2s_lab.exercises import Complaint, Exercise
from l2s_lab.exercises.exercise import Answer
from l2s_lab.learning import searn_probabilities
from l2s_lab.lessons.lesson16 import stand_ins as ours
from l2s_lab.lessons.lesson16 import trials
from l2s_lab.lessons.lesson16.figures import beam_stepper
from l2s_lab.tasks import abc


def _but(thing: Any, **members: Any) -> Any:
    """An object like this one, with some members replaced."""
    kept = {name: getattr(thing, name) for name in dir(thing) if not name.startswith("_")}
    return SimpleNamespace(**kept | members)


def _add_answers(exercise: Exercise, program: Answer, **messages: str) -> None:
    """The program is an alternative as it stands, and a mistake with each of these as `slip`."""
    exercise.alternative(program)
    for slip, message in messages.items():
        exercise.mistake(message)(update_wrapper(partial(program, slip=slip), program))


problem = Exercise(
    "16-problem",
    "A problem",
    case=trials.tagging_case,
    use=trials.try_tagging,
    oracle=trials.tagging_oracle,
    hints=[
        "Write a class, inside the function or above it, and return an instance.",
        "The next row is `rows[len(state)]`. A longer tuple is `(*state, action)`.",
    ],
    moral="The problem holds no gold, so nothing that searches it can cheat.",
)
problem.solution(ours.tagging)


@problem.alternative
def _no_class(rows: Any, labels: Any) -> Any:
    def features(s: Any, a: Any) -> Any:
        history = [("last two", s[-2:], a), ("last", s[-1:], a)]
        return dict.fromkeys(history, 1.0) | {(f, a): rows[len(s)][f] for f in rows[len(s)]}

    return SimpleNamespace(
        initial=(),
        actions=lambda s: tuple(labels),
        result=lambda s, a: s + (a,),
        is_goal=lambda s: len(s) >= len(rows),
        features=features,
    )


@problem.mistake("You give each feature the value 1. A row may hold other values.")
def _all_ones(rows: Any, labels: Any) -> Any:
    return ours.tagging([dict.fromkeys(row, 1) for row in rows], labels)


@problem.mistake("You read the row that was labelled last. The features are those of the next one.")
def _last_row(rows: Any, labels: Any) -> Any:
    return ours.tagging([rows[-1], *rows[:-1]], labels)


@problem.mistake("Your goal comes one step early. The last row needs a label too.")
def _early_goal(rows: Any, labels: Any) -> Any:
    return _but(ours.tagging(rows, labels), is_goal=lambda state: len(state) == len(rows) - 1)


scorer = Exercise(
    "16-scorer",
    "A linear scorer that averages",
    case=trials.scorer_case,
    use=trials.try_scorer,
    oracle=trials.scorer_oracle,
    hints=[
        "Keep w in a dict, and read it with `w.get(name, 0)`.",
        "The plain way is to add w to a running total at each tick. That passes, but is slow.",
        "The quick way: in `add`, also add ticks × change to a second dict, `missed`. The mean of "
        "a weight is then `w - missed / ticks`.",
    ],
    moral="Both of your learners will use this one scorer.",
)
scorer.solution(ours.new_scorer)


@scorer.alternative
class _Snapshots:
    """The plain way, which keeps a copy of w at each tick."""

    def __init__(self) -> None:
        self.w: dict[Any, float] = {}
        self.copies: list[dict[Any, float]] = []

    def score(self, features: Any) -> float:
        return trials.linear(self.w)(features)

    def add(self, features: Any, amount: float) -> None:
        self.w.update({f: self.w.get(f, 0) + amount * value for f, value in features.items()})

    def tick(self) -> None:
        self.copies.append(dict(self.w))

    def averaged(self) -> Any:
        total = {f: sum(copy.get(f, 0) for copy in self.copies) for f in self.w}
        return trials.linear({f: value / len(self.copies) for f, value in total.items()})


@scorer.mistake("Your `averaged` gives the last weights, and not their mean over the ticks.")
def _last_weights() -> Any:
    plain = _Snapshots()
    return _but(plain, averaged=lambda: trials.linear(dict(plain.w)))


@scorer.mistake("Your averaged function changes as training goes on. Work the mean out at once.")
def _live_mean() -> Any:
    plain = _Snapshots()
    return _but(plain, averaged=lambda: lambda features: plain.averaged()(features))


@scorer.mistake("Your count of ticks is one too high. A change before the first tick misses none.")
def _one_tick_more() -> Any:
    late = ours.new_scorer()

    def add(features: Any, amount: float) -> None:
        late.ticks += 1
        late.add(features, amount)
        late.ticks -= 1

    return _but(late, add=add)


@scorer.mistake("Your `add` ignores `amount`.")
def _no_amount() -> Any:
    plain = _Snapshots()
    return _but(plain, add=lambda features, amount: plain.add(features, 1))


search = Exercise(
    "16-beam",
    "Beam search",
    case=trials.search_case,
    use=trials.try_search,
    oracle=trials.search_oracle,
    hints=[
        "While the last beam's first node is not a goal, build a list of candidates from it.",
        "Python's sort keeps the order of ties, if you sort by the score alone: give it a `key`.",
    ],
    moral="To predict, take the actions of the best node of the last beam.",
)
search.solution(ours.beam_search)


@search.alternative
def _generator(problem: Any, score: Any, width: int, start: Any) -> Any:
    beam = [start]
    yield beam
    while not problem.is_goal(beam[0][2]):
        beam = sorted(_candidates(problem, score, beam), key=lambda n: n[0], reverse=True)[:width]
        yield beam


def _candidates(problem: Any, score: Any, beam: Any) -> Any:
    for g, path, s in beam:
        if problem.is_goal(s):
            yield g, path, s
        for a in () if problem.is_goal(s) else problem.actions(s):
            yield g + score(problem.features(s, a)), path + (a,), problem.result(s, a)


@search.mistake("You sort whole nodes, so ties are broken by their actions. Sort by g alone.")
def _whole_nodes(problem: Any, score: Any, width: int, start: Any) -> Any:
    beams = [[start]]
    while not problem.is_goal(beams[-1][0][2]):
        beams.append(sorted(_candidates(problem, score, beams[-1]), reverse=True)[:width])
    return beams


@search.mistake("You drop a goal that is not in front. It stays, and may still win.")
def _drops_goals(problem: Any, score: Any, width: int, start: Any) -> Any:
    beams = [[start]]
    while not problem.is_goal(beams[-1][0][2]):
        nodes = _candidates(problem, score, [n for n in beams[-1] if not problem.is_goal(n[2])])
        beams.append(sorted(nodes, key=lambda node: -node[0])[:width])
    return beams


@search.mistake("You leave out the first beam, which is `[start]`.")
def _no_start(problem: Any, score: Any, width: int, start: Any) -> Any:
    return ours.beam_search(problem, score, width, start)[1:]


def _any_order() -> tuple[Any, Any]:
    space, score = abc(any_order=True).problem, trials.linear({"pA": 3, "qB": 2, "rC": 1})
    beams = ours.beam_search(space, score, 4, (0, (), space.initial))
    return space, [
        [(g, [f"{space.x[slot]}{label}" for slot, label in path], s) for g, path, s in beam]
        for beam in beams
    ]


duplicates = Exercise(
    "16-predict-states",
    "Predict: how wide is the beam really?",
    kind="predict",
    oracle=lambda: [len({state for _, _, state in beam}) for beam in _any_order()[1][2:]],
    hints=[
        "After one step, the beam holds pA, qB, rC and one step that scores 0.",
        "Which pairs of steps score 5? Do they lead to different states?",
    ],
    reveal=lambda answer: beam_stepper(*_any_order(), start=2),
    moral="The beam fills with different ways to one state. The library keeps only the best way "
    "to each. Left to right, no two paths meet, so your search can do without that.",
)


@duplicates.solution
def different_states() -> Any:
    """Return the number of different states in the beam after two steps and after three, such as
    [4, 3]."""
    return [2, 1]


@duplicates.alternative
def _as_a_tuple() -> Any:
    return 2, 1


@duplicates.mistake("That counts the nodes. Can two of them be in the same state?")
def _nodes() -> Any:
    return [4, 4]


laso = Exercise(
    "16-laso",
    "LaSO",
    case=trials.laso_case,
    use=trials.try_laso,
    oracle=trials.laso_oracle,
    hints=[
        "Search from `(0, (), problem.initial)` with `scorer.score`, and go through the beams "
        "until one has an error. The later beams are of no use, since w is about to change.",
        "Write a helper that follows some actions from the initial state, calls `scorer.add` on "
        "each step's features, and returns the state that it reaches.",
        "The sibling's actions are `gold[:len(best)]`. Its g can be 0, since it has no rivals.",
    ],
    moral="That is half of the program. It will meet real words at the end.",
)
laso.solution(ours.laso)


def _laso(examples: Any, scorer: Any, search: Any, slip: str = "") -> Any:
    for problem, gold in examples:
        sibling, state = (), problem.initial
        while True:
            beams = search(problem, scorer.score, (0, sibling, state))
            looked_at = (beam[:1] if slip == "greedy" else beam for beam in beams)
            lost = [b for b in looked_at if not any(n[1] == gold[: len(n[1])] for n in b)]
            best = (lost or beams[-1:])[0][0][1]
            if best == gold or (slip == "type_1" and not lost):
                break
            sibling = gold[: len(best)]
            for path, amount in [(best, -1), (sibling, 1)]:
                state = problem.initial
                for action in path:
                    scorer.add(problem.features(state, action), amount)
                    state = problem.result(state, action)
            if slip == "early":
                break
        scorer.tick()
    return scorer.score if slip == "last" else scorer.averaged()


_add_answers(
    laso,
    _laso,
    early="You leave an example at its first error. LaSO goes on from the sibling.",
    type_1="You miss the error of type 2: a wrong goal in front, with a y-good node behind it.",
    greedy="You update whenever the best node is not y-good. Look at the rest of the beam too.",
    last="You return the last weights' score. Return `scorer.averaged()`.",
)


costs = Exercise(
    "16-roll-outs",
    "Roll-outs",
    case=trials.costs_case,
    use=trials.try_costs,
    oracle=trials.costs_oracle,
    hints=[
        "First write a helper that follows the policy from a state to a goal, and gives the loss.",
        "In each state, call it on the result of every action. Then move on by the policy's own.",
    ],
    moral="The pairs hold only features and costs, so the classifier needs to know no problem.",
)
costs.solution(ours.cost_vectors)


def _costs(problem: Any, loss: Any, policy: Any, slip: str = "") -> Any:
    def value(s: Any) -> float:
        return loss(s) if problem.is_goal(s) else value(problem.result(s, policy(problem, s)))

    s = problem.initial
    while not problem.is_goal(s):
        q = {a: value(problem.result(s, a)) for a in problem.actions(s)}
        least = {"losses": 0, "advantages": value(s)}.get(slip, min(q.values()))
        yield tuple(problem.features(s, a) for a in q), tuple(q[a] - least for a in q)
        s = problem.result(s, min(q, key=q.__getitem__) if slip == "best" else policy(problem, s))


_add_answers(
    costs,
    _costs,
    losses="Those are the losses. A regret is a loss minus the least loss in that state.",
    advantages="You subtract the loss of the policy's own action. Subtract the least loss.",
    best="Your roll-in takes the cheapest action. It must follow the policy, even astray.",
)


perceptron = Exercise(
    "16-perceptron",
    "A cost-sensitive perceptron",
    case=trials.perceptron_case,
    use=trials.try_perceptron,
    oracle=trials.perceptron_oracle,
    hints=[
        "Score the options once. Both the prediction and the target come from those scores.",
        "`max` returns the first of several that tie.",
        "Call `scorer.averaged()` once, after the loop. Then define the policy, and return it.",
    ],
    moral="A trained classifier is a policy, so it can go straight back into `cost_vectors`.",
)
perceptron.solution(ours.cost_perceptron)


def _perceptron(data: Any, scorer: Any, slip: str = "") -> Any:
    for options, costs in data:
        ranked = sorted(range(len(costs)), key=lambda i: -scorer.score(options[i]))
        target = costs.index(0) if slip == "first" else min(ranked, key=costs.__getitem__)
        if regret := costs[ranked[0]]:
            scorer.add(options[ranked[0]], -1 if slip == "unit" else -regret)
            scorer.add(options[target], 1 if slip == "unit" else regret)
        scorer.tick()
    score = scorer.score if slip == "last" else scorer.averaged()
    return lambda p, s: min(p.actions(s), key=lambda a: -score(p.features(s, a)))


_add_answers(
    perceptron,
    _perceptron,
    unit="All your steps have size 1. A step's size is the cost of the prediction.",
    first="Your target is the first action that costs 0. Take the best-scoring of those.",
    last="Your training is right, but your policy uses the last weights, not the mean.",
)


searn = Exercise(
    "16-searn",
    "SEARN",
    case=trials.searn_case,
    use=trials.try_searn,
    judge=trials.judge_searn,
    hints=[
        "Keep a list of classifiers, and a list of shares that begins with the teacher's.",
        "`rng.choices(policies, shares)[0]` draws a policy, and the shares need not add up to 1. "
        "Draw inside the mixture's function, so that each decision gets a new draw.",
        "After a round, multiply every share by 1 − β, and give the new classifier β.",
    ],
    moral="That was the last part. Now put them together.",
)
searn.solution(ours.searn)


def _searn(
    examples: Any, collect: Any, learn: Any, rounds: int, beta: float, rng: Random, slip: str = ""
) -> Any:
    learned: list[Any] = []

    def mixture(teacher: list[Any]) -> Any:
        shares = searn_probabilities(beta, len(learned), reference=bool(teacher))
        policies = [*teacher, *learned]

        def draw() -> Any:
            left = rng.random()
            return next((p for p, s in zip(policies, shares) if (left := left - s) < 0), None)

        return draw() if slip == "once" else lambda problem, state: draw()(problem, state)

    data: list[Any] = []
    for _ in range(rounds):
        data = data if slip == "old_data" else []
        for x, loss, teacher in reversed(examples):
            data.extend(collect(x, loss, mixture([examples[0][2] if slip == "one" else teacher])))
        learned.append(learn(data))
    return learned[-1] if slip == "last" else mixture([])


_add_answers(
    searn,
    _searn,
    once="You draw one policy for a whole run. A mixture draws afresh at every decision.",
    old_data="You keep the earlier rounds' data. SEARN keeps the old classifiers instead.",
    one="You use the first example's teacher for them all. Each has its own.",
    last="You return the last classifier. The final policy is the mixture of them all.",
)


def _as_map(answer: Answer) -> dict[str, dict[str, str]]:
    rooms = answer()
    if not isinstance(rooms, Mapping) or not 1 <= len(rooms) <= 20 or "out" in rooms:
        raise Complaint('Return a dict of 1 to 20 rooms, none of which is named "out".')
    for room, doors in rooms.items():
        if not isinstance(doors, Mapping) or not 1 <= len(doors) <= 20:
            raise Complaint(f"The room `{room!r}` needs a dict of 1 to 20 doors.")
        if not all(there in [*rooms, "out"] for there in doors.values()):
            raise Complaint(f'Each door of `{room!r}` must lead to one of your rooms, or to "out".')
    return {room: dict(doors) for room, doors in rooms.items()}


def _wanders(rooms: dict[str, dict[str, str]]) -> str | None:
    graph = nx.DiGraph([(there, room) for room in rooms for there in rooms[room].values()])
    far = nx.shortest_path_length(graph, "out") if "out" in graph else {}
    if trapped := [room for room in rooms if room not in far]:
        return f"Not even the teacher can get out from `{trapped[0]!r}`."
    maze = SimpleNamespace(  # A state is a room, and the steps taken so far.
        initial=(next(iter(rooms)), 0),
        actions=lambda state: list(rooms[state[0]]),
        result=lambda state, door: (rooms[state[0]][door], state[1] + 1),
        is_goal=lambda state: state[0] == "out",
        features=lambda state, door: {door: 1},
    )

    def teacher(_: Any, state: Any) -> str:
        return min(rooms[state[0]], key=lambda door: far[rooms[state[0]][door]])

    data = ours.cost_vectors(maze, lambda state: state[1], teacher)
    policy, state = ours.cost_perceptron(data * 3, ours.new_scorer()), maze.initial
    for steps in count(1):
        state = maze.result(state, policy(maze, state))
        if maze.is_goal(state) or steps > len(rooms):
            break
    return f"The learned policy gets out at step {steps}." if maze.is_goal(state) else None


endless = Exercise(
    "16-break-ending",
    "Break your program",
    kind="break",
    use=_as_map,
    judge=_wanders,
    hints=[
        "The policy cannot see which room it is in. It only ranks the doors' names.",
        "Use two rooms with the same two doors. Let the right door of one be wrong in the other.",
    ],
    moral="The learned policy goes round for ever, and so would your `while` loop. The library "
    "notices a state that repeats, and limits the number of steps.",
)


@endless.solution
def rooms() -> Any:
    """Return {room: {door: where it leads}}, such as {"a": {"red": "b"}, "b": {"red": "out"}}.

    The walk starts in the first room, and its goal is "out"."""
    return {"a": {"red": "b", "blue": "a"}, "b": {"red": "a", "blue": "out"}}


@endless.alternative
def _corridor() -> Any:
    return {1: {"x": 1, "y": 2}, 2: {"x": 3, "y": 2}, 3: {"x": "out"}}


@endless.mistake("One door is right in every room, and that is easy to learn.")
def _always_red() -> Any:
    return {"a": {"red": "b", "blue": "a"}, "b": {"red": "out", "blue": "a"}}
