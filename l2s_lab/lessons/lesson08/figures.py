"""Views for the study of LaSO's updates: any rule on any example, and the mistake bound."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from l2s_lab.learning import LaSO
from l2s_lab.learning.scorers import ExactScorer
from l2s_lab.search.problem import Features
from l2s_lab.tasks.labelling import Labelled
from l2s_lab.views.figures import STYLES, Picture
from l2s_lab.views.laso_frames import laso_frames
from l2s_lab.views.stepper import Stepper

__all__ = ["bound_plot", "pass_stepper"]


def pass_stepper(example: Labelled, learner: LaSO, weights: Features) -> Stepper:
    """One pass of a learner over an example, in exact fractions, from these weights."""
    scorer = ExactScorer(weights)
    steps, level = learner.steps(example, scorer), learner.search == "level"
    frames = laso_frames(example, steps, scorer.weights, update=learner.update, level=level)
    heading = f"Gold {example.problem.describe(example.gold)}"
    return Stepper(replace(frame, heading=heading) for frame in frames)


def bound_plot(runs: Mapping[str, Sequence[tuple[float, int]]]) -> Picture:
    """Plot `{name: [(bound, updates), ...]}` on log scales, with the line where they are equal."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    said = []
    for (name, points), (colour, marker, _) in zip(runs.items(), STYLES):
        axes.loglog(*zip(*points), marker, color=colour, fillstyle="none", label=name)
        shares = [100 * updates / bound for bound, updates in points]
        said.append(f"{name} use {min(shares):.3g} to {max(shares):.3g} per cent of the bound")
    top = 3 * max(updates for points in runs.values() for _, updates in points)
    axes.loglog([1, top], [1, top], color="#555555", ls="--", lw=1.2, label="updates = R²/γ²")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_locator(NullLocator())
    axes.set(xlabel="the bound, R²/γ²", ylabel="updates made", xlim=(1, None), ylim=(0.7, top))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return Picture(figure, f"Plot of updates made against the bound: {'; '.join(said)}.")
