"""Frames for LaSO: the search's panels, plus the error, the siblings and the weights."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from l2s_lab.learning import Update
from l2s_lab.search import Example, SearchStep
from l2s_lab.search.problem import Features
from l2s_lab.views.panels import Frame, Row, Table, reworded, text
from l2s_lab.views.search_frames import Scene
from l2s_lab.views.stepper import opening

MAX_WEIGHTS = 12
CODE = {
    "queue ← [initial node]": "",
    "loop:": "",
    "  node ← pop the front of the queue": "pop goal error",
    "  if error of type 1 or type 2:": "pop error",
    "    sibs ← siblings(node, y)": "siblings",
    "    w ← w + update(sibs, node, queue)": "update",
    "    queue ← enqueue([], rescored sibs)": "restart",
    "  else if node is a goal: return w": "goal",
    "  else:": "",
    "    children ← expand(node)": "expand",
    "    queue ← enqueue(queue, children)": "expand",
}
# These two rules learn at most once from an example, and do not go on from the siblings.
FOR_EARLY = {
    "sibs ← siblings": "sib ← best of siblings",
    "update(sibs, node, queue)": "Δ(sib, node)",
    "queue ← enqueue([], rescored sibs)": "return w",
}
MAX_VIOLATION = {
    "queue ← [initial node]": "",
    "loop:": "",
    "  node ← pop the front of the queue": "pop goal",
    "  if node is a goal: leave the loop": "pop goal",
    "  children ← expand(node)": "expand",
    "  queue ← enqueue(queue, children)": "expand",
    "if node is not y-good:": "error",
    "  node ← the wrong front node that led its best sibling, sib, by most": "error siblings",
    "  w ← w + Δ(sib, node)": "update",
}
VARIANTS = {
    "mean": reworded(CODE, {"update(sibs, node, queue)": "Δ(sibs, node + queue)"}),
    "best": reworded(CODE, {"update(sibs, node, queue)": "Δ(sibs, node)"}),
    "early": reworded(CODE, FOR_EARLY),
    "max-violation": MAX_VIOLATION,
}
ERRORS = {
    1: "neither it nor any queued node is y-good: a type 1 error.",
    2: "it is a goal but not y-good, though a y-good node is queued: a type 2 error.",
}


def laso_frames(
    example: Example,
    steps: Iterable[SearchStep | Update],
    weights: Features | None = None,
    *,
    update: str = "",
    level: bool = False,
) -> list[Frame]:
    """Frames for the steps of `laso`. Give the starting `weights` to list them throughout.

    `update`, named as for `LaSO`, and `level` word the pseudocode. The kinds are those of
    `search_frames`; an error gives "error", "siblings", "update" and perhaps "restart".
    """
    w = dict(weights or {})  # copied before the steps run, for they may change the original
    title = "Weights changed by this example" if weights is None else "Weights that are not 0"
    steps, stopped = opening(steps)
    code, table = VARIANTS.get(update, CODE), _largest(title, w, {"w": w}, "None so far.")
    scene = Scene(example.problem, steps, "LaSO", code, level, example.is_good_node)
    frames: list[Frame] = []
    for step in steps:
        if isinstance(step, Update):
            frames += _mend(scene, step, _error(scene, example, step, update), table)
            w |= step.w_after
            table = _largest(title, w, {"w": w}, "None so far.")
            if step.after:
                frames.append(_restart(scene, step, table))
            continue
        good = [node for node in step.before if example.is_good_node(node)]
        if example.problem.is_goal(step.node.state):
            ending = "a y-good goal, so this example is done"
            ending = ending if step.node in good else "a goal, but not a y-good one"
            frames.append(scene.pop("goal", step, f"it is {ending}", table))
        else:
            why = "nothing is y-good, but this update rule finishes the search first"
            why = f"{scene.name(good[0])} is y-good, so there is no error" if good else why
            frames += [scene.pop("pop", step, why, table), scene.expand(step, table)]
    return frames + stopped


def _error(scene: Scene, example: Example, step: Update, update: str) -> str:
    """What went wrong."""
    if update == "max-violation":
        return (
            f"Looking back, the gold prefix was furthest behind at depth {step.node.depth}, "
            f"where {scene.name(step.node)} led it by {text(step.node.g - step.siblings[0].g)}."
        )
    caption = f"{scene.popping(step)}; {ERRORS[step.error]}"
    if example.is_good(step.node.state) and not example.is_good_node(step.node):
        caption += " Its state is y-good, but this node came to it by a detour."
    return caption


def _mend(scene: Scene, step: Update, error: str, weights: Table) -> Iterator[Frame]:
    """The frames of an error, its siblings and its update."""
    roles = {node: "active" if node is step.node else "live" for node in step.before}
    popped, queue = scene.picture(step.node), scene.table(f"Queue: type {step.error} error", roles)
    yield scene.frame("error", error, [*popped, scene.graph(roles)], queue, weights)

    sibs = sorted(step.siblings, key=scene.order)
    as_siblings = dict.fromkeys(sibs, "sibling")
    first = scene.picture(sibs[0], "A sibling" if sibs[1:] else "The sibling")
    drawings = [*popped, *first, scene.graph(roles | as_siblings)]
    listed = scene.table("Siblings", as_siblings)
    they = "these are the siblings" if sibs[1:] else "this is the sibling"
    caption = f"The search should be at {scene.names(sibs)}: {they} of {scene.name(step.node)}."
    yield scene.frame("siblings", caption, drawings, queue, listed)

    columns = {"w before": step.w_before, "Δ": step.delta, "w after": step.w_after}
    changes = _largest("Update", step.delta, columns, "Δ = 0")
    yield scene.frame("update", _learned(step), drawings, changes, queue, listed)


def _restart(scene: Scene, step: Update, weights: Table) -> Frame:
    scene.restart()
    roles = dict.fromkeys(step.after, "live")
    drawings = [*scene.picture(step.after[0], "The front of the queue"), scene.graph(roles)]
    names = scene.names(step.after)
    caption = f"Clear the queue and go on from {names}, scored with the new weights."
    return scene.frame("restart", caption, drawings, scene.table("Queue", roles), weights)


def feature_name(feature: Any) -> str:
    """A feature as text; a pair (what is seen, the action) reads "seen → action"."""
    if isinstance(feature, tuple) and len(feature) == 2:
        return f"{seen_name(feature[0])} → {feature[1]}"
    return str(feature)


def seen_name(seen: Any) -> str:
    """The part of a feature that is not the action, as text."""
    parts = seen if isinstance(seen, tuple) else [seen]
    return " ".join("-" if part is None else str(part) for part in parts)


def _size(value: Any) -> Any:
    """A number as it is; for a network's array of weights, its length."""
    return float(np.linalg.norm(value)) if isinstance(value, np.ndarray) else value


