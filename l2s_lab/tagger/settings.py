"""Checks on a tagger's settings, and the default cost of a miss."""

from numbers import Real
from typing import Any

from l2s_lab.learning import LOLS, SEARN, CostPerceptron, CostRegression, DAgger, LaSO, Learner
from l2s_lab.search.arguments import require_choice, require_whole
from l2s_lab.search.problem import TooLarge
from l2s_lab.tagger.templates import FEATURE_SETS
from l2s_lab.tasks.labelling import hamming, whole_output
from l2s_lab.tasks.spans import span_loss

MAX_BEAM = 256
MAX_MISS_COST = 100_000  # so that a sentence's regrets fit in 32 bits
LOSSES = {"hamming": hamming, "whole-output": whole_output, "span-f1": span_loss}
LEARNERS = {kind.__name__: kind for kind in (LaSO, SEARN, DAgger, LOLS)}
CLASSIFIERS = {kind.__name__: kind for kind in (CostPerceptron, CostRegression)}
NOT_SAVED = "<not saved>"  # stands for a function or an object, which only pickle could hold


def checked_learner(learner: Any) -> Learner:
    """An untrained copy of a learner that a tagger can use."""
    if learner is None:
        return LaSO()
    if not isinstance(learner, Learner):
        raise TypeError(
            f"The learner must be one such as LaSO(beam=4), SEARN(), DAgger() or LOLS(), with "
            f"its brackets; got {learner!r}."
        )
    learner = learner.__sklearn_clone__()
    if isinstance(learner, LaSO):
        if learner.search == "best-first":
            raise ValueError(
                'Tagger does not do search="best-first". Use search="level", or train the LaSO '
                "itself on examples."
            )
        check_beam(learner.beam)
    return learner


def check_beam(width: Any, name: str = "beam") -> None:
    if width is None or isinstance(width, Real) and float(width) > MAX_BEAM:
        raise TooLarge(f"A tagger's {name} is at most {MAX_BEAM}; got {width}.")
    require_whole(name, width, 1)


def checked_loss(loss: Any) -> Any:
    """The loss's name if it has one, or else the function."""
    if not callable(loss):
        require_choice("loss, unless it is a function,", loss, tuple(LOSSES))
    return next((name for name, known in LOSSES.items() if loss is known), loss)


def check_features(features: Any, history: Any) -> None:
    if not callable(features):
        require_choice("features, unless it is a function,", features, tuple(FEATURE_SETS))
    if history != "all":
        require_whole('history, unless it is "all",', history, 0)


def never_rolls_out(learner: Learner) -> bool:
    return isinstance(learner, DAgger) and learner.roll_out is None


def check_miss_cost(miss_cost: Any, learner: Learner, loss: Any) -> None:
    if not isinstance(miss_cost, Real) or not 0 <= float(miss_cost) <= MAX_MISS_COST:
        raise ValueError(
            f'miss_cost must be a number from 0 to {MAX_MISS_COST:,}, or "auto"; got {miss_cost!r}.'
        )
    if miss_cost and loss != "hamming":
        raise ValueError('miss_cost adds to Hamming loss: leave loss at "hamming".')
    if miss_cost and never_rolls_out(learner):
        raise ValueError(
            "Without roll-outs DAgger never sees the loss, so miss_cost would change nothing. "
            'Use DAgger(roll_out="reference").'
        )


def auto_miss_cost(learner: Learner, loss: Any, share_outside: float, step_size: float) -> int:
    """A cost for misses where spans are rare. The constants were chosen on dev data.

    An update of LaSO's moves a score by φ · φ, whose mean over the tokens is `step_size`.
    """
    if share_outside < 0.9 or loss != "hamming" or never_rolls_out(learner):
        return 0
    return min(round(2 * step_size), MAX_MISS_COST) if isinstance(learner, LaSO) else 4
