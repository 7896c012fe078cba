"""The search, LaSO and SEARN steppers with their controls, on any example or a real word."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from types import EllipsisType
from typing import Any

import numpy as np

from l2s_lab.learning import SEARN, Deviation, LaSO, Learner, LinearScorer, Scorer, deviations
from l2s_lab.learning.policies import Mixture, Policy, random_policy, reference_policy
from l2s_lab.learning.scorers import ExactScorer
from l2s_lab.search import Example, Problem, loop
from l2s_lab.search.problem import Features, State
from l2s_lab.tasks import stress
from l2s_lab.tasks.labelling import Labelled, abc
from l2s_lab.views.controls import Explorer, Slider, choice, typed
from l2s_lab.views.laso_frames import laso_frames
from l2s_lab.views.panels import Frame
from l2s_lab.views.search_frames import search_frames
from l2s_lab.views.searn_frames import searn_frames
from l2s_lab.views.stepper import Stepper

# No limit is 0 here, because a drop-down list cannot select None.
WIDTHS = {"1 (greedy)": 1, "2": 2, "3": 3, "4": 4, "8": 8, "no limit": 0}
UPDATES = {"mean": "mean", "best node": "best"}
ORDERS = {"left to right": False, "any order": True}
POLICIES = ["reference", "learned", "mixture", "random"]
WORDS = 300  # few enough to train at once, and to leave errors worth watching


def search_explorer(
    problem: Problem | Example | None = None,
    scorer: Scorer | Learner | None = None,
    *,
    beam: int | None | EllipsisType = ...,
    search: str = "",
    heuristics: dict[str, Callable[[State], float]] | None = None,
    word: str = "banana",
) -> Explorer:
    """Step through the search of a problem or example, or of a real `word` under a small model.

    With no `scorer` every step scores 0. `heuristics` adds a list of named ones to choose from.
    The search starts as best-first at beam 1. Given a trained model as the `scorer`, it starts as
    that of the model's `predict(beam=...)`.
    """
    if problem is None and scorer is not None:
        raise ValueError("Give a problem with the scorer, or neither and a word.")
    named, own = heuristics or {}, _settings_of(scorer)
    given = _scorer_of(scorer) if isinstance(scorer, Learner) else scorer or LinearScorer()

    def draw(beam: int, search: str, h: str = "", word: str = "") -> Stepper:
        subject = stress.example(word) if problem is None else problem
        space, level = problem_of(subject), search == "level"
        score = _word_scorer() if problem is None else given
        estimate = named[h] if h else own.heuristic(space)
        steps = loop.search(space, score, loop.beam(beam or None), level=level, h=estimate)
        return headed(search_frames(space, steps, level=level), subject)

    controls = {"word": typed("Word", word)} if problem is None else {}
    controls |= _search_controls(own, beam, search)
    if named:
        controls["h"] = choice("Heuristic", list(named), next(iter(named)))
    return Explorer(draw, **controls)


def laso_explorer(
    gold: str | Example = "ABC",
    weights: str | Features | Learner = "",
    *,
    beam: int | None | EllipsisType = ...,
    search: str = "",
    update: str = "",
    any_order: bool = False,
    word: str | None = None,
    h: Callable[..., float] | None = None,
) -> Explorer:
    """Step through one LaSO pass over an example, or over the toy space with this gold.

    It starts from `weights`: a dict, or for the toy space text such as "pA=3, rC=5/2".
    With `word`, the pass is over that word, from zero weights or a small trained model's.
    `h` is a heuristic, as for `LaSO`. The pass is best-first at beam 1, with the mean update.
    A trained model in place of `weights` lends a copy of its weights, and its settings.
    """
    own, controls = _settings_of(weights), _input_control(gold, word)
    if isinstance(weights, Learner) and (controls or not isinstance(_scorer_of(weights), Scorer)):
        raise TypeError("Give an Example, and a model that has one set of weights to update.")

    def draw(
        beam: int,
        search: str,
        update: str,
        gold: Any = gold,
        weights: Any = weights,
        word: str | None = None,
        any_order: bool = False,
        trained: bool = False,
    ) -> Stepper:
        example, listed = _example(gold, word, any_order), None
        if isinstance(weights, Learner):
            scorer = copy.deepcopy(_scorer_of(weights))
        elif word is not None:
            scorer = LinearScorer(_word_scorer().weights if trained else {})
        else:
            listed = parse_weights(weights) if isinstance(weights, str) else weights
            scorer = LinearScorer(listed) if example is gold else ExactScorer(listed)
        learner = replace(own, beam=beam or None, search=search, update=update, h=h or own.h)
        steps = learner.steps(example, scorer)
        frames = laso_frames(example, steps, listed, update=update, level=search == "level")
        return headed(frames, example)

    controls |= _search_controls(own, beam, search)
    controls["update"] = _choice_including("Update", UPDATES, update or own.update)
    if "word" in controls:
        starts = {"zero": False, f"after {WORDS} words": True}
        controls["trained"] = choice("Starting weights", starts, False)
    elif "gold" in controls:
        if isinstance(weights, Mapping):
            weights = ", ".join(f"{feature}={value}" for feature, value in weights.items())
        controls["any_order"] = choice("Order", ORDERS, any_order)
        controls["weights"] = typed("Starting weights", str(weights), 520, restarts=False)
    return Explorer(draw, **controls)


def searn_explorer(
    gold: str | Example = "ABCAA",
    learned: Policy | Learner | None = None,
    *,
    roll_in: str = "learned",
    roll_out: str = "learned",
    beta: float = 0.5,
    word: str | None = None,
) -> Explorer:
    """Step through SEARN's second round on an example, or on the toy space with this gold.

    `learned`, a policy or a trained model, is the first round's classifier. By default it is
    trained on that example alone; on the toy space it says A, then C, then repeats its last
    label; and with `word` it is trained on a few hundred words.
    """
    if learned is None and isinstance(gold, Example):
        learned = SEARN(epochs=1).fit([gold])
    model = learned or (repeater if word is None else _word_policy())

    def draw(beta: float, gold: Any = gold, word: str | None = None, **names: str) -> Stepper:
        example = _example(gold, word)
        steps = named_deviations(example, model, beta=beta, **names)
        return headed(searn_frames(example, steps, beta), example)

    return Explorer(
        draw,
        **_input_control(gold, word),
        roll_in=choice("Roll-in", POLICIES, roll_in),
        roll_out=choice("Roll-out", POLICIES, roll_out),
        beta=Slider("β", beta, 0.05, 1, 0.05),
    )


def named_deviations(
    example: Example, model: Policy | Learner, roll_in: str, roll_out: str, beta: float
) -> Iterator[Deviation]:
    """`deviations` with two of the POLICIES. The `model` is "learned", and β of the "mixture"."""

    def policy(name: str, seed: int) -> Policy:
        reference, learned = reference_policy(example), _policy_of(model, example.problem)
        if name == "mixture":
            return Mixture([reference, learned], [1 - beta, beta], seed)
        if name == "random":
            return random_policy(seed)
        return reference if name == "reference" else learned

    # Each has its own random numbers, so the choice of roll-out cannot move the roll-in.
    teacher = getattr(model, "has_teacher", True)
    return deviations(example, policy(roll_in, 0), policy(roll_out, 1), teacher=teacher)


def parse_weights(typed_text: str) -> dict[str, Fraction]:
    """Read toy weights as people type them: "pA=3, rC=5/2", "PA 3; rc: 2.5" or a dict's text."""
    cleaned = re.sub(r"""[{}'"]""", "", typed_text).replace("−", "-")
    pair = re.compile(r"([p-z])([a-c])\s*[=:]?\s*([-+]?(?:\d+/[1-9]\d*|\d*\.?\d+))", re.IGNORECASE)
    if rest := pair.sub("", cleaned).strip(" ,;\t"):
        raise ValueError(f"Cannot read {rest!r} among the weights. Write them as pA=3, rC=5/2.")
    found = [(p.lower() + y.upper(), Fraction(w)) for p, y, w in pair.findall(cleaned)]
    if len(dict(found)) < len(found):
        raise ValueError("A feature is named twice among the weights.")
    return dict(found)


