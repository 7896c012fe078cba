"""The one frame format: a sentence and some panels, each of which is HTML or SVG on demand."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from html import escape
from math import isclose
from numbers import Real
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from l2s_lab.search import Problem

CHAR, LINE, PAGE = 7.3, 20, 900  # in pixels: a character's width, a line's height, a page's width
FONT = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12"'
# Used as tints and outlines only, never for text, so they suit light and dark pages alike.
COLOURS = {"good": "#1f9d68", "active": "#3d8bd9", "bad": "#e0603a", "differs": "#d9a400"}
SMALLEST = 0.84  # a drawing shrinks to this, where its text is 10 pixels high, and then scrolls
SIGNS = {"active": "▶", "differs": "≠"}


def text(value: Any) -> str:
    """A value as the lessons write it: 8.5 and 1.004 in full, 1/3 if exact, 0.33 for 0.333…"""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    if abs(number) < 1e-12:
        shown = "0"
    elif isclose(round(number, 4), number):  # four decimal places hold it
        shown = f"{number:.4f}".rstrip("0").rstrip(".")
    elif isinstance(value, Fraction) and value.denominator < 100:
        shown = str(value)
    else:
        shown = f"{number:.2g}" if abs(number) < 0.1 else f"{number:.2f}".rstrip("0").rstrip(".")
    return shown.replace("-", "−").replace("inf", "∞")


def svg_text(x: float, y: float, content: str, style: str = "") -> str:
    """One line of text in a drawing. `style` holds more attributes."""
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="currentColor" {style}>{escape(content)}</text>'


def scrolling(html: str) -> str:
    """A box that scrolls sideways if `html` is too wide for the page."""
    return f'<div class="l2s-scroll" tabindex="0" style="overflow-x:auto">{html}</div>'


@dataclass(frozen=True)
class Drawing:
    """A picture: SVG elements in a box of this size, and a text alternative."""

    title: str
    width: float
    height: float
    body: str
    alt: str
    note: str = ""
    smallest: float = SMALLEST  # how far it may shrink, which is further if its text is large

    def html(self) -> str:
        box = f"0 0 {self.width:.0f} {self.height:.0f}"
        svg = (
            f'<svg role="img" aria-label="{escape(self.alt)}" viewBox="{box}" '
            f'style="max-width:{self.width:.0f}px;min-width:{self.width * self.smallest:.0f}px" '
            f"{FONT}>{self.body}</svg>"
        )
        return _section(self.title, scrolling(svg), self.note, self.width)

    def drawing(self) -> "Drawing":
        return self

    def save(self, path: str | Path) -> None:
        """Save it as an SVG file."""
        Frame("", [self]).save(path, page=0)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = f'<div class="mathjax_ignore tex2jax_ignore">{self.html()}</div>'
        return {"text/html": html, "text/plain": self.alt}


@dataclass(frozen=True)
class Row:
    """Cells of a table. `mark` is "active", "good", "bad", "dropped", "differs" or nothing."""

    cells: Sequence[Any]
    mark: str = ""


@dataclass(frozen=True)
class Table:
    """Rows under column names. With no column names it is a listing, such as pseudocode."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    note: str = ""

    def html(self) -> str:
        head = "".join(f'<th scope="col">{escape(column)}</th>' for column in self.columns)
        lines = [f"<tr><td></td>{head}</tr>"] if head and self.rows else []
        for row in self.rows:
            cells = "".join(f"<td>{escape(text(cell))}</td>" for cell in row.cells)
            sign = SIGNS.get(row.mark, "")
            lines.append(f'<tr class="l2s-{escape(row.mark)}"><td>{sign}</td>{cells}</tr>')
        table = f'<table class="{"" if head else "l2s-listing"}">{"".join(lines)}</table>'
        return _section(self.title, scrolling(table) if lines else "", self.note, 290)

    def drawing(self) -> Drawing:
        rows = [Row(self.columns), *self.rows] if self.columns and self.rows else self.rows
        grid = [[SIGNS.get(row.mark, ""), *map(text, row.cells)] for row in rows]
        widths = [CHAR * (max(map(len, column)) + 2) for column in zip(*grid)]
        parts = []
        for i, (row, cells) in enumerate(zip(rows, grid)):
            if row.mark in COLOURS:
                parts.append(
                    f'<rect y="{i * LINE}" width="{sum(widths):.0f}" height="{LINE}" '
                    f'fill="{COLOURS[row.mark]}" fill-opacity="0.2"/>'
                )
            style = 'font-weight="bold"' if self.columns and i == 0 else 'xml:space="preserve"'
            parts += [
                svg_text(sum(widths[:j]) + 4, i * LINE + 14, cell, style)
                for j, cell in enumerate(cells)
            ]
        return Drawing(self.title, sum(widths), len(rows) * LINE, "".join(parts), "", self.note)


