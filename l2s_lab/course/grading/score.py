"""`l2s-lab score`: train submissions to a project, and score them on unseen data."""

import secrets
from argparse import Namespace
from pathlib import Path

from l2s_lab.course.grading.commands import check_timeout, matches
from l2s_lab.course.notebooks import read
from l2s_lab.projects import PROJECTS
from l2s_lab.projects.submission import Code, NoScore, marked, score


def score_all(args: Namespace) -> int:
    check_timeout(args.timeout)
    if args.project not in PROJECTS:
        raise ValueError(f"The projects are {', '.join(PROJECTS)}, and not {args.project!r}.")
    paths = list(matches(args.paths))
    if missing := [path for path in paths if not path.is_file()]:
        raise ValueError(f"There is no file {missing[0]}.")
    project, status = PROJECTS[args.project], 0
    seed = secrets.randbelow(10**12) if args.seed is None else args.seed
    train, held_out = project.scoring_split(seed)
    baseline = project.score(project.baseline(train), held_out)
    print(f"{project.name}: {project.measure}, on {len(held_out):,} inputs. Lower is better.")
    print(f"To score on the same split again, add --seed {seed}")
    print(f"The baseline scores {baseline:.2f}, and the target is {project.target:g}.")
    for path in paths:
        try:
            result = score(project, read_code(path), train, held_out, args.timeout)
        except NoScore as reason:
            print(f"{path}: no score. {reason}")
            status = 1
        else:
            share = project.share(result, baseline)
            print(f"{path}: {result:.2f}, which is {share:.0%} of the way to the target.")
    return status


def read_code(path: Path) -> Code:
    """The code to run: a Python file, or a notebook's marked cells."""
    if path.suffix.lower() not in (".py", ".ipynb"):
        raise NoScore("A submission is a notebook or a .py file.")
    try:
        if path.suffix.lower() == ".py":
            return [(path.name, path.read_text(encoding="utf-8-sig"))]
        return marked(read(path).cells)
    except OSError as error:
        raise NoScore(f"It cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise NoScore("It is damaged, or is not UTF-8 text.") from error
