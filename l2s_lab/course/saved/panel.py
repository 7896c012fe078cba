"""The buttons at the end of a lesson that download and restore answers."""

from html import escape
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from anywidget.experimental import command
from IPython import get_ipython

from l2s_lab.course.lenient import whole_characters
from l2s_lab.course.saved.answers import restore, save
from l2s_lab.course.saved.answers_file import MAX_BYTES
from l2s_lab.course.saved.folders import course_folder
from l2s_lab.views.live import is_static, live

STATIC = "In JupyterLab, buttons here download your answers and restore them."
FALLBACK = "Run this cell in JupyterLab for buttons that download your answers and restore them."


class AnswersPanel(anywidget.AnyWidget):
    """The browser saves the open notebooks; the kernel then reads or changes their files."""

    _esm = Path(__file__).with_name("panel.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("panel.css").read_text(encoding="utf-8")
    max_bytes = traitlets.Int(MAX_BYTES).tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        # A kernel starts in its notebook's folder, wherever a cell moves to later.
        self.folder = course_folder(Path(getattr(get_ipython(), "starting_dir", ".")).resolve())
        self._upload = bytearray()

    @command
    def _answer(self, request: Any, buffers: list[bytes]) -> tuple[object, list[bytes]]:
        reply: dict[str, Any] = {"report": [], "problems": []}
        try:
            if request["action"] == "save":
                reply["file"], reply["report"], reply["problems"] = save(self.folder)
            elif request["action"] == "upload":
                self._upload[request["at"] :] = b"".join(buffers)
            else:
                done = restore(self.folder, bytes(self._upload), request["name"])
                reply["changed"], reply["report"] = done
        except Exception as error:  # JupyterLab would hide it
            reply["problems"] = [str(error) if isinstance(error, ValueError) else repr(error)]
        return whole_characters(reply), []  # a file's name may not be UTF-8

    def __repr__(self) -> str:
        return FALLBACK

    def _repr_mimebundle_(self, **_: Any) -> Any:
        if is_static():
            return {"text/html": f"<p>{STATIC}</p>"}
        folder = f"<code>{escape(self.folder.name)}</code>"
        intro = f"<p>One file holds your work in every notebook in the folder {folder}.</p>"
        return {"text/html": intro + live(self, f"<p><em>{FALLBACK}</em></p>")}
