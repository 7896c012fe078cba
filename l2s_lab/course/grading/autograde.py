"""What `nbgrader autograde` and `nbgrader generate_feedback` do in one of our courses."""

import fnmatch
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from nbformat import NotebookNode
from nbgrader import converters, utils
from nbgrader.preprocessors import LimitOutput

from l2s_lab.course.grading.assignment import Assignment, Marked, copy_files
from l2s_lab.course.grading.course import Course, Submission
from l2s_lab.course.grading.project import is_project
from l2s_lab.course.notebooks import read, write

STEPS = "sanitize_preprocessors", "autograde_preprocessors", "pre_convert_hook", "post_convert_hook"
NOTHING = Marked("", NotebookNode(cells=[]), {})


class Autograde(converters.Autograde):
    """Grade each submission that has changed, or whose assignment has, on all cores."""

    def start(self) -> None:
        self._refuse_unsupported()
        course, ids = Course(self.coursedir, self.config), self.coursedir
        submissions = list(course.submissions(ids.assignment_id, ids.student_id))
        with course.gradebook:
            released = {assignment.name for assignment in course.gradebook.assignments}
            problems = [f"Nothing is handed in for {ids.assignment_id}."] * (not submissions)
            for name in sorted({one.name for one in submissions} - released):
                problems.append(f"First run: nbgrader generate_assignment {name}")
            todo = [one for one in submissions if one.name in released and self._due(one)]
            stamps = [one.stamp() for one in todo]
            jobs = (delayed(_mark)(course.assignment(s.name), s.path("submitted")) for s in todo)
            cores = Parallel(-1 if len(todo) > 1 else 1, return_as="generator", batch_size=1)
            for n, (one, stamp, result) in enumerate(zip(todo, stamps, cores(jobs)), 1):
                failed = [result] if isinstance(result, str) else self._save(one, stamp, result)
                problems += [f"{one}: {said}" for said in failed]
                self.log.info("Finished %s, %d of %d.", one, n, len(todo))
        self.log.info("Submissions whose marks were up to date: %d.", len(submissions) - len(todo))
        _report(self, problems)

    def _refuse_unsupported(self) -> None:
        """These options change the steps of nbgrader's own grader, which this one replaces."""
        asked = {
            f"Autograde.{name}": getattr(self, name) != self.trait_defaults(name)
            for name in (*STEPS, "create_student")
        }
        asked["--notebook"] = self.coursedir.notebook_id != "*"
        asked["--no-execute"] = not self.config.Execute.get("enabled", True)
        if names := " and ".join(name for name in asked if asked[name]):
            said = "Nothing was graded. This course runs whole submissions, with steps of its own."
            _report(self, [f"{said} Leave out {names}."])

    def _due(self, one: Submission) -> bool:
        graded, wanted = one.graded(), one.course.path("source", one.name).glob("*.ipynb")
        return self.force or not all(graded.get(path.name) for path in wanted) or one.is_stale()

    def _save(
        self, one: Submission, stamp: dict[str, str], result: dict[str, Marked | str]
    ) -> list[str]:
        """Put a submission's marks in the gradebook. Returns what could not be marked, and why."""
        submitted, target = one.path("submitted"), one.path("autograded")
        try:
            timestamp = self.coursedir.get_existing_timestamp(str(submitted))
        except (ValueError, AttributeError):  # nbgrader's own message for this is broken.
            return ["Its timestamp.txt is no time such as 2027-02-01 17:00:00 UTC."]
        done = {name: marked for name, marked in result.items() if isinstance(marked, Marked)}
        gradebook, before = one.course.gradebook, one.graded()
        gradebook.update_or_create_student(one.student)
        with gradebook.db.no_autoflush:  # nbgrader would otherwise make SQLAlchemy warn.
            gradebook.update_or_create_submission(one.name, one.student, timestamp=timestamp)
        for entry in one.entry.notebooks:
            now = done.get(name := f"{entry.name}.ipynb", NOTHING)
            if name in before and before[name].get("stamp", {}).get("work") != stamp["work"]:
                self._withdraw(one, entry, read(target / name), now.notebook)
            for grade in entry.grades:
                share = now.shares.get(grade.name)
                grade.auto_score = None if share is None else round(share * grade.max_score, 2)
                grade.needs_manual_grade = share is None and grade.manual_score is None
            for comment in entry.comments:
                comment.auto_comment = None
        gradebook.db.commit()
        one.settle_penalty()

        for folder in filter(Path.exists, (target, one.path("feedback"))):
            utils.rmtree(str(folder))
        for folder in [submitted, one.course.path("source", one.name)] if done else []:
            copy_files(folder, target, *self.coursedir.ignore)
        for name, marked in done.items():
            notebook, _ = LimitOutput(parent=self).preprocess(marked.notebook, {})
            notebook.metadata.graded = {"file": marked.file, "stamp": stamp}
            write(target / name, notebook)
        self.set_permissions(one.name, one.student)
        return [said for said in result.values() if isinstance(said, str)]

    def _withdraw(self, one: Submission, entry: Any, old: NotebookNode, new: NotebookNode) -> None:
        """Withdraw each manual mark whose answer the student has since replaced."""
        for grade in entry.grades:
            replaced = _answer(old, grade.name) != _answer(new, grade.name)
            if replaced and grade.manual_score is not None:
                said = "%s: the answer for %s has changed, so your mark of %g is withdrawn."
                self.log.warning(said, one, grade.name, grade.manual_score)
                grade.manual_score = grade.extra_credit = None


class GenerateFeedback(converters.GenerateFeedback):
    """Write the feedback afresh, but none from marks that are out of date."""

    def start(self) -> None:
        self.force = True
        super().start()
        _report(self, self._problems)

    def init_notebooks(self) -> None:
        course, ids = Course(self.coursedir, self.config), self.coursedir
        self.assignments, self._problems = {}, []
        with course.gradebook:
            for one in course.submissions(ids.assignment_id, ids.student_id, "autograded"):
                names = fnmatch.filter(one.graded(), f"{ids.notebook_id}.ipynb")
                if names and one.is_stale():
                    self._problems.append(f"{one} has changed. Run: nbgrader autograde {one.name}")
                elif names:
                    one.settle_penalty()
                    folder = one.path("autograded")
                    self.assignments[str(folder)] = [str(folder / name) for name in names]
        if not self.assignments and not self._problems:
            self._problems.append(f"Nothing is graded for {ids.assignment_id}/{ids.notebook_id}.")


def _mark(assignment: Assignment, folder: Path) -> dict[str, Marked | str] | str:
    try:
        return assignment.mark(folder)
    except Exception as error:  # One submission must not stop the others.
        return f"It could not be graded. {type(error).__name__}: {error}"


def _answer(notebook: NotebookNode, grade: str) -> list[str]:
    """The text that a grade is for. Each of a project's is for all of the student's cells."""
    name = "" if is_project(notebook) else grade.replace("check-", "answer-", 1)
    return [
        cell.source.strip()
        for cell in notebook.cells
        if cell.metadata.get("nbgrader", {}).get("grade_id", "") == name
    ]


def _report(command: Any, problems: list[str]) -> None:
    for problem in problems:
        command.log.error("%s", problem)
    if problems:
        raise converters.NbGraderException(" ".join(problems))
