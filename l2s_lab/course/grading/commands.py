"""The arguments of `l2s-lab check`, `assign`, `collect`, `return` and `score`."""

from collections.abc import Callable, Iterator
from glob import glob
from pathlib import Path

from l2s_lab.course.commands import WHERE, Command


def add_commands(command: Command) -> None:
    about = """Run the lessons and show which exercises are solved.
    The exit status is 0 if all are solved, 1 if not, and 2 if a notebook could not be checked."""
    add = command("check", "grading.progress:check", about)
    add("paths", nargs="*", type=Path, metavar="NOTEBOOK", help=f"or a folder; {WHERE}")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for a cell; default: 120")

    def on_an_assignment(name: str, run: str, about: str) -> Callable[..., object]:
        add = command(name, run, about)
        add("folder", type=Path, metavar="COURSE", help="the course's folder")
        add("name", metavar="ASSIGNMENT", help="such as week1")
        return add

    about = "Turn lessons or a project into an assignment of an nbgrader course, made if need be."
    add = on_an_assignment("assign", "grading.assign:assign", about)
    add("lessons", nargs="+", metavar="LESSON", help="a number, a name, or a source of your own")
    add("--exercises", action="append", default=[], type=Path, metavar="FILE", help="your own")
    add("--data", action="append", default=[], type=Path, metavar="FILE", help="to hand out too")
    add("--public", action="store_true", help="hand out your exercises with their solutions")
    add("--seed", default="", help="private text that draws the graded cases; default: random")
    add("--no-solutions", action="store_true", help="keep the course's solutions out of feedback")
    add("--gradescope", action="store_true", help="also write an autograder for Gradescope")
    add("--correct", action="store_true", help="replace the assignment, and grade it again")

    about = """Sort the submissions from Canvas or Moodle into the course's folder.
    The exit status is 1 if a file could not be placed, or a student's notebook was not found."""
    add = on_an_assignment("collect", "grading.collect:collect", about)
    add("archive", type=Path, metavar="ZIP", help="all submissions, from Canvas or Moodle")

    about = """Write the marks and the feedback for Canvas or Moodle.
    The exit status is 1 if a student's marks were not ready, and so were left out."""
    add = on_an_assignment("return", "grading.returning:return_all", about)
    add("gradebook", type=Path, metavar="CSV", help="Canvas's gradebook, or Moodle's worksheet")
    add("--column", metavar="TITLE", help="the assignment's title in Canvas; default: ASSIGNMENT")

    about = """Train submissions to a project, and score them on held-out data.
    The exit status is 0 if all have a score, and 1 if not. A submission is code, and runs with
    your rights."""
    add = command("score", "grading.score:score_all", about)
    add("project", metavar="PROJECT", help="tours, word-order or spelling")
    add("paths", nargs="+", type=Path, metavar="SUBMISSION", help="a notebook or a .py file")
    add("--seed", type=int, help="repeats a split; default: a new seed, which is printed")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for each; default: 600")


def check_timeout(seconds: float) -> None:
    if not 0 < seconds <= 86_400:
        raise ValueError("--timeout is a number of seconds, above 0 and at most a day.")


def matches(paths: list[Path]) -> Iterator[Path]:
    """The files that some names stand for. Windows leaves a * to the program."""
    for path in paths:
        pattern = str(path).replace("[", "[[]")  # A [ is only a [.
        yield from sorted(map(Path, glob(pattern))) or [path]
