"""Give a learner their own copy of the lessons, and keep it up to date."""

import json
import os
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode

from l2s_lab.course.handout import handout, lesson_of
from l2s_lab.course.notebooks import LESSONS, fingerprint, holds_work, read, write
from l2s_lab.course.saved.editions import is_released, recognise
from l2s_lab.course.saved.folders import EARLIER, files_in, is_notebook, locked, read_folder
from l2s_lab.course.saved.imports import mend_cells
from l2s_lab.course.saved.merge import merge
from l2s_lab.course.saved.pieces import work_in
from l2s_lab.files import replace

# While an upgrade is under way, this maps each copy in EARLIER to the notebook that it was.
UNFINISHED = ".unfinished.json"


def lay_out(folder: Path, lessons: Path = LESSONS) -> list[str]:
    """Add the missing lessons and update the changed ones, with all the work. Returns a report.

    A notebook is changed only once a copy of it is safe. If an upgrade is cut short, the next one
    takes the work from those copies.
    """
    current = {path.name: _edition(path) for path in sorted(lessons.glob("*.ipynb"))}
    if not current:
        raise ValueError(f"There are no lessons in {lessons}. Install l2s-lab again.")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        return _update(folder, current)


def _update(folder: Path, current: dict[str, NotebookNode]) -> list[str]:
    notebooks, damaged = read_folder(folder)
    report = [f"{name} is damaged or cannot be read, so it was not updated." for name in damaged]
    report += [
        f"{name} does not look like the lesson, so it was not updated. Rename it to get the lesson."
        for name in current
        if name in notebooks and not is_released(notebooks[name])
        if handout(notebooks[name]) != handout(current[name])
    ]
    outdated = [name for name in notebooks if _is_outdated(name, notebooks, current)]
    for name in [name for name in notebooks if not os.access(folder / name, os.W_OK)]:
        del notebooks[name]
        if name in outdated:
            outdated.remove(name)
            report.append(f"{name} is read-only, so it was not updated.")
    added = [name for name in current if not (folder / name).exists()]
    works = [work_in(name, old) for name, old in _back_up(folder, outdated) if holds_work(old)]

    # In the notebooks that stay, such as the learner's own, only the imports are mended.
    mended = [name for name in notebooks if name not in outdated and mend_cells(notebooks[name])]
    for name in outdated:
        lesson = lesson_of(notebooks.pop(name))
        report.append(f"{name} {'is updated' if lesson in current else 'has left the course'}.")
        notebooks |= {name: deepcopy(current[lesson])} if lesson in current else {}
    notebooks |= {name: current[name] for name in added}
    changed, carried = merge(works, notebooks, folder)
    report += carried + [f"{name} has its imports brought up to date." for name in mended]

    # The oldest is written first, so that `last_used` finds the same notebook afterwards.
    touched = dict.fromkeys([*added, *outdated, *mended, *changed])
    for name in sorted(touched, key=lambda name: _saved_at(folder / name)):
        if name not in outdated and (folder / name).exists():
            _copy(folder, name)
        if name in notebooks:
            write(folder / name, notebooks[name])
        else:
            (folder / name).unlink()
    (folder / EARLIER / UNFINISHED).unlink(missing_ok=True)

    if outdated or carried or mended:
        report.append(f"The notebooks as you left them are in {folder / EARLIER}.")
    if added:
        report.append(f"Lessons added to {folder}: {len(added)}.")
    return report


def last_used(folder: Path) -> str | None:
    """The notebook saved last, of those that the learner has run or changed."""
    for name in sorted(filter(is_notebook, files_in(folder)), key=lambda n: -_saved_at(folder / n)):
        with suppress(OSError, ValueError):
            notebook = read(folder / name)
            if holds_work(notebook) or any(c.get("execution_count") for c in notebook.cells):
                return name
    return None


def _saved_at(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0


def _edition(path: Path) -> NotebookNode:
    notebook, text = read(path), path.read_text(encoding="utf-8")
    notebook.metadata.setdefault("l2s_lab", {}).update(lesson=path.name, edition=fingerprint(text))
    return notebook


def _is_outdated(
    name: str, notebooks: dict[str, NotebookNode], current: dict[str, NotebookNode]
) -> bool:
    """A lesson is updated under any name. A copy kept beside it stays for as long as it runs."""
    notebook, lesson = notebooks[name], lesson_of(notebooks[name])
    edition = notebook.metadata.get("l2s_lab", {}).get("edition")  # if `lay_out` wrote it
    if lesson not in current:
        return bool(edition) and name == lesson
    if edition == current[lesson].metadata.l2s_lab.edition or not is_released(notebook):
        return False
    if not edition and handout(notebook) == handout(current[lesson]):
        return False
    is_copy = name != lesson and lesson in notebooks
    if is_copy and ("-Copy" in name or not edition or holds_work(notebooks[lesson])):
        return mend_cells(deepcopy(notebook))
    return True


def _back_up(folder: Path, names: list[str]) -> list[tuple[str, NotebookNode]]:
    """Copy notebooks to EARLIER. Returns them by name, after any of an unfinished upgrade."""
    earlier = folder / EARLIER
    journal = earlier / UNFINISHED
    copies = json.loads(journal.read_bytes()) if journal.exists() else {}
    copies = {copy: name for copy, name in copies.items() if (earlier / copy).exists()}
    copies |= {_copy(folder, name): name for name in names}
    if copies:
        replace(journal, json.dumps(copies).encode())
    return [(name, recognise(read(earlier / copy))) for copy, name in copies.items()]


def _copy(folder: Path, name: str) -> str:
    """Copy a notebook to EARLIER, and return its name there."""
    content = (folder / name).read_bytes()
    copy = f"{name[: -len('.ipynb')]}-{fingerprint(content.hex())}.ipynb"
    (folder / EARLIER / copy).parent.mkdir(parents=True, exist_ok=True)
    replace(folder / EARLIER / copy, content)
    return copy
