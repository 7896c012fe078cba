"""Find an assignment's notebooks among a student's files, by what they hold and not by name."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nbformat import NotebookNode

from l2s_lab.course.grading.verdicts import exercises_in
from l2s_lab.course.handout import lesson_of
from l2s_lab.course.notebooks import cells_of, holds_work, read, write
from l2s_lab.course.saved.answers import restore
from l2s_lab.course.saved.editions import recognise
from l2s_lab.course.saved.folders import files_in, is_notebook, read_folder


class Found(NamedTuple):
    file: str  # its path in the student's folder: a notebook, or an answers file
    notebook: NotebookNode


def find_work(folder: Path, blanks: Mapping[str, NotebookNode]) -> dict[str, Found | str]:
    """For each blank notebook's name, the student's version, or else why there is none."""
    files = list(files_in(folder))
    for file in files:
        if not (folder / file).resolve().is_relative_to(folder.resolve()):
            return dict.fromkeys(blanks, f"{file} is a link to somewhere else. Remove it.")
    held = {file: list(_notebooks_in(folder / file, blanks)) for file in files}
    versions: dict[str, list[Found]] = {name: [] for name in blanks}
    for file in files:
        for notebook in held[file]:
            likeness = {name: _likeness(file, notebook, name, blanks[name]) for name in blanks}
            if likeness[best := max(likeness, key=likeness.__getitem__)]:
                versions[best].append(Found(file, notebook))
    damaged = [file for file in files if is_notebook(file) and not held[file]]
    return {name: _chosen(name, versions[name], damaged) for name in blanks}


def _notebooks_in(path: Path, blanks: Mapping[str, NotebookNode]) -> Iterator[NotebookNode]:
    """The notebook that a file is, or those that it restores if it is an answers file."""
    with path.open("rb") as file:
        if b"{" not in file.read(100):
            return
    try:
        yield recognise(read(path))
    except ValueError:
        with TemporaryDirectory() as scratch, suppress(ValueError):
            for name, blank in blanks.items():
                write(Path(scratch, name), blank)
            restore(Path(scratch), path.read_bytes())
            yield from filter(holds_work, read_folder(Path(scratch))[0].values())


def _likeness(file: str, theirs: NotebookNode, name: str, ours: NotebookNode) -> int:
    """How many exercises two notebooks share. If one has none, do they go by the same name?"""
    answered, asked = ({*exercises_in(one), *cells_of(one, "written")} for one in (theirs, ours))
    if answered and asked:
        return len(answered & asked)
    return name == (lesson_of(theirs) or Path(file).name)


def _chosen(name: str, versions: list[Found], damaged: list[str]) -> Found | str:
    """Of several versions, prefer one with work in it, then the right name, then a notebook."""

    def rank(version: Found) -> tuple[bool, ...]:
        return holds_work(version.notebook), version.file == name, is_notebook(version.file)

    best = [version for version in versions if rank(version) == max(map(rank, versions))]
    if damaged and not (best and holds_work(best[0].notebook)):
        return f"{damaged[0]} is damaged, and no other file holds work on {name}."
    if len({tuple(cell.source for cell in version.notebook.cells) for version in best}) > 1:
        files = " and ".join(dict.fromkeys(version.file for version in best))
        return f"There are several versions of {name}, in {files}. Keep one."
    return best[0] if best else f"No file holds {name}."
