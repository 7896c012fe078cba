"""The one stepper: it moves through precomputed frames in the browser, with no kernel."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from l2s_lab.search import NoGoal, TooLarge
from l2s_lab.views.live import RESUME, asset, is_static
from l2s_lab.views.panels import Frame, scrolling

T = TypeVar("T")

MAX_STEPS_SHOWN = 300
CSS, SCRIPT = asset("stepper.css"), asset("keys.js", "stepper.js")
TAG = f"l2s-stepper-{crc32(SCRIPT.encode()):x}"  # each version of the script has its own


def opening(steps: Iterable[T]) -> tuple[list[T], list[Frame]]:
    """As many steps as a stepper shows; and a "stopped" frame, if the run does not end there."""
    taken: list[T] = []
    try:
        for step in steps:
            if len(taken) == MAX_STEPS_SHOWN:
                why = f"The run goes on, but a stepper shows only its first {len(taken)} steps."
                return taken, [Frame(why, [], kind="stopped")]
            taken.append(step)
    except (TooLarge, NoGoal) as error:
        if not (taken or isinstance(error, NoGoal)):
            raise
        return taken, [Frame(f"The next step fails. {error}", [], kind="stopped")]
    return taken, []


class Stepper:
    """Shows frames one at a time, beginning with `frames[start]`.

    Play shows each for `seconds`, and for at least one if the reader has asked for reduced motion.
    """

    def __init__(self, frames: Iterable[Frame], start: int = 0, *, seconds: float = 1.8) -> None:
        self.frames = list(frames)
        if not self.frames:
            raise ValueError("There are no frames to show. Were the steps already used up?")
        self.start, self.seconds = range(len(self.frames))[start], seconds

    @cached_property
    def trace(self) -> dict[str, Any]:
        """The frames as stepper.js takes them."""
        panels: dict[str, int] = {}  # a panel that many frames share is sent once

        def pack(run: Frame) -> dict[str, Any]:
            places = [panels.setdefault(panel.html(), len(panels)) for panel in run.panels]
            return {"heading": run.heading, "caption": run.caption, "panels": places}

        packed = [[pack(run) for run in frame.runs()] for frame in self.frames]
        return {
            "frames": packed,
            "panels": list(panels),
            "kinds": [frame.kind for frame in self.frames],
            "start": self.start,
            "seconds": self.seconds,
        }

    def save(self, path: str | Path, frame: int = 1) -> None:
        """Save one frame as an SVG file. Frames count from 1, as on the stepper's counter."""
        if not 1 <= frame <= len(self.frames):
            raise ValueError(f"The frames are 1 to {len(self.frames)}; there is no frame {frame}.")
        self.frames[frame - 1].save(path)

    def image(self) -> str:
        """The opening frame as an image, for readers that cannot show a widget."""
        frame = self.frames[self.start]
        data = b64encode(frame.svg().encode()).decode()
        source = f"data:image/svg+xml;base64,{data}"
        return f'<img alt="{escape(frame.caption)}" style="min-width:750px" src="{source}">'

    def page(self, note: str = "") -> str:
        """The working stepper as self-contained HTML.

        Where scripts do not run, as in an untrusted notebook, it is the `image` and the `note`.
        """
        trace = b64encode(gzip.compress(json.dumps(self.trace).encode(), 6, mtime=0)).decode()
        still = scrolling(self.image()) + (f"<p>{escape(note)}</p>" if note else "")
        return (
            f'<style>{CSS}</style><{TAG} style="display:block" data-trace="{trace}">{still}</{TAG}>'
            f'<script type="module">{SCRIPT}define("{TAG}");</script>'
        )

    def __repr__(self) -> str:
        return f"Stepper of {len(self.frames)} frames. Run this cell to see it."

    def _repr_mimebundle_(self, **_: Any) -> Any:
        note = f"This is frame {self.start + 1} of {len(self.frames)}. {RESUME}"
        return {"text/html": self.page("" if is_static() else note)}
