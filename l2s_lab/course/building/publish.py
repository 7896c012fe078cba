"""`l2s-lab build`: write the blank notebooks that learners open."""

import runpy
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from nbformat import NotebookNode

from l2s_lab.course.building.build import build
from l2s_lab.course.commands import complain
from l2s_lab.course.notebooks import holds_work, mark_blanks, read, write
from l2s_lab.course.saved.pieces import work_in


def publish(args: Namespace) -> int:
    sources = args.sources or sorted(Path("notebooks/source").glob("*.py"))
    if not sources:
        raise ValueError("There is no notebooks/source/*.py here: name the sources to build.")
    for name in args.exercises:
        import_exercises(name)
    status = 0
    for source in sources:
        try:
            print(_write_blank(source, args.output))
        except (OSError, ValueError) as error:
            status = complain(error)
    return status


def import_exercises(name: str) -> None:
    """Register an author's own exercises, from a Python file or a module's name."""
    file = Path(name) if name.endswith(".py") else None
    sys.path.insert(0, str((file.parent if file else Path()).resolve()))
    if file:
        runpy.run_path(str(file.resolve()))
        return
    try:
        import_module(name)
    except ModuleNotFoundError as error:
        raise ValueError(f"Cannot import the exercises {name!r}: {error}.") from error


def _write_blank(source: Path, folder: Path) -> Path:
    """Build a source into a notebook in `folder`, unless that would overwrite someone's work."""
    if source.suffix != ".py":
        raise ValueError(f"{source} is not a lesson's source, which is a .py file.")
    notebook, target = mark_blanks(build(source)), folder / f"{source.stem}.ipynb"
    if target.exists() and _would_lose_work(read(target), notebook):
        raise ValueError(
            f"{target} holds answers or other changes, so it was left alone. "
            "Move it away, or choose another folder with --output."
        )
    folder.mkdir(parents=True, exist_ok=True)
    write(target, notebook)
    return target


def _would_lose_work(old: NotebookNode, new: NotebookNode) -> bool:
    """A cell that the new notebook has too is not lost. Merging in git leaves such cells."""
    texts = {cell.source for cell in new.cells}
    changed = (piece.cell for piece in work_in("", old).pieces)
    return holds_work(old) and any(c.source not in texts or c.get("attachments") for c in changed)
