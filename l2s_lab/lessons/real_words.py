"""The reward for a core exercise: the learner's own code learns real words."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Any

from l2s_lab.learning.linear import LinearScorer
from l2s_lab.search.loop import beam, decode
from l2s_lab.search.problem import Problem, State
from l2s_lab.tasks import stress
from l2s_lab.tasks.labelling import Labelled
from l2s_lab.views import Frame, Stepper, laso_frames, plot

WORDS, EVERY, DEV_WORDS, SHOWN = 400, 50, 200, "understand"


def watch_learning(
    part: str,
    learn: Callable[[Labelled], object],
    predict: Callable[[Problem], State],
    frames: Callable[[Labelled], list[Frame]],
) -> list[Any]:
    """Call `learn` on each of a few hundred words; show the curve, then `frames` of one more."""
    dev = stress.examples("dev", DEV_WORDS)

    def words_right() -> float:
        outputs = [predict(example.problem) for example in dev]
        return stress.evaluate(outputs, [example.gold for example in dev])["words right"]

    curve = {0: words_right()}
    for seen, example in enumerate(stress.examples("train", WORDS), 1):
        learn(example)
        if seen % EVERY == 0:
            curve[seen] = words_right()
    floor = {"lesson 01's commonest pattern": commonest_pattern(dev)}
    word = stress.example(SHOWN)
    heading = f"{SHOWN} · gold {word.problem.describe(word.gold)}"
    return [
        f"With your {part} inside it, the algorithm has just learned from {WORDS} real words, and "
        f"now gets {curve[WORDS]:.0f}% of {DEV_WORDS} others right. Below, it meets one more.",
        plot(
            {f"with your {part}": curve}, "training words seen", "words right (%)", baselines=floor
        ),
        Stepper(replace(frame, heading=heading) for frame in frames(word)),
    ]


def commonest_pattern(examples: list[Labelled]) -> float:
    """The words right, in per cent, from always guessing the commonest pattern of each length."""
    return 100 * fmean(_commonest().get(len(e.gold)) == e.gold for e in examples)


@cache
def _commonest() -> dict[int, tuple[int, ...]]:
    counts = Counter(word.stress for word in stress.words("train"))
    return {len(pattern): pattern for pattern, _ in reversed(counts.most_common())}


def watch_laso(part: str, steps: Callable[[Labelled, LinearScorer], Iterator[Any]]) -> list[Any]:
    """`watch_learning` for `steps(example, scorer)`, one pass of LaSO with a level beam of 2."""
    scorer = LinearScorer()
    return watch_learning(
        part,
        lambda example: list(steps(example, scorer)),
        lambda problem: decode(problem, scorer, beam(2), level=True).state,
        lambda example: laso_frames(example, steps(example, scorer)),
    )
