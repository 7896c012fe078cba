"""Controls that choose what a stepper or a picture shows."""

from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import DisplayHandle

from l2s_lab.views.figures import Picture
from l2s_lab.views.live import RESUME, asset, is_static, live, mount
from l2s_lab.views.panels import scrolling
from l2s_lab.views.stepper import CSS, SCRIPT, Stepper


class _Control(traitlets.HasTraits):
    """With `restarts`, a control chooses the input, so a change opens the stepper at its start.

    Otherwise it is a setting, and the reader keeps their place.
    """

    restarts = traitlets.Bool()

    def _repr_mimebundle_(self, **_: Any) -> Any:
        """Shown outside an Explorer, a control is saved as its value."""
        return {"text/html": _saved(self, [self], "")}


class _Dropdown(_Control, ipywidgets.Dropdown): ...


class _Text(_Control, ipywidgets.Text): ...


class Slider(_Control, anywidget.AnyWidget):
    """A labelled slider. Its value is an int if its step is."""

    _esm, _css = asset("keys.js", "slider.js"), CSS
    description = traitlets.Unicode().tag(sync=True)
    value, min, max, step = (traitlets.Any().tag(sync=True) for _ in range(4))

    def __init__(self, description: str, value: float, min: float, max: float, step: float) -> None:
        super().__init__(description=description, value=value, min=min, max=max, step=step)


def choice(
    description: str, options: Any, value: Any, *, restarts: bool = False
) -> ipywidgets.Dropdown:
    """A drop-down list; `options` is a list of values, or a dict from names to values."""
    return _Dropdown(options=options, value=value, restarts=restarts, **_look(description, "auto"))


def typed(
    description: str, value: str, width: int = 200, *, restarts: bool = True
) -> ipywidgets.Text:
    """A text box that takes effect on Enter."""
    look = _look(description, f"{width}px")
    return _Text(value=value, continuous_update=False, restarts=restarts, **look)


def _look(description: str, width: str) -> dict[str, Any]:
    layout, style = {"width": width, "margin": "2px 16px 2px 2px"}, {"description_width": "initial"}
    return {"description": description, "layout": layout, "style": style}


class _Screen(anywidget.AnyWidget):
    """A stepper on the page. It takes each new run's frames, so the page does not flicker."""

    _esm, _css = SCRIPT, CSS
    trace = traitlets.Dict().tag(sync=True)


class Explorer(ipywidgets.VBox):
    """Shows `draw(**values)`, a Stepper or a Picture, afresh whenever a control changes."""

    def __init__(self, draw: Callable[..., Stepper | Picture], **controls: Any) -> None:
        self.draw, self.controls = draw, controls
        view = draw(**self._values())
        self.message = ipywidgets.HTML(layout={"order": "1", "width": "100%", "margin": "0"})
        self._outputs: list[tuple[DisplayHandle, str]] = []  # each with its tag from `mount`
        self._shown = _Screen() if isinstance(view, Stepper) else ipywidgets.HTML()
        self._show(view, restart=True)
        bar = ipywidgets.HBox([self.message, *controls.values()], layout={"flex_flow": "row wrap"})
        super().__init__([bar.add_class("l2s-controls"), self._shown])
        self.add_class("l2s-explorer")
        for control in controls.values():
            control.observe(self._redraw, names="value")

    def add_button(self, label: str, on_click: Callable[[], object]) -> None:
        """Put a button after the controls."""
        button = ipywidgets.Button(description=label)
        button.on_click(lambda _: on_click())
        self.children[0].children += (button,)

    def save(self, path: str | Path, frame: int | None = None) -> None:
        """Save the present picture, or the numbered frame of the present run."""
        if isinstance(self.view, Stepper):
            self.view.save(path, 1 if frame is None else frame)
        elif frame is None:
            self.view.save(path)
        else:
            raise ValueError("This view is one picture, so it has no frames to choose from.")

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _show(self, view: Stepper | Picture, restart: bool) -> None:
        if isinstance(view, Stepper):
            self._shown.trace = view.trace | {"restart": restart}
        else:
            self._shown.value = scrolling(view.image())
        self.view = view

    def _redraw(self, change: Any) -> None:
        try:
            self._show(self.draw(**self._values()), getattr(change.owner, "restarts", False))
        except Exception as error:  # JupyterLab would hide it
            cause = str(error) if isinstance(error, ValueError) else repr(error)
            self.message.value = (
                '<div role="alert" style="border-left:4px solid #e0603a;padding-left:8px;'
                f'line-height:1.5">{escape(cause)} The view below has not changed.</div>'
            )
        else:
            self.message.value = ""
            for output, tag in self._outputs:  # so that the notebook is saved as it now looks
                output.update(self._repr_mimebundle_(tag), raw=True)

    def __repr__(self) -> str:
        return "An interactive view. Run this cell to see it."

    def _ipython_display_(self) -> None:
        output, tag = DisplayHandle(), "" if is_static() else mount(self)
        output.display(self._repr_mimebundle_(tag), raw=True)
        self._outputs.append((output, tag))

    def _repr_mimebundle_(self, tag: str = "", **_: Any) -> Any:
        view = self.view.page() if isinstance(self.view, Stepper) else self._shown.value
        html = _saved(self, self.controls.values(), view, tag)
        return {"text/html": html, "text/plain": repr(self)}


def _saved(widget: Any, controls: Iterable[Any], view: str, tag: str = "") -> str:
    """The widget while its kernel runs; otherwise, the settings of its controls above `view`."""
    settings = escape(" · ".join(filter(None, map(_setting, controls))))
    if is_static():
        return f'<p class="mathjax_ignore">{settings}</p>{view}'
    line = f"{settings}<br><em>These controls need a running lesson. {RESUME}</em>"
    return live(widget, f'<p class="mathjax_ignore">{line}</p>{view}', tag)


def _setting(control: Any) -> str:
    """A control's name and value, as its reader sees them."""
    value = getattr(control, "label", control.value)
    return "" if value == "" else f"{getattr(control, 'description', '')}: {value}"