def _largest(title: str, vector: Features, columns: Mapping[str, Features], empty: str) -> Table:
    """A row of `columns` for each of the vector's largest features; with none, the note `empty`."""
    features = [f for f, value in vector.items() if abs(_size(value)) > 1e-12]
    # Among equal weights, prefer short names, since those are the simplest features.
    features.sort(key=lambda f: (-abs(_size(vector[f])), len(feature_name(f)), feature_name(f)))
    note = f"The {MAX_WEIGHTS} largest of {len(features):,}." if len(features) > MAX_WEIGHTS else ""
    if any(isinstance(value, np.ndarray) for value in vector.values()):
        note += " An array is shown by its norm."
    shown = sorted(features[:MAX_WEIGHTS], key=feature_name)
    rows = [Row([feature_name(f), *(_size(v[f]) for v in columns.values())]) for f in shown]
    return Table(title, ["feature", *columns], rows, note if rows else empty)


def _learned(step: Update) -> str:
    """What the update did. It gives no reasons, since Δ may come from a learner's wrong code."""
    changes = {f: d for f, d in step.delta.items() if abs(_size(d)) > 1e-12}
    if not changes:
        return "Δ is zero, so nothing is learned."
    if any(isinstance(d, np.ndarray) for d in changes.values()):
        return "Add Δ, the gradient of the siblings' lead, to the network's weights."

    effects = []
    for verb, sign in [("raises", 1), ("lowers", -1)]:
        if names := sorted(feature_name(f) for f, d in changes.items() if sign * d > 0):
            which = ", ".join(names) if len(names) <= 3 else f"{len(names)} weights"
            effects.append(f"{verb} {which}")
    caption = f"Add Δ to w, which {' and '.join(effects)}"
    if step.is_violation:
        return f"{caption}."
    return f"{caption}, although w·Δ > 0: the weights already pointed this way."
