"""Frames for roll-in and roll-out: each deviation, its loss, the costs, and SEARN's mixture."""

from collections.abc import Iterable, Sequence
from math import inf

import networkx as nx

from l2s_lab.learning import Deviation, searn_probabilities
from l2s_lab.search import Example
from l2s_lab.search.problem import State
from l2s_lab.tasks.labelling import Labelled
from l2s_lab.views.graphs import GraphPanel, Look, bracketed, name_of
from l2s_lab.views.panels import Drawing, Frame, Row, Table, listing, reworded, state_panels, text
from l2s_lab.views.stepper import opening

MAX_ACTIONS, MAX_COLUMNS, MAX_EXAMPLES, ROUNDS = 10, 5, 8, 4
SUBSCRIPTS = "₀₁₂₃₄"
CODE = {
    "for each state on the roll-in path:": "roll-in",
    "  for each legal action:": "roll-out",
    "    take it, then roll out to a goal": "roll-out",
    "    note that goal's loss": "roll-out",
    "  costs ← losses − least loss": "costs",
    "  keep (state, costs) as an example": "costs",
}
RETRAIN = ("train a classifier h on the examples", "π ← the mixture β h + (1 − β) π")
NO_ROLL_OUT = {
    "take it, then roll out to a goal": "ask if the reference accepts it",
    "that goal's loss": "the loss 0 if so, else 1",
}


def searn_frames(
    example: Example, steps: Iterable[Deviation], beta: float | None = None
) -> list[Frame]:
    """Frames for the steps of `deviations`. With `beta`, they are SEARN's second round.

    Each state gives the kinds "roll-in", "roll-out" (one for each action) and "costs".
    With `beta`, "mixture" frames end the run; one too long to show ends with "stopped".
    """
    problem, (steps, stopped) = example.problem, opening(steps)
    code = CODE if beta is None else CODE | dict.fromkeys(RETRAIN, "mixture")
    worded = reworded(code, {} if any(step.paths for step in steps) else NO_ROLL_OUT)
    mixture = [] if beta is None else [_mixture(beta, 1)]
    frames: list[Frame] = []
    kept: list[Row] = []

    def add(kind: str, caption: str, *panels: Drawing | Table, active: bool = True) -> None:
        note = f"The last {MAX_EXAMPLES} of {len(kept)}." if len(kept) > MAX_EXAMPLES else ""
        rows = kept[-MAX_EXAMPLES:]
        data = Table("Examples so far", ["state", "costs"], rows, note if kept else "None yet.")
        last = [] if kind == "mixture" else mixture
        shown = [*panels, data, listing("Algorithm", worded, kind if active else ""), *last]
        frames.append(Frame(caption, shown, kind=kind))

    for t, step in enumerate(steps):
        trail = [s.state for s in steps[: t + 1]]
        tried = [i for i in range(len(step.actions)) if not step.paths or step.paths[i]]
        cheapest = sorted(tried, key=step.losses.__getitem__)
        shown = sorted(cheapest[:MAX_ACTIONS])
        fan = _Fan(example, trail, step, shown)
        came = f"takes {steps[t - 1].taken} and reaches" if t else "starts at"
        caption = f"The roll-in {came} {bracketed(problem, step.state)}, "
        caption += "where each action will now be costed."
        if step.state in trail[:-1] and len(set(trail)) == t:
            caption += " It has been here before, so the reference takes over the roll-in."
        add("roll-in", caption, *fan.panels([], None))
        for n, i in enumerate(shown if step.paths else [], 1):
            caption = f"Try {step.actions[i]}: {_outcome(example, step, i)}."
            add("roll-out", caption, *fan.panels(shown[:n], i))
        vector = ", ".join(text(step.regrets[i]) for i in shown)
        vector += ", …" if len(shown) < len(step.actions) else ""
        kept.append(Row([name_of(problem, step.state), vector]))
        add("costs", _conclusion(step, vector), *fan.panels(shown, cheapest[0], done=True))
    if beta is not None and frames and not stopped:
        for n in range(2, ROUNDS + 1):
            source = "These examples, with those of the other inputs," if n == 2 else "New examples"
            caption = (
                f"{source} train h{SUBSCRIPTS[n]}, which takes the share β = {beta:g} of the "
                f"mixture and leaves the reference {(1 - beta) ** n:.1%}."
            )
            add("mixture", caption, _mixture(beta, n))
        caption = "The reference needs the gold, so it is removed and the other shares scale up."
        add("mixture", caption, _mixture(beta, ROUNDS, final=True), active=False)
    return frames + stopped


def _conclusion(step: Deviation, vector: str) -> str:
    """Where the costs come from, and which actions are cheapest."""
    best = [str(action) for action, regret in zip(step.actions, step.regrets) if regret == 0]
    if len(best) > 6:
        best[2:] = [f"{len(best) - 2} more"]
    verdict = f"{' and '.join(best)} {'are' if best[1:] else 'is'} cheapest"
    verdict = verdict if any(step.regrets) else "no action is better than another"
    source = f"Subtract the least loss, {text(min(step.losses))},"
    source = source if step.paths else "Ask the reference, with no roll-out,"
    return f"{source} to get the costs ({vector}): here {verdict}."


