"""`l2s-lab return`: write the marks and the feedback as Canvas or Moodle takes them."""

import csv
import io
import re
from argparse import Namespace
from pathlib import Path
from typing import TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from nbformat.v4 import new_markdown_cell

from l2s_lab.course.commands import say
from l2s_lab.course.grading.collect import collected
from l2s_lab.course.grading.course import Course, Submission
from l2s_lab.course.grading.export import inert, marks, part_name
from l2s_lab.course.notebooks import read

Table: TypeAlias = list[list[str]]

# The headings by which each service's file is known. The first is that of the students' ids.
HEADINGS = {"Canvas": ["ID", "Section"], "Moodle": ["Identifier", "Grade", "Maximum Grade"]}
# Canvas's columns about a student, in the order that it requires.
STUDENT = ["Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"]
STUDENT += ["Integration ID", "Root Account", "Section"]


def return_all(args: Namespace) -> int:
    course, name = Course.at(args.folder), args.name
    course.existing(name)
    service, table = _read(args.gradebook)
    senders = {s: one for s, one in collected(course, name).items() if one["service"] == service}
    if not senders:
        raise ValueError(
            f"That file is {service}'s, but nothing from there is collected for {name}."
        )
    if service == "Canvas":
        table = _one_assignment(table, args.column or name)
    heading = [cell.strip().lower() for cell in table[0]]
    column = len(heading) - 1 if service == "Canvas" else heading.index("grade")
    ids = heading.index(HEADINGS[service][0].lower())
    rows = {found[0]: row for row in table[1:] if (found := re.search(r"\d+", row[ids]))}

    problems, ready = [], []
    with course.gradebook:
        for student, (points, lacks) in marks(course, name).items():
            row = rows.get(senders[student]["id"]) if student in senders else None
            if lacks or not row:
                problems.append(f"{student}: {lacks or f'{args.gradebook} has no row for them.'}")
                continue
            ready.append(one := Submission(course, name, student))
            if row[column].strip().upper() != "EX":  # They are excused.
                full = _full_marks(table, heading, row, column) or one.entry.max_score
                row[column] = f"{round(points['total'] * full / (one.entry.max_score or 1), 2):g}"
        if not ready:
            raise ValueError("\n".join(["No marks are ready, so nothing was written.", *problems]))

        (folder := args.folder / "returned").mkdir(exist_ok=True)
        if service == "Moodle":
            course.nbgrader("generate_feedback", name)
        with ZipFile(feedback := folder / f"{name}-feedback.zip", "w", ZIP_DEFLATED) as archive:
            add = _add_notebooks if service == "Canvas" else _add_pages
            for one in ready:
                add(archive, one, senders[one.student]["files"])
    with (sheet := folder / f"{name}-marks.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([*map(inert, row[:column]), *row[column:]] for row in table)
    print(f"{sheet} has {len(ready)} marks under {table[0][column]!r}, scaled to its full marks.")
    print(f"{feedback} has their feedback. Upload both to {service}.")
    say([f"Left out: {len(problems)}.", *problems] if problems else [])
    return int(bool(problems))


def _read(path: Path) -> tuple[str, Table]:
    """Whose file this is, and its rows from the headings on. The separator varies by locale."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        tables = [list(csv.reader(io.StringIO(text, newline=""), delimiter=d)) for d in ",;\t"]
    except (UnicodeDecodeError, csv.Error):
        raise ValueError(f"{path} is not CSV in UTF-8. Export it again.") from None
    for table in tables:
        for at, row in enumerate(table[:10]):
            for service, headings in HEADINGS.items():
                if {cell.strip().lower() for cell in row} >= set(map(str.lower, headings)):
                    filled = (r for r in table[at:] if "".join(r).strip())
                    return service, [r + [""] * (len(row) - len(r)) for r in filled]
    wanted = "; ".join(f"{service}'s has {', '.join(h)}" for service, h in HEADINGS.items())
    raise ValueError(f"{path} lacks the headings of a gradebook file. {wanted}.")


def _one_assignment(table: Table, title: str) -> Table:
    """Keep the students' columns and one more, so that an import can change no other marks."""
    heading = [cell.strip().lower() for cell in table[0]]
    kept = {name: heading.index(name.lower()) for name in STUDENT if name.lower() in heading}
    titles = {
        at: found[1] for at, h in enumerate(table[0]) if (found := re.match(r"(.*) \(\d+\)", h))
    }

    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text).lower()

    chosen = [at for at in titles if plain(title) in (plain(titles[at]), plain(table[0][at]))]
    if len(chosen) != 1:
        known = ", ".join(repr(table[0][at]) for at in titles) or "none"
        raise ValueError(f"Name the assignment's column with --column. The file has: {known}.")
    kept[table[0][chosen[0]].strip()] = chosen[0]
    return [list(kept), *([row[at] for at in kept.values()] for row in table[1:])]


def _full_marks(table: Table, heading: list[str], row: list[str], column: int) -> float:
    """What the service says that the assignment is out of, or 0 if it does not say."""
    if "maximum grade" in heading:
        text = row[heading.index("maximum grade")]
    else:
        text = next((r[column] for r in table if "points possible" in r[0].lower()), "")
    try:
        return float(re.sub(r"[.,](?=.*[.,])", "", text.strip()).replace(",", ".") or 0)
    except ValueError:
        raise ValueError(f"The assignment must be marked in points, not out of {text!r}.") from None


def _add_pages(archive: ZipFile, one: Submission, files: dict[str, str]) -> None:
    for page in (f"{Path(name).stem}.html" for name in one.graded()):
        archive.write(one.path("feedback") / page, f"{min(files.values())}_/{page}")


def _add_notebooks(archive: ZipFile, one: Submission, files: dict[str, str]) -> None:
    """Canvas gives feedback the name of the file that it answers, so it must be a notebook."""
    for entry in one.entry.notebooks:
        notebook = read(one.path("autograded") / f"{entry.name}.ipynb")
        answers = Path(notebook.metadata.pop("graded")["file"]).parts[0]
        lines = [f"# Your marks: {entry.score:g} of {entry.max_score:g}", ""]
        lines += sorted(
            f"- {part_name(g.name)}: {g.score:g} of {g.max_score:g}" for g in entry.grades
        )
        if entry.late_submission_penalty:
            lines.append(f"- Late penalty: {entry.late_submission_penalty:g}")
        for comment in filter(lambda comment: comment.manual_comment, entry.comments):
            lines += ["", f"**On {comment.name}:** {comment.manual_comment}"]
        notebook.cells.insert(0, new_markdown_cell("\n".join(lines)))
        prefix = files.get(answers, min(files.values()))
        archive.writestr(f"{prefix}_{entry.name}.ipynb", nbformat.writes(notebook))
