"""An nbgrader course's folders and settings, and whether its marks are up to date."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, suppress
from functools import cached_property
from glob import glob
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from nbformat.v4 import new_notebook
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config.loader import Config, PyFileConfigLoader

from l2s_lab.course.grading.assignment import Assignment
from l2s_lab.course.saved.folders import files_in

CONFIG = "nbgrader_config.py"


class Course:
    def __init__(self, folders: CourseDirectory, config: Config) -> None:
        """In nbgrader's commands, `folders.config` lacks the course's own settings."""
        self.folders, self.config, self.root = folders, config, Path(folders.root)

    @classmethod
    def at(cls, folder: Path) -> "Course":
        if not (config := folder / CONFIG).is_file():
            raise ValueError(f"{folder} is no course's folder: it has no {CONFIG}.")
        if b"l2s_lab" not in config.read_bytes():
            raise ValueError(f"{folder} holds some other nbgrader course. Use a new folder.")
        try:
            with chdir(folder):
                settings = PyFileConfigLoader(CONFIG).load_config()
                return cls(CourseDirectory(config=settings), settings)
        except Exception as error:  # The file is the instructor's code.
            raise ValueError(f"{config} cannot be read: {error!r}") from error

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder for a step such as "source" or "submitted", wherever the settings put it."""
        directory = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(directory, student, assignment))

    def relative(self, path: Path) -> str:
        return os.path.relpath(path, self.root)

    def assignment(self, name: str) -> Assignment:
        settings, source = self.config.RunChecks, self.path("source", name)
        return Assignment(
            name,
            source,
            self.root / "private" / name,
            str(settings.get("seed", "")),
            settings.get("solutions", True),
            settings.get("timeout", 120) or 86_400,
            self.config.Autograde.get("exclude_overwriting", {}).get(name, ()),
        )

    def existing(self, name: str) -> Assignment:
        if not (assignment := self.assignment(name)).notebooks():
            raise ValueError(f"There is no assignment {name!r} in {self.root}.")
        return assignment

    def set_aside(self, folder: Path) -> str:
        """Move a folder that is about to be replaced into earlier/, and say where it now is."""
        name = "-".join(Path(self.relative(folder)).parts)
        places = (self.root / "earlier" / f"{name}-{n}" for n in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(exist_ok=True)
        return os.path.relpath(folder.rename(place))

    def nbgrader(self, *arguments: str) -> int:
        """Run one of nbgrader's commands here, showing only its warnings and errors."""
        command = [sys.executable, "-m", "nbgrader", *arguments, "--log-level=WARN"]
        return subprocess.run(command, cwd=self.root).returncode

    @cached_property
    def gradebook(self) -> Gradebook:
        """A `with` block on it closes its connection at the end."""
        return Gradebook(self.folders.db_url, self.folders.course_id)

    def submissions(
        self, assignment: str = "*", student: str = "*", step: str = "submitted"
    ) -> Iterator["Submission"]:
        """Those that have a folder for this step. Each id may hold a *, as in nbgrader."""
        ids = re.escape(self.relative(self.path(step, "ASSIGNMENT_ID", "STUDENT_ID")))
        ids = ids.replace("ASSIGNMENT_ID", "(?P<name>.+)").replace("STUDENT_ID", "(?P<student>.+)")
        pattern = self.relative(self.path(step, assignment, student.replace("[", "[[]")))
        excluded = self.folders.student_id_exclude.split(",")
        for path in sorted(glob(pattern, root_dir=self.root)):
            found = re.fullmatch(ids, path)
            if found and found["student"] not in excluded and (self.root / path).is_dir():
                yield Submission(self, found["name"], found["student"])


class Submission(NamedTuple):
    course: Course
    name: str  # the assignment's
    student: str

    def __str__(self) -> str:
        return f"{self.student}/{self.name}"

    def path(self, step: str) -> Path:
        return self.course.path(step, self.name, self.student)

    @property
    def entry(self) -> Any:
        """Its record in the gradebook, or None if it has never been graded."""
        with suppress(MissingEntry):
            return self.course.gradebook.find_submission(self.name, self.student)

    def stamp(self) -> dict[str, str]:
        """Digests of the student's files and of all else that a mark depends on."""
        task = self.course.assignment(self.name)
        notebooks = self.course.gradebook.find_assignment(self.name).notebooks
        points = sorted((cell.name, cell.max_score) for n in notebooks for cell in n.grade_cells)
        rules = digest(task.source), digest(task.private), task.seed, task.solutions, task.timeout
        rules_digest = sha256(repr((rules, points)).encode()).hexdigest()
        return {"work": digest(self.path("submitted")), "rules": rules_digest}

    def graded(self) -> dict[str, Any]:
        """What each graded notebook was made from. The first two releases kept no such record."""
        return {
            path.name: json.loads(path.read_bytes())["metadata"].get("graded", {})
            for path in sorted(self.path("autograded").glob("*.ipynb"))
        }

    def is_stale(self) -> bool:
        """Is there work that has not been graded as it and the assignment now stand?"""
        if not self.path("submitted").is_dir():
            return False  # The work has been archived, and its marks stand.
        if not (self.entry and (records := self.graded().values())):
            return True
        stamp = self.stamp()
        return any(record.get("stamp", stamp) != stamp for record in records)

    def settle_penalty(self) -> None:
        """Apply the course's late policy to the marks and the deadline as they now stand."""
        if self.entry.total_seconds_late or self.entry.late_submission_penalty:
            ids = {"assignment": self.name, "student": self.student}
            for notebook in self.entry.notebooks:
                where = ids | {"notebook": notebook.name, "db_url": self.course.folders.db_url}
                policy = AssignLatePenalties(config=self.course.config)
                policy.preprocess(new_notebook(), {"nbgrader": where})
            self.course.gradebook.db.expire_all()


def digest(folder: Path) -> str:
    """A digest of the names and contents of the files in a folder."""
    total = sha256()
    for name in files_in(folder):
        with (folder / name).open("rb") as file:
            total.update(os.fsencode(name) + file_digest(file, "sha256").digest())
    return total.hexdigest()