def _outcome(example: Example, step: Deviation, i: int) -> str:
    """How the roll-out of action number `i` ended."""
    path, loss = step.paths[i], text(step.losses[i])
    end = bracketed(example.problem, path[-1])
    if example.problem.is_goal(path[-1]):
        if example.loss(path[-1]) == inf:
            return f"the roll-out ends at {end}; its infinite loss counts as the worst, {loss}"
        how = "the roll-out policy finishes with" if len(path) > 1 else "that completes"
        steps_count = step.losses[i] != example.loss(path[-1])
        steps = f", counting the length of the way, {len(path)}," if steps_count else ""
        return f"{how} {end}, whose loss{steps} is {loss}"
    if path[-1] in (step.state, *path[:-1]):
        return f"the roll-out comes back to {end}; such a cycle counts as the worst loss, {loss}"
    if not example.problem.actions(path[-1]):
        return f"the roll-out meets a dead end, {end}, which counts as the worst loss, {loss}"
    return f"the roll-out stops short, at {end}"


class _Fan:
    """The roll-in path up to one state, and the roll-outs that fan out from there."""

    def __init__(
        self, example: Example, trail: Sequence[State], step: Deviation, shown: Sequence[int]
    ) -> None:
        result = example.problem.result
        whole = step.paths or [(result(step.state, action),) for action in step.actions]
        # To stay legible, drop the start of the roll-in, and then the middle of a long roll-out.
        columns = MAX_COLUMNS if example.problem.picture(step.state) is None else 3
        paths = {i: whole[i][:-1][: columns - 2] + whole[i][-1:] for i in shown}
        room = columns - max(map(len, paths.values()))
        self.example, self.step, self.earlier = example, step, max(len(trail) - room, 0)
        self.skips = any(len(path) < len(whole[i]) for i, path in paths.items())
        # A box is a column and a state, since a path with a cycle meets a state twice.
        self.trail = list(enumerate(trail[-room:]))
        self.paths = {i: list(enumerate(path, len(self.trail))) for i, path in paths.items()}
        graph = nx.DiGraph()
        for i, path in self.paths.items():
            boxes = [*self.trail, *path]
            graph.add_nodes_from((box, {"depth": box[0], "state": box[1]}) for box in boxes)
            nx.add_path(graph, boxes)
            if len(path) < len(whole[i]):
                graph.edges[boxes[-2], boxes[-1]]["skips"] = True
        tag_length = 3 + max(len(text(loss)) for loss in step.losses)
        self.panel = GraphPanel(example.problem, graph, tag_length)

    def panels(
        self, tried: list[int], end: int | None, done: bool = False
    ) -> list[Drawing | Table]:
        """The present state, the actions `tried` there, and where roll-out number `end` ends."""
        problem, step = self.example.problem, self.step
        graph = self._draw(tried, None if done else end)
        table = _costs(self.example, step, tried, done)
        pictures = state_panels(problem, step.state, "The roll-in is at")
        if end is not None and step.paths:
            title = f"The roll-out after {step.actions[end]} ends at"
            pictures += state_panels(problem, step.paths[end][-1], title)
        return [*pictures, table, graph] if pictures else [graph, table]

    def _draw(self, tried: Sequence[int], active: int | None) -> Drawing:
        looks: dict[State, Look] = {path[0]: Look("dropped") for path in self.paths.values()}
        looks |= dict.fromkeys(self.trail, Look("live"))
        for i in tried:
            *middle, end = self.paths[i]
            role = "active" if i == active else "past"
            looks |= dict.fromkeys(middle, Look(role))
            looks[end] = Look(role, tag=f"[{text(self.step.losses[i])}]")
        key = "bold: roll-in · dashed: still to try · ▶ this try · in brackets: loss"
        key += " · dotted line: steps left out" if self.skips else ""
        key += f" · earlier states left out: {self.earlier}" if self.earlier else ""
        return self.panel.draw("Roll-in and roll-outs", looks, key)


def _costs(example: Example, step: Deviation, tried: Sequence[int], done: bool) -> Table:
    rows = []
    for i in tried:
        end = name_of(example.problem, step.paths[i][-1]) if step.paths else "no roll-out"
        cells = [str(step.actions[i]), end, step.losses[i], step.regrets[i] if done else ""]
        mark = "active" if not done and i == tried[-1] else ""
        rows.append(Row(cells, "good" if done and step.regrets[i] == 0 else mark))
    note = ""
    if isinstance(example, Labelled):
        note = f"Gold: {name_of(example.problem, example.gold, 60)}."
    if len(step.actions) > MAX_ACTIONS:
        note += f" The {MAX_ACTIONS} cheapest of {len(step.actions)} actions are shown."
    return Table("Deviations", ["action", "ends at", "loss", "cost"], rows, note)


def _mixture(beta: float, rounds: int, final: bool = False) -> Table:
    chances = {f"π{SUBSCRIPTS[n]}": searn_probabilities(beta, n) for n in range(rounds + 1)}
    if final:
        chances["final"] = [0, *searn_probabilities(beta, rounds, reference=False)]
    rows: list[Row] = []
    for name, shares in chances.items():
        cells = [f"{share:.1%}" for share in shares] + [""] * (ROUNDS + 1 - len(shares))
        rows.append(Row([name, *cells], "active" if len(rows) == len(chances) - 1 else ""))
    columns = ["policy", "ref", *(f"h{n}" for n in SUBSCRIPTS[1 : ROUNDS + 1])]
    return Table("The mixture, round by round", columns, rows)
