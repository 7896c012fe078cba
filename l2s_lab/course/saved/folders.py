"""Find a learner's folder, and read what is in it."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from nbformat import NotebookNode

from l2s_lab.course.commands import HOME
from l2s_lab.course.handout import lesson_of
from l2s_lab.course.notebooks import LESSONS, read
from l2s_lab.course.saved.editions import recognise

EARLIER = "earlier-editions"
LESSON = "[0-9][0-9]-*.ipynb"
_VENV = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}


def lessons_folder(chosen: Path | None) -> Path:
    if chosen and not chosen.is_dir():
        raise ValueError(f"There is no folder {chosen}.")
    if chosen:
        return chosen
    if is_home() or any(Path().glob(LESSON)):
        return Path()
    if HOME.is_dir():  # whatever its lessons are called, and wherever in it they are
        return HOME
    if any(Path("notebooks").glob(LESSON)):
        return Path("notebooks")
    if any(map(is_lesson, Path().glob("*.ipynb"))):
        return Path()
    raise ValueError("There are no lessons here. Name their folder, or run `l2s-lab start`.")


def is_home() -> bool:
    return Path.cwd().name == HOME.name


def course_folder(here: Path) -> Path:
    """This folder or one above it, whichever holds most lessons. A learner may move some down."""
    names = [path.name for path in LESSONS.glob(LESSON)]
    return max([here, *here.parents], key=lambda f: sum(os.path.exists(f / n) for n in names))


def is_lesson(path: Path) -> bool:
    """Was this notebook handed out as a lesson or a project, under whatever name?"""
    with suppress(OSError, ValueError):
        return bool(lesson_of(recognise(read(path))))
    return False


def locked(folder: Path) -> AbstractContextManager[object]:
    """Waits until no other process is upgrading or restoring this folder."""
    from filelock import FileLock

    return FileLock(folder / ".l2s-lab.lock")


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def files_in(folder: Path, unreadable: list[str] | None = None) -> Iterator[str]:
    """The files in and below a folder, but for hidden ones, backups and Python's own.

    Links to folders are followed, once. Folders that cannot be listed are added to `unreadable`.
    """

    def note(error: OSError) -> None:
        if unreadable is not None:
            unreadable.append(Path(error.filename).relative_to(folder).as_posix())

    root = folder.resolve()
    seen = set(root.parents)
    for parent, folders, files in os.walk(folder, onerror=note, followlinks=True):
        real, here = Path(parent).resolve(), Path(parent).relative_to(folder)
        inside = real.is_relative_to(root) and "/." not in f"/{real.relative_to(root).as_posix()}"
        if real in seen or (inside and real != root / here):
            folders.clear()  # these are listed under another path, or lie above the folder
            continue
        seen.add(real)
        skipped = {EARLIER, "__pycache__", *(_VENV if "pyvenv.cfg" in files else ())}
        folders[:] = sorted(f for f in folders if f[0] != "." and f.lower() not in skipped)
        yield from ((here / name).as_posix() for name in sorted(files) if name[0] != ".")


def read_folder(folder: Path) -> tuple[dict[str, NotebookNode], list[str]]:
    """A folder's notebooks by path, and the paths that are damaged or cannot be read."""
    notebooks, damaged = {}, list[str]()
    for name in filter(is_notebook, files_in(folder, damaged)):
        try:
            notebooks[name] = recognise(read(folder / name))
        except (OSError, ValueError):
            damaged.append(name)
    return notebooks, damaged
