"""Why a trained model predicts what it does: each feature's share of each step's score."""

from collections.abc import Mapping
from typing import Any

from l2s_lab.learning import Learner
from l2s_lab.learning.explanation import Decision
from l2s_lab.search import Example, Problem
from l2s_lab.search.problem import Action
from l2s_lab.views.explorers import headed, problem_of
from l2s_lab.views.graphs import bracketed
from l2s_lab.views.laso_frames import seen_name
from l2s_lab.views.panels import Frame, Row, Table, state_panels, text
from l2s_lab.views.search_frames import MAX_ROWS
from l2s_lab.views.stepper import Stepper, opening


def explain(model: Learner, subject: Problem | Example) -> Stepper:
    """Step through a trained model's prediction for a problem or an example.

    Each "decision" frame compares the chosen action with its best rival, feature by feature.
    The last frame is the "goal", with its loss if there is an example.
    """
    if not isinstance(model, Learner):
        raise TypeError(
            "Give a trained LaSO, SEARN, DAgger or LOLS first: explain(model, problem)."
        )
    problem = problem_of(subject)
    decisions, stopped = opening(model.decisions(problem))
    frames = [_frame(problem, decision) for decision in decisions]
    end = problem.result(decisions[-1].state, decisions[-1].taken) if frames else problem.initial
    name = bracketed(problem, end)
    if stopped:
        frames += stopped
    elif problem.is_goal(end):
        loss = f", whose loss is {text(subject.loss(end))}" if isinstance(subject, Example) else ""
        picture = state_panels(problem, end, "The prediction")
        frames.append(Frame(f"The prediction is {name}{loss}.", picture, kind="goal"))
    else:
        caption = f"It reaches no goal: {name} is a dead end, or was met before."
        frames.append(Frame(caption, state_panels(problem, end, "The end")))
    return headed(frames, subject)


def _frame(problem: Problem, decision: Decision) -> Frame:
    taken, scores = decision.taken, decision.scores
    chosen = decision.actions.index(taken)
    others = sorted((i for i in range(len(scores)) if i != chosen), key=lambda i: -scores[i])
    rows = [Row([str(taken), scores[chosen]], "active")]
    rows += [Row([str(decision.actions[i]), scores[i]]) for i in others[: MAX_ROWS - 1]]
    note = f"and {len(scores) - len(rows):,} more" if len(scores) > len(rows) else ""
    tables = [Table("Scores", ["action", "score"], rows, note)]
    caption = f"At {bracketed(problem, decision.state)}, the model takes {taken}, "
    if others:
        rival, lead = decision.actions[others[0]], scores[chosen] - scores[others[0]]
        if lead > 0:
            caption += f"which leads {rival} by {text(lead)}."
        elif lead == 0:
            caption += f"which ties with {rival}."
        else:
            caption += f"which trails {rival} here by {text(-lead)}: "
            caption += "the search compares whole paths."
        tables.insert(0, _shares(decision, rival))
    else:
        caption += "the only legal action."
    return Frame(caption, [*state_panels(problem, decision.state), *tables], kind="decision")


def _shares(decision: Decision, rival: Action) -> Table:
    """The two scores, split by feature. Those that make the most difference come first."""
    taken = decision.taken
    title, columns = f"{taken} against {rival}", ["feature", str(taken), str(rival), "difference"]
    first, second = decision.shares(taken), decision.shares(rival)
    if first is None or second is None:
        return Table(title, columns, [], "The score is not linear, so features have no shares.")
    ours, theirs = _by_feature(first, taken), _by_feature(second, rival)
    gaps = {f: ours.get(f, 0) - theirs.get(f, 0) for f in ours | theirs}
    used = [f for f in gaps if ours.get(f) or theirs.get(f)]
    used.sort(key=lambda f: -abs(gaps[f]))

    def row(name: str, features: list[Any], mark: str = "") -> Row:
        a, b = (sum(side.get(f, 0) for f in features) for side in (ours, theirs))
        return Row([name, a, b, a - b], mark)

    marks = {f: "good" if gap > 0 else "bad" if gap < 0 else "" for f, gap in gaps.items()}
    rows = [row(seen_name(f), [f], marks[f]) for f in used[:MAX_ROWS]]
    if rest := used[MAX_ROWS:]:
        rows.append(row(f"{len(rest):,} more", rest))
    note = f"A share is weight × value. A difference above 0 favours {taken}."
    return Table(title, columns, [*rows, row("score", used, "active")], note)


def _by_feature(shares: Mapping[Any, float], action: Action) -> dict[Any, float]:
    """Drop the action from each pair (what is seen, action), so that two actions' rows line up."""
    merged: dict[Any, float] = {}
    for name, share in shares.items():
        seen = name[0] if isinstance(name, tuple) and name[1:] == (action,) else name
        merged[seen] = merged.get(seen, 0) + share
    return merged
