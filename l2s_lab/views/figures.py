"""Static output for lessons: pictures, plots, tables and source code."""

import inspect
import textwrap
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import HTML, Markdown
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, NullLocator

from l2s_lab.views.panels import SMALLEST, scrolling

# Okabe and Ito's colours; the markers and dashes tell the lines apart without them.
STYLES = list(
    zip(
        ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#444444"],
        "os^Dvx",
        ["-", "--", "-.", ":", "-", "--"],
    )
)


class Picture:
    """A matplotlib figure with a text alternative."""

    def __init__(self, figure: Figure, alt: str) -> None:
        self.figure, self.alt = figure, alt
        for label in figure.findobj(Text):
            if "\\mathdefault" not in label.get_text():  # matplotlib's own ticks on a log scale
                label.set_parse_math(False)  # a word such as a$b$ stays a word

    def save(self, path: str | Path) -> None:
        """Save it in the format that the name ends in, such as .svg."""
        self.figure.savefig(path)

    def image(self) -> str:
        """The picture as an HTML image."""
        png, width = BytesIO(), self.figure.get_figwidth() * 96
        self.figure.savefig(png, format="png", dpi=150)
        # On a narrow page a picture scrolls, but one with a legend shrinks to keep that in sight.
        least = 0 if self.figure.findobj(Legend) else width * SMALLEST
        return (
            f'<img alt="{escape(self.alt)}" width="{width:.0f}" '
            f'style="max-width:100%;min-width:{least:.0f}px;height:auto" '
            f'src="data:image/png;base64,{b64encode(png.getvalue()).decode()}">'
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": scrolling(self.image()), "text/plain": self.alt}


def plot(
    curves: Mapping[str, Mapping[Any, Any]],
    xlabel: str,
    ylabel: str,
    *,
    baselines: Mapping[str, float] | None = None,
    log_x: bool = False,
) -> Picture:
    """Plot `{name: {x: y}}`. If y is a list, one value a seed, show its mean and its range."""
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    baselines, lines, said = baselines or {}, [], []
    for (name, points), (colour, marker, dashes) in zip(curves.items(), cycle(STYLES)):
        xs, runs = list(points), [np.atleast_1d(y).astype(float) for y in points.values()]
        means = np.array([run.mean() for run in runs])
        every = 1 if len(xs) <= 35 else len(xs) // 10
        lines += axes.plot(xs, means, color=colour, marker=marker, ls=dashes, markevery=every)
        if any(len(run) > 1 for run in runs):
            axes.vlines(xs, [r.min() for r in runs], [r.max() for r in runs], color=colour)
        said.append(f"{name} goes from {means[0]:.3g} at {xs[0]} to {means[-1]:.3g} at {xs[-1]}")
    for (name, level), dashes in zip(baselines.items(), cycle([":", "--", "-."])):
        lines.append(axes.axhline(level, color="#555555", ls=dashes, lw=1.2))
        said.append(f"{name} is {level:.3g}")
    ticks = sorted({x for points in curves.values() for x in points})
    if log_x:
        axes.set_xscale("log")
        if len(ticks) <= 10:
            axes.set_xticks(ticks, [f"{x:g}" for x in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
    elif all(isinstance(x, int) for x in ticks):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    wrapped = [textwrap.fill(name, 24) for name in [*curves, *baselines]]
    figure.legend(lines, wrapped, loc="outside right center", frameon=False)
    return Picture(figure, f"Plot of {ylabel} against {xlabel}: {'; '.join(said)}.")


def show_table(rows: Mapping[Any, Mapping[Any, Any]], corner: str = "", digits: int = 1) -> HTML:
    """Show `{row name: {column name: value}}`, with float values rounded to `digits` places."""

    def cell(value: Any) -> str:
        return escape(f"{value:.{digits}f}" if isinstance(value, float) else str(value))

    left = 'style="text-align:left"'
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    head = "".join(f'<th scope="col">{escape(str(column))}</th>' for column in columns)
    body = "".join(
        f'<tr><th scope="row" {left}>{escape(str(name))}</th>'
        + "".join(f"<td>{cell(row.get(column, ''))}</td>" for column in columns)
        + "</tr>"
        for name, row in rows.items()
    )
    first = f'<th scope="col" {left}>{cell(corner)}</th>' if corner else "<td></td>"
    return HTML(
        f'<table class="table mathjax_ignore tex2jax_ignore" style="width:auto;margin-left:0">'
        f"<thead><tr>{first}{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def show_source(*objects: Any) -> Markdown:
    """Show the library's real source of functions or classes."""
    source = "\n\n".join(textwrap.dedent(inspect.getsource(item)) for item in objects)
    return Markdown(f"```python\n{source}```")
