"""The answers file. Every later edition must go on reading every earlier version.

Version 2 maps each path in the learner's folder to the notebook there, whole but for its outputs.
Version 1 lists the answers, each with the cells that were added around it.
"""

import json
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from l2s_lab.course.handout import Given, lesson_of
from l2s_lab.course.lenient import new_cell, sound, whole_characters
from l2s_lab.course.saved.editions import recognise
from l2s_lab.course.saved.folders import is_notebook
from l2s_lab.course.saved.pieces import Piece, Place, Work, work_in

FORMAT, VERSION = "l2s-lab answers", 2
MAX_BYTES, MAX_CELLS = 50_000_000, 10_000
_LIMIT = f"An answers file holds at most {MAX_BYTES // 10**6} MB and {MAX_CELLS:,} cells."


def dumps(notebooks: dict[str, NotebookNode]) -> str:
    """The file's text. A file that `loads` would refuse is refused now, while the work exists."""
    notebooks = _portable(notebooks)
    text = json.dumps({"format": FORMAT, "version": VERSION, "notebooks": notebooks}, indent=1)
    if len(text) >= MAX_BYTES or sum(len(nb.cells) for nb in notebooks.values()) > MAX_CELLS:
        raise ValueError(f"{_LIMIT} Keep the notebooks themselves instead.")
    return text + "\n"


def loads(content: bytes, name: str = "") -> list[Work]:
    """The work in an answers file, or in a notebook called `name`.

    Raises ValueError unless the whole of the file is sound.
    """
    refusal = _LIMIT
    try:
        if len(content) <= MAX_BYTES:
            data = json.loads(content)
            if "format" not in data:
                notebook = recognise(sound(data))
                name = lesson_of(notebook) or f"{Path(name).stem.lstrip('.') or 'restored'}.ipynb"
                data = {"format": FORMAT, "version": VERSION, "notebooks": {name: notebook}}
            if data["format"] != FORMAT or data["version"] < 1:
                raise ValueError
            if data["version"] > VERSION:
                refusal = "That file is in a newer format: upgrade l2s-lab."
            elif data["version"] == 1:
                if sum(1 + len(one["added"]) for one in data["answers"]) <= MAX_CELLS:
                    return _version_1(whole_characters(data["answers"]))
            elif sum(len(saved["cells"]) for saved in data["notebooks"].values()) <= MAX_CELLS:
                return [_version_2(*one) for one in _portable(data["notebooks"]).items()]
    except Exception:  # the type depends on the damage
        refusal = "That file is damaged, or is no answers file or notebook."
    raise ValueError(f"{refusal} Nothing changed.")


def is_one(path: Path) -> bool:
    """Does this file begin as an answers file does?"""
    if path.suffix != ".json" or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return f'"{FORMAT}"'.encode() in file.read(40)


def _portable(notebooks: dict[str, Any]) -> dict[str, Any]:
    """The notebooks under names that any system can write: a byte that is not UTF-8 becomes %XX."""
    escapes = {half: f"%{half % 256:02X}" for half in range(0xD800, 0xE000)}
    return {name.translate(escapes): notebook for name, notebook in notebooks.items()}


def _version_2(name: str, saved: dict[str, Any]) -> Work:
    path = Path(name)
    if path.anchor or not is_notebook(name) or any(part[0] == "." for part in path.parts):
        raise ValueError(f"{name} is not a notebook inside the folder.")
    return work_in(path.as_posix(), recognise(sound(saved)))


def _version_1(answers: list[dict[str, Any]]) -> list[Work]:
    pieces: dict[str, list[Piece]] = defaultdict(list)
    for one in answers:
        if not re.fullmatch(r"[a-z0-9-]{1,50}", one["exercise"]):
            raise ValueError("That is no exercise's id.")
        answer, check = f"answer-{one['exercise']}", f"check-{one['exercise']}"
        places = {
            "above": [Place("above", answer)],
            "below": [Place("below", answer)],
            "after": [Place("below", check), Place("below", answer)],
            "end": [Place("end", answer)],
        }
        found = pieces[str(one["notebook"])]
        if source := "".join(one["source"]):  # empty if the answer was blank
            found.append(Piece(new_cell("code", source), Given(answer, "code", ()), []))
        for added in one["added"]:
            cell = new_cell(added["type"], "".join(added["source"]))
            found.append(Piece(cell, None, places[added["place"]]))
    return [Work(name, found) for name, found in pieces.items()]