def _input_control(gold: object, word: str | None) -> dict[str, Any]:
    """The box in which the input is typed: a word, or a toy gold. An example needs none."""
    if isinstance(gold, Example):
        return {}
    if not isinstance(gold, str):
        raise TypeError(f'Give an Example, or a gold such as "ABC", not a {type(gold).__name__}.')
    return {"gold": typed("Gold", gold, 130)} if word is None else {"word": typed("Word", word)}


def _example(gold: str | Example, word: str | None, any_order: bool = False) -> Example:
    if word is not None:
        return stress.example(word)
    return gold if isinstance(gold, Example) else abc(gold, any_order=any_order)


def _search_controls(own: LaSO, beam: int | None | EllipsisType, search: str) -> dict[str, Any]:
    """The lists of beams and searches. They start as given, or else as the model's `own`."""
    beam, search = own.beam if beam is ... else beam, search or own.search
    widths = _choice_including("Beam", WIDTHS, beam or 0)
    return {"beam": widths, "search": choice("Search", ["best-first", "level"], search)}


def _choice_including(description: str, options: dict[str, Any], value: Any) -> Any:
    extra = {} if value in options.values() else {str(value): value}
    return choice(description, options | extra, value)


def _settings_of(model: object) -> LaSO:
    """A LaSO that searches as this model does; with no model, the basic algorithm."""
    if isinstance(model, LaSO):
        return model
    return LaSO() if isinstance(model, Learner) else LaSO(search="best-first", update="mean")


def _scorer_of(model: Any) -> Any:
    model.require_fitted()
    return model.scorer_


def _policy_of(model: Any, problem: Problem) -> Policy:
    """A policy as it is, a trained model's policy, or for LaSO the greedy choice by its scores."""
    if not isinstance(model, Learner):
        return model
    scorer = _scorer_of(model)
    if hasattr(model, "policy"):
        return model.policy(problem)
    return lambda p, state: p.actions(state)[int(np.argmax(scorer.score_actions(p, [state])[0]))]


def problem_of(subject: Problem | Example) -> Problem:
    if not isinstance(subject, Problem | Example):
        raise TypeError(f"This view needs a Problem or an Example, not a {type(subject).__name__}.")
    return subject.problem if isinstance(subject, Example) else subject


def headed(frames: list[Frame], subject: Problem | Example) -> Stepper:
    """A stepper with an example's input, and its gold labels if it has them, above each frame."""
    if not isinstance(subject, Example):
        return Stepper(frames)
    heading = str(subject.problem.name)
    if isinstance(subject, Labelled):
        slots = " ".join(map(str, subject.problem.x))
        heading = f"Input {slots}" if slots == heading else f"{heading}: {slots}"
        heading += f" · gold {subject.problem.describe(subject.gold)}"
    return Stepper(replace(frame, heading=heading) for frame in frames)


def repeater(problem: Problem, state: State) -> str:
    """Say A, then C, and from then on repeat the last label."""
    slot = state.index(None)
    return "AC"[slot] if slot < 2 else state[slot - 1]


@cache
def _word_scorer() -> Scorer:
    return LaSO(2, epochs=2).fit(stress.examples("train", WORDS)).scorer_


@cache
def _word_policy() -> Policy:
    return SEARN(epochs=1).fit(stress.examples("train", WORDS)).classifiers_[0]