def _section(title: str, body: str, note: str, width: float) -> str:
    return (
        f'<div class="l2s-panel" style="flex-basis:{width:.0f}px">'
        f'<div class="l2s-title">{escape(title)}</div>{body}'
        f'<div class="l2s-note">{escape(note)}</div></div>'
    )


@dataclass(frozen=True)
class Frame:
    """One moment of an algorithm. `beside` is the same moment of a second run, if any.

    `kind` says what happens, for code to read; each function that makes frames lists its kinds.
    """

    caption: str
    panels: Sequence[Table | Drawing]
    heading: str = ""
    beside: "Frame | None" = None
    kind: str = ""

    def runs(self) -> list["Frame"]:
        return [self, self.beside] if self.beside else [self]

    def save(self, path: str | Path, page: int = PAGE) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"This is saved as SVG, so end the name in .svg, unlike {path}.")
        Path(path).write_text(self.svg(page), encoding="utf-8")

    def svg(self, page: int = PAGE) -> str:
        """The whole frame as one SVG file, in black on white, at least `page` pixels wide."""
        widths = [max(panel.drawing().width, 260) for run in self.runs() for panel in run.panels]
        page = max(page, int(max(widths, default=260)) + 24)
        parts: list[str] = []
        y = 12.0

        def write(x: float, y: float, content: str, width: float, style: str = "") -> float:
            for line in textwrap.wrap(content, int(width / CHAR)):
                parts.append(svg_text(x, y + 14, line, style))
                y += LINE
            return y

        for run in self.runs():
            y = write(12, y, run.heading, page - 24, 'font-weight="bold"')
            x, top = 12.0, write(12, y, run.caption, page - 24) + 8
            y = top
            for drawing in (panel.drawing() for panel in run.panels):
                width = max(drawing.width, 260)
                if x + width > page:
                    x, top = 12, y
                start = write(x, top, drawing.title, width, 'font-weight="bold"')
                parts.append(f'<g transform="translate({x:.0f} {start:.0f})">{drawing.body}</g>')
                y = max(y, write(x, start + drawing.height, drawing.note, width) + 12)
                x += width + 24
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{page}" height="{y:.0f}" '
            f'viewBox="0 0 {page} {y:.0f}" color="#111" {FONT}>'
            f"<title>{escape(self.caption)}</title>"
            f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
        )


def state_panels(problem: Problem, state: Any, title: str = "State") -> list[Drawing]:
    """The problem's `picture` of a state as one panel, or no panel if it draws none.

    A picture keeps its `width` and `height` in pixels, or without them is fitted to 360 by 180.
    """
    if (svg := problem.picture(state)) is None:
        return []
    try:
        given = ElementTree.fromstring(svg).attrib
        _, _, width, height = map(float, given["viewBox"].replace(",", " ").split())
        scale = min(360 / width, 180 / height)
        width = float(given.get("width", str(width * scale)).removesuffix("px"))
        height = float(given.get("height", str(height * scale)).removesuffix("px"))
    except (ElementTree.ParseError, KeyError, ValueError, ZeroDivisionError) as error:
        raise ValueError(
            f"{type(problem).__name__}.picture must return an <svg> element with a viewBox, "
            f"and with its width and height in pixels if it has them ({error!r})."
        ) from error
    body = f'<svg width="{width:.0f}" height="{height:.0f}">{svg}</svg>'
    return [Drawing(title, width, height, body, f"{title}: {problem.describe(state)}")]


def listing(title: str, code: Mapping[str, str], kind: str) -> Table:
    """Pseudocode in a frame of this kind. `code` gives each line the kinds that it is active in."""
    rows = [Row([line], "active" if kind in kinds.split() else "") for line, kinds in code.items()]
    return Table(title, (), rows)


def reworded(code: Mapping[str, str], changes: Mapping[str, str]) -> Mapping[str, str]:
    """The pseudocode of a variant, with each phrase in `changes` replaced."""
    for old, new in changes.items():
        code = {line.replace(old, new): kinds for line, kinds in code.items()}
    return code
