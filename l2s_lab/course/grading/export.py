"""An assignment's marks as they may be given out, and `nbgrader export`, which tabulates them."""

import csv
from typing import Any, NamedTuple

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from l2s_lab.course.grading.course import Course, Submission

ABOUT = ["last_name", "first_name", "email"]


class Marks(NamedTuple):
    points: dict[str, float]  # of each part that has a mark, and the late penalty and total
    lacks: str = ""  # why there is no total


class PointsPerExercise(ExportPlugin):
    """A row for each student. A cell is empty unless its mark is that of the work as it stands."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config)
        course.gradebook = gradebook
        columns, problems = ["student_id", *ABOUT], []
        rows = {s.id: {name: inert(getattr(s, name)) for name in ABOUT} for s in gradebook.students}
        for name in _chosen([one.name for one in gradebook.assignments], self.assignment):
            for notebook in sorted(gradebook.find_assignment(name).notebooks, key=lambda n: n.name):
                parts = sorted(cell.name for cell in notebook.grade_cells + notebook.task_cells)
                columns += [f"{name}/{part_name(part)}" for part in parts]
            columns += [f"{name}/late penalty", f"{name}/total"]
            for student, (points, lacks) in marks(course, name).items():
                rows.setdefault(student, {}).update({f"{name}/{p}": points[p] for p in points})
                problems += [(student, f"{student}/{name} has no total. {lacks}")] * bool(lacks)
        students = _chosen(list(rows), self.student)
        # Excel takes a file for UTF-8 only if it begins with a byte order mark.
        with open(self.to or "grades.csv", "w", encoding="utf-8-sig", newline="") as file:
            table = csv.DictWriter(file, columns)
            table.writeheader()
            table.writerows({"student_id": inert(student)} | rows[student] for student in students)
        self.log.info("Exported the grades to %s", file.name)
        if said := [problem for student, problem in problems if student in students]:
            raise SystemExit("\n".join(said))


def marks(course: Course, name: str) -> dict[str, Marks]:
    """The marks of each student who has handed in this assignment."""
    students = {one.student for one in course.submissions(name)}
    students |= {entry.student_id for entry in course.gradebook.assignment_submissions(name)}
    return {student: _marks(Submission(course, name, student)) for student in sorted(students)}


def _marks(one: Submission) -> Marks:
    if one.is_stale():
        advice = f"Run: nbgrader autograde {one.name}"
        return Marks({}, f"Its marks are missing or out of date. {advice}")
    one.settle_penalty()
    points, lacking = {}, []
    for notebook in one.entry.notebooks:
        file = f"{notebook.name}.ipynb"
        if one.path("submitted").is_dir() and not (one.path("autograded") / file).exists():
            lacking.append(f"{file} is missing or damaged.")
            continue
        for grade in notebook.grades:
            given = grade.auto_score if grade.manual_score is None else grade.manual_score
            if given is None:
                lacking.append(f"{part_name(grade.name)} needs a mark from you.")
            elif given > grade.max_score:
                lacking.append(f"{part_name(grade.name)} has {given:g} of {grade.max_score:g}.")
            else:
                points[part_name(grade.name)] = grade.score
    if not lacking:
        score, penalty = one.entry.score, one.entry.late_submission_penalty
        points |= {"late penalty": penalty, "total": round(max(0.0, score - penalty), 6)}
    return Marks(points, " ".join(lacking))


def part_name(grade: str) -> str:
    return grade.removeprefix("check-")


def inert(text: Any) -> Any:
    """A spreadsheet would run text such as =1+1 as a formula, but not after an apostrophe."""
    return f"'{text}" if text and text.lstrip().startswith(("=", "+", "-", "@")) else text


def _chosen(known: list[str], names: list[Any]) -> list[str]:
    if unknown := set(map(str, names)) - set(known):
        raise SystemExit(f"The gradebook has no {', '.join(sorted(unknown))}.")
    return sorted(set(map(str, names)) or known)
